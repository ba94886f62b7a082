"""`midcall forget`."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import tzinfo

import click

from midcall.cli.context import operator, with_engine
from midcall.cli.output import printable
from midcall.engine.engine import Engine
from midcall.operations.forgetting import note_forgotten
from midcall.operations.spellings import as_said, spellings
from midcall.record.indexer import Indexer, index_again
from midcall.record.times import counted
from midcall.speech import caller_id
from midcall.store.database import Database
from midcall.store.privacy import scrubbing, tables
from midcall.store.privacy.erasure import Erasure, Findings
from midcall.store.store import Store

_OUT_OF_REACH = (
    "Out of reach: backups and replaced databases, exports, alerts already sent, the voice "
    "platform's recordings, and your calendar, CRM, shop or ERP. Erase them there too, or a "
    "sync brings them back."
)
_LATER = (
    "The rows are erased. The files may hold stray bytes of them until the worker rebuilds the "
    "database, once nobody is on the line and within a day. `midcall doctor` warns until then."
)


@click.command()
@click.argument("number", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.option("--now", is_flag=True, help="Rebuild a large database even if writes fail meanwhile.")
@with_engine
def forget(engine: Engine, number: tuple[str, ...], yes: bool, now: bool) -> None:
    """Erase the calls from a phone NUMBER, and that number from everyone else's."""
    settings, typed = engine.deployment.settings, " ".join(number)
    if not (e164 := caller_id(typed, settings.country)):
        raise click.ClickException(
            f"{printable(typed)} is not one phone number. Give it with its country code: +31 6…"
        )
    store = engine.deployment.store
    if unknown := tables.undeclared(store.database):
        click.echo(f"Not searched, as no privacy.py declares it: {', '.join(unknown)}.")
    said = as_said(e164, engine.deployment.wording, engine.deployment.now())
    pattern = spellings(e164, settings.country, said)
    with closing(Erasure(store, e164, pattern)) as erasure:
        found = erasure.find()
        for line in _describe(e164, found, settings.timezone):
            click.echo(printable(line))
        if not yes:
            if not found.rows and not found.mentions:
                _note(store, e164)  # A backup may have what retention has deleted here.
                return
            click.confirm("Erase all this for good?", abort=True)
            found = erasure.find()  # They may have rung while the question stood.
        Indexer(engine.deployment).catch_up(within_s=5)  # The totals keep what they have counted.
        try:
            erasure.erase(found, operator())
        except sqlite3.Error as error:
            raise click.ClickException(f"Nothing was erased: {error}. Run this again.") from None
    index_again(store, found.mentioned_in("invocations"))
    _note(store, e164)
    if _scrub(store.database, now):
        erased = found.rows or found.mentions
        click.echo("Erased, from the files' bytes too." if erased else "The files are clean.")
    else:
        click.echo(_LATER)
    click.echo(_OUT_OF_REACH)


def _note(store: Store, number: str) -> None:
    try:
        note_forgotten(store, number)
    except OSError as error:
        raise click.ClickException(
            f"The rows are erased, but a restore would bring them back: {error}. "
            "Put that right, and run this again with --yes."
        ) from None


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
    if found.rows:
        rows = ", ".join(f"{table} {count}" for table, count in found.rows.items())
        yield f"{number} is in {counted(found.calls, 'call')}. Rows: {rows}."
    for table, row in found.open:
        describe = table.rules.describe
        yield f"  {describe(row, zone) if describe else f'A row of {table.name} is still open.'}"
    if found.mentions:
        counts = Counter(table.name for table, _ in found.mentions)
        rows = ", ".join(f"{table} {count}" for table, count in counts.items())
        yield f"{number} stands in other people's rows, which lose only the number: {rows}."
        still_open = Counter(table.name for table, row in found.mentions if row["is_open"])
        for name, count in still_open.items():
            yield f"  Still open in {name}: {count}. A person has to finish that without it."
        callers = {row["caller"] for table, row in found.mentions if "caller" in table.columns}
        if others := sorted(filter(None, callers)):
            yield f"  They rang from {', '.join(others)}. If that is this person, forget it too."
    if not found.rows and not found.mentions:
        yield f"Nothing is on record for {number}."


COMMANDS = [forget]
