"""`midcall demo`: a new deployment in a temporary folder, and two calls played against it."""
