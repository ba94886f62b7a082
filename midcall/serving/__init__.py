"""Running a deployment's processes: gunicorn, the worker and a private Redis."""
