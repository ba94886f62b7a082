"""The feed for calendar apps."""

from flask import Blueprint, Response, abort, request, url_for
from flask.typing import ResponseReturnValue

from midcall.console.links import SignedValues
from midcall.console.page import deployment
from midcall.console.sign_in import is_local, public
from midcall.features.appointments.console.shared import book
from midcall.translation import _

PAST_S = 30 * 86400


def add_to(console: Blueprint) -> None:
    console.add_url_rule("/agenda.ics", view_func=feed)


def address() -> str:
    own = f"{'http' if is_local() else 'https'}://{request.host}"
    token = SignedValues(deployment(), "feed").sign("agenda")
    return (deployment().settings.agent.url or own).rstrip("/") + url_for(".feed", token=token)


@public
def feed() -> ResponseReturnValue:
    """Calendar apps cannot sign in, so the address is the secret."""
    if not SignedValues(deployment(), "feed").read(request.args.get("token", "")):
        abort(403, _("This calendar address is no longer valid. The agenda page has the new one."))
    # icalendar is slow to import, and few deployments are ever asked for the feed.
    from midcall.features.appointments.feed import calendar

    now, settings = deployment().clock.time(), deployment().settings
    standing = book().rows.standing(now - PAST_S, float("inf"))
    booked = [booking for booking in standing if booking.state == "booked"]
    content = calendar(settings.name, booked, deployment().store.vault.digest)
    return Response(content, mimetype="text/calendar")
