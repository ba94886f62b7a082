"""How a request fails on the wire. It stands apart so that catching it does not load curl."""


class TransportError(Exception):
    """A request got no response. If it was `sent`, it may have arrived."""

    def __init__(self, cause: str, sent: bool) -> None:
        super().__init__(cause)
        self.sent = sent
