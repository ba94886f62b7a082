"""The page behind a text's link. Its address is the only secret, and a GET changes nothing."""

from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from urllib.parse import urlsplit

from flask import Blueprint, Response, redirect, request
from flask.typing import ResponseReturnValue
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from midcall.engine import staff_writes
from midcall.engine.deployment import Deployment
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.connector import AppointmentBook
from midcall.features.texts.jobs import cancel_by_link, is_too_late
from midcall.features.texts.links import PREFIX
from midcall.features.texts.notices import Notices
from midcall.features.texts.stored import StoredTexts
from midcall.features.texts.writing import fill
from midcall.store.writer import MaybeStored, NotStored
from midcall.toolbox.wording import Voice

_TEMPLATES = Path(__file__).with_name("templates")


def add_to(routes: Blueprint, deployment: Deployment) -> None:
    book, notices = deployment.wiring.find(AppointmentBook), deployment.wiring.find(Notices)
    if book and notices:
        page = AppointmentPage(deployment, book, notices)
        routes.add_url_rule(f"{PREFIX}/page.css", view_func=style)
        routes.add_url_rule(f"{PREFIX}/<token>", view_func=page.show, methods=["GET", "POST"])
        routes.add_url_rule(f"{PREFIX}/<token>.ics", view_func=page.calendar_file)


def style() -> Response:
    return Response((_TEMPLATES / "page.css").read_bytes(), mimetype="text/css")


class AppointmentPage:
    """Lets whoever has a link see, download or cancel its appointment, and stop texts."""

    def __init__(self, deployment: Deployment, book: AppointmentBook, notices: Notices) -> None:
        self._deployment = deployment
        self._book = book
        self._links = notices.links
        self._words = notices.words
        self._texts = StoredTexts(deployment.store)

    def show(self, token: str) -> ResponseReturnValue:
        if not (booking := self._links.read(token)):
            return self._lapsed()
        problem = ""
        if request.method == "POST":
            try:
                problem = self._act(booking)
            except (NotStored, MaybeStored):
                problem = "unconfirmed"
            if not problem:
                return redirect(urlsplit(self._links.to(booking)).path or request.path, 303)
            booking = self._links.read(token) or booking
        voice = self._deployment.wording.voice(booking.language)
        page = self._render(
            voice,
            token=token,
            when=self._words.when(voice, booking),
            details=self._words.details(voice, booking),
            start=_start(booking),
            is_booked=booking.state == "booked",
            is_too_late=is_too_late(self._book, booking, self._deployment.now()),
            is_stopped=self._texts.is_stopped(booking.caller or ""),
            problem=problem,
        )
        return page, 409 if problem else 200

    def calendar_file(self, token: str) -> ResponseReturnValue:
        if not (booking := self._links.read(token)):
            return self._lapsed()
        from icalendar import Calendar, Event  # It is slow to import.

        deployment = self._deployment
        voice = deployment.wording.voice(booking.language)
        title = deployment.settings.name or fill(voice, "sms.page.title")
        event, calendar = Event(), Calendar()
        event.add("uid", deployment.store.vault.digest(f"text link {booking.lasting_id}"))
        # Each download replaces the one before it in the reader's calendar.
        event.add("sequence", int(deployment.clock.time() // 60))
        event.add("dtstamp", deployment.now().astimezone(UTC))
        event.add("dtstart", datetime.fromtimestamp(booking.starts_at, UTC))
        event.add("dtend", datetime.fromtimestamp(booking.ends_at, UTC))
        event.add("summary", ": ".join(filter(None, [title, self._words.details(voice, booking)])))
        event.add("status", "CONFIRMED" if booking.state == "booked" else "CANCELLED")
        calendar.add("prodid", "-//midcall//appointment//EN")
        calendar.add("version", "2.0")
        calendar.add_component(event)
        return Response(calendar.to_ical(), mimetype="text/calendar")

    def _act(self, booking: Booking) -> str:
        """Do what the form asks. Gives the name of the page's phrase for a problem, if any."""
        action, number = request.form.get("action"), booking.caller or ""
        if action == "stop":
            self._texts.stop(number)
        elif action == "start":
            self._texts.allow(number)
        elif action == "cancel" and booking.state == "booked":
            return self._cancel(booking)
        return ""

    def _cancel(self, booking: Booking) -> str:
        if request.form.get("start") != _start(booking):
            return "changed"
        if is_too_late(self._book, booking, self._deployment.now()):
            return "not_cancelled"
        values = {"appointment": booking.lasting_id, "start": _start(booking)}
        write = staff_writes.perform(
            self._deployment, cancel_by_link, booking.key, values, booking.caller
        )
        return {"done": "", "failed": "not_cancelled"}.get(write.state, "unconfirmed")

    def _lapsed(self) -> ResponseReturnValue:
        wording = self._deployment.wording
        voice = wording.voice(request.accept_languages.best_match(wording.codes))
        return self._render(voice, token=""), 404

    def _render(self, voice: Voice, **values: object) -> str:
        return _template().render(
            business=self._deployment.settings.name,
            language=voice.language.code,
            say=partial(_page_phrase, voice),
            **values,
        )


def _page_phrase(voice: Voice, name: str) -> str:
    return fill(voice, f"sms.page.{name}")


def _start(booking: Booking) -> str:
    return datetime.fromtimestamp(booking.starts_at, UTC).isoformat()


@cache
def _template() -> Template:
    loader = FileSystemLoader(_TEMPLATES)
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    return templates.get_template("linked_appointment.html")
