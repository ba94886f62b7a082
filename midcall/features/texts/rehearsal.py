"""No rehearsal sends a real text, whatever its script says."""

from collections.abc import Container

from midcall.engine.deployment import Deployment
from midcall.features.texts.gateway import Gateway, Message
from midcall.features.texts.sender import Sender
from midcall.rehearsal.stand_ins import Furnish, Sandbox
from midcall.toolbox.call import Call


class DiscardingGateway(Gateway):
    """Accepts every message and sends none, in place of a gateway that has no stand-in."""

    def send(self, call: Call, message: Message) -> str:
        return message.key

    def find(self, call: Call, message: Message, others: Container[str | None]) -> str | None:
        return None


def stand_in(sandbox: Sandbox) -> Furnish | None:
    if not sandbox.has("sms"):
        return None
    has_stand_in = "sms" in sandbox.stand_ins
    if not has_stand_in:
        sandbox.set("sms", token="rehearsal")

    def disconnect(deployment: Deployment) -> None:
        if sender := deployment.wiring.find(Sender):
            sender.reaches_phones = False
            if not has_stand_in:
                sender.gateway = DiscardingGateway()

    return disconnect
