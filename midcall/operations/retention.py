"""The worker's chores that take personal data out of the database."""

import time
from functools import partial

from midcall.engine.deployment import Deployment
from midcall.store.privacy.retention import prune
from midcall.store.privacy.scrubbing import scrub_when_quiet
from midcall.systems.connector import Chore

EVERY_S = 600
# A chore has thirty seconds. A backlog is worked off over several rounds.
PRUNE_FOR_S = 20
# Between steps, other processes get the write lock.
PAUSE_S = 0.01


def chores(deployment: Deployment) -> list[Chore]:
    return [
        Chore("retention", EVERY_S, partial(_prune, deployment)),
        Chore("scrubbing", EVERY_S, partial(scrub_when_quiet, deployment.store.database)),
    ]


def _prune(deployment: Deployment) -> None:
    until = time.monotonic() + PRUNE_FOR_S
    for _ in prune(deployment.store.database, deployment.settings.retention_days * 86400):
        if time.monotonic() > until:
            return
        time.sleep(PAUSE_S)
