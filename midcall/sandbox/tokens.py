"""What the stand-ins' query parsers read from."""

from collections import deque


class TokenQueue(deque[str]):
    """The tokens of a query that are still to be read."""

    def take(self, token: str) -> bool:
        """Remove the next token if it is this one, and say whether it was."""
        found = bool(self) and self[0] == token
        if found:
            self.popleft()
        return found
