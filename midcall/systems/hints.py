"""Turning a system's refusal into advice for the operator."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from midcall.toolbox.system import RequestFailed


@contextmanager
def hinting(hints: Mapping[int, str]) -> Iterator[None]:
    """Add the likely fix, by status, to the cause of a request that fails."""
    try:
        yield
    except RequestFailed as error:
        if error.response and (hint := hints.get(error.response.status_code)):
            raise RequestFailed(f"{error}: {hint}", error.response) from None
        raise
