"""Picked up by `gunicorn app:app` and `midcall serve`. Put your own settings below the import."""

from midcall.serving.gunicorn_settings import *  # noqa: F403
