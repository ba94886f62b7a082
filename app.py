"""This deployment's Flask app: `gunicorn app:app`, `flask calls list`."""

from midcall import create_app
from tools import box

app = create_app(box)
