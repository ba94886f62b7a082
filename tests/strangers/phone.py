"""One call, in signed requests as its platform would send them."""

from uuid import uuid4

from midcall import Event, platforms
from midcall.toolbox.call import Invocation, Line

SECRETS = {name: platforms.load(name).new_secret() for name in platforms.NAMES}
ENV = {f"MIDCALL_{name.upper()}_SECRET": secret.ours for name, secret in SECRETS.items()}


class Phone:
    def __init__(self, bench, dialect, caller, call_id=None):
        self.line = Line(dialect, call_id or uuid4().hex, caller)
        self.headers = {}
        """Set after signing."""
        self._platform = platforms.load(dialect)
        self._signing = SECRETS[dialect].theirs, bench.deployment.clock.time()
        self._client = bench.app.test_client()

    def ask(self, tool, **arguments):
        request = self._platform.compose(Invocation(self.line, tool, arguments), *self._signing)
        response = self._send(request)
        return self._platform.sentence(response.data) if response.status_code == 200 else ""

    def report(self, type):
        event = Event(type, self.line.platform, self.line.call_id, self.line.caller)
        assert self._send(self._platform.compose_event(event, *self._signing)).status_code == 200

    def _send(self, request):
        headers = request.headers | self.headers
        response = self._client.post(request.path, data=request.body, headers=headers)
        assert response.status_code < 500
        return response
