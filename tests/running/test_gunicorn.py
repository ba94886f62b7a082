"""Our worker overrides methods that gunicorn does not promise to keep."""

from inspect import signature

import pytest
from gunicorn.workers.gthread import ThreadWorker

from midcall.serving.thread_worker import Worker

OVERRIDES = [
    name
    for name, each in vars(Worker).items()
    if callable(each) and name != "_has_threads_to_spare"
]


@pytest.mark.parametrize("name", OVERRIDES)
def test_gunicorn_still_has_what_we_override(name):
    ours, theirs = (signature(getattr(each, name)) for each in (Worker, ThreadWorker))
    assert len(ours.parameters) == len(theirs.parameters)
