"""Starting a thread where the caller can do without it."""

from threading import Thread


def try_to_start(thread: Thread) -> bool:
    """False if the system allows no more. A container's limit on processes also counts threads."""
    try:
        thread.start()
    except RuntimeError:
        return False
    return True
