"""`midcall forget`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, tzinfo

import click

from midcall.cli.context import operator, with_engine
from midcall.cli.output import printable
from midcall.engine.engine import Engine
from midcall.operations.spellings import spellings
from midcall.record.indexer import Indexer
from midcall.record.times import counted
from midcall.speech import caller_id
from midcall.store.database import Database
from midcall.store.privacy import scrubbing
from midcall.store.privacy.erasure import Erasure, Findings

_OUT_OF_REACH = (
    "Out of reach: backups and replaced databases, exports, alerts already sent, the voice "
    "platform's recordings, and your calendar, CRM, shop or ERP. Erase them there too: "
    "a customer who stays in Exact Online returns to the phone index."
)
_LATER = (
    "The rows are erased. The files may hold stray bytes of them until the worker rebuilds the "
    "database, once nobody is on the line. `midcall doctor` says if that is still to come."
)
_FATES = {
    "queued": "will never be carried out",
    "failed": "failed, and will not be followed up",
    "done": "went through, and the caller was not told",
}


@click.command()
@click.argument("number", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.option("--now", is_flag=True, help="Rebuild a large database even if writes fail meanwhile.")
@with_engine
def forget(engine: Engine, number: tuple[str, ...], yes: bool, now: bool) -> None:
    """Erase every call from, or mentioning, a phone NUMBER."""
    settings, typed = engine.deployment.settings, " ".join(number)
    if not (e164 := caller_id(typed, settings.country)):
        raise click.ClickException(
            f"{printable(typed)} is not one phone number. Give it with its country code: +31 6…"
        )
    mentions = spellings(e164, settings.country).search
    with closing(Erasure(engine.deployment.store, e164, mentions)) as erasure:
        found = erasure.find()
        for line in _describe(e164, found, settings.timezone):
            click.echo(printable(line))
        if not yes:
            if not found.rows:
                return
            click.confirm("Erase all this for good?", abort=True)
            erasure.find()  # They may have rung while the question stood.
        Indexer(engine.deployment).catch_up(within_s=5)  # The totals keep what they have counted.
        try:
            erasure.erase(operator())
        except sqlite3.Error as error:
            raise click.ClickException(f"Nothing was erased: {error}. Run this again.") from None
    if _scrub(engine.deployment.store.database, now):
        click.echo("Erased, from the files' bytes too." if found.rows else "The files are clean.")
    else:
        click.echo(_LATER)
    click.echo(_OUT_OF_REACH)


def _scrub(database: Database, now: bool) -> bool:
    if not now and scrubbing.would_hold_up_callers(database):
        return False
    try:
        scrubbing.scrub(database)
    except sqlite3.Error as error:
        raise click.ClickException(
            f"The rows are erased, but the files may still hold their bytes: {error}. "
            "The worker tries again; so does running this with --yes."
        ) from None
    return True


def _describe(number: str, found: Findings, zone: tzinfo) -> Iterator[str]:
    if not found.rows:
        yield f"Nothing is on record for {number}."
        return
    rows = ", ".join(f"{table} {count}" for table, count in found.rows.items())
    yield f"{number} is in {counted(found.calls, 'call')}. Rows: {rows}."
    for write_id, tool, state in found.open_writes:
        fate = _FATES.get(state, "may have happened, and will not be checked")
        yield f"  Write {write_id} ({tool}) {fate}."
    for item_id, kind in found.open_items:
        yield f"  Inbox item {item_id}, a {kind}, is still open and will not be answered."
    for appointment_id, starts_at, name in found.appointments:
        yield (
            f"  Appointment {appointment_id} ({name}, "
            f"{datetime.fromtimestamp(starts_at, zone):%Y-%m-%d %H:%M}) keeps its slot, without "
            f"name or number. To free it: midcall appointments cancel {appointment_id}"
        )


COMMANDS = [forget]
