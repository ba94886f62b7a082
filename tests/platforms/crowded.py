"""An app for a gunicorn with one thread, which a test can keep occupied."""

from midcall import Call, Toolbox, create_app
from midcall.web import body

body.STALL_S = 0.4
box = Toolbox()
marks = []


@box.read()
def time_left(call: Call) -> str:
    """Say how much of the deadline is left."""
    return str(call.remaining_s)


@box.read()
def mark(add: str = "") -> str:
    """Say what has been marked."""
    marks.append(add)
    return f"Marked: {''.join(marks)}"


app = create_app(box)
