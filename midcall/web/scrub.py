"""An event's payload as it may be kept: without audio, and without anybody's secrets."""

import re
from collections.abc import Sequence
from typing import Any

from midcall.platforms.common.wire import Rejected

REMOVED = "(removed)"
DEPTH = 64

# Platforms echo the agent's configuration, and links that let their holder into the call.
_SECRET_KEY = re.compile(
    r"secret|password|authori[sz]ation|authentication|credentials|headers|auth_?tokens"
    r"|(token|(api|private|access)[-_]?key|(control|listen|join)_?url)$",
    re.IGNORECASE,
)
_AUDIO = re.compile(r"data:audio/|[A-Za-z0-9+/]{1024}")


def scrub(value: Any, secrets: Sequence[str], depth: int = 0) -> Any:
    if depth > DEPTH:
        raise Rejected(400, f"the event nests deeper than {DEPTH} levels")
    if isinstance(value, dict):
        return {
            key: REMOVED if inner and _is_private(key) else scrub(inner, secrets, depth + 1)
            for key, inner in value.items()
        }
    if isinstance(value, list):
        return [scrub(inner, secrets, depth + 1) for inner in value]
    if isinstance(value, str) and (_AUDIO.match(value) or any(s in value for s in secrets)):
        return REMOVED
    return value


def _is_private(key: str) -> bool:
    return key == "full_audio" or _SECRET_KEY.search(key) is not None
