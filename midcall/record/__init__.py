"""Reading the record, for the commands and the console alike."""

from functools import partial

from midcall.engine.deployment import Deployment
from midcall.record.indexer import Indexer
from midcall.systems.connector import Chore

# An eighth of the worker's time at most: after a burst, writes come first.
EVERY_S = 2
WITHIN_S = 0.25


def install(deployment: Deployment) -> None:
    """Add the chore that keeps the totals and the search index current."""
    catch_up = partial(Indexer(deployment).catch_up, WITHIN_S)
    deployment.chores.append(Chore("the record", EVERY_S, catch_up))
