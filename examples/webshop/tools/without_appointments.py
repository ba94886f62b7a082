"""A web shop takes no appointments."""

from tools import box

box.leave_out("appointments")
