"""The copy of the articles."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from midcall.business.articles import Article
from midcall.speech import name_key
from midcall.store.database import Database

# Rows in one commit, which callers' writes have to share.
BATCH = 250
NAME_CHARS = 200

# What would end our sentence or be read out as a sign. A comma or stop inside "1,5" stays.
_UNSPOKEN = re.compile(r"[^\w\s%&+'’/.,-]|_|[.,](?!\d)|(?<!\S)[-/]+(?!\S)")
_PUT = """INSERT INTO articles (id, name, code, unit, details, code_key, sweep)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (id) DO UPDATE
    SET name = ?2, code = ?3, unit = ?4, details = ?5, code_key = ?6, sweep = ?7"""


class StoredArticles:
    """An article keeps its `place` for as long as it is listed, and no other ever gets it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def by_id(self, article_id: str) -> Article | None:
        return next(iter(self._articles("id = ?", article_id)), None)

    def by_code(self, code: str, most: int) -> list[Article]:
        key = name_key(code)
        return self._articles("code_key = ? LIMIT ?", key, most) if key else []

    def at(self, places: Sequence[int]) -> list[Article]:
        where = "place IN (SELECT value FROM json_each(?)) ORDER BY place"
        return self._articles(where, json.dumps(places))

    def last(self, most: int) -> list[Article]:
        """Those that joined the list last, newest first."""
        return self._articles("true ORDER BY place DESC LIMIT ?", most)

    def names(self) -> Iterator[tuple[int, str]]:
        """Every place with its name, without holding them all in memory."""
        sql, place = "SELECT place, name FROM articles WHERE place > ? ORDER BY place LIMIT 2000", 0
        while rows := self._database.rows(sql, [place]):
            yield from ((row[0], row[1]) for row in rows)
            place = rows[-1][0]

    def extent(self) -> tuple[int, int]:
        """How many there are, and the last place."""
        count, last = self._database.rows("SELECT count(*), max(place) FROM articles")[0]
        return count, last or 0

    def put(self, articles: Sequence[Article], sweep: int) -> None:
        rows = [
            (each.id, name, each.code, sayable(each.unit), details, name_key(each.code), sweep)
            for each in articles
            if (name := sayable(each.name) or sayable(each.code))
            for details in [json.dumps(dict(each.details))]
        ]
        self._each(_PUT, rows)

    def drop_unseen(self, sweep: int) -> None:
        gone = self._database.rows("SELECT place FROM articles WHERE sweep <> ?", [sweep])
        self._each("DELETE FROM articles WHERE place = ?", gone)

    def _each(self, sql: str, rows: Sequence[Any]) -> None:
        def commit(batch: Sequence[Any]) -> None:
            self._database.commit(lambda db: db.executemany(sql, batch).rowcount, durable=False)

        for start in range(0, len(rows), BATCH):
            commit(rows[start : start + BATCH])

    def _articles(self, where: str, *values: object) -> list[Article]:
        sql = f"SELECT id, name, code, unit, details FROM articles WHERE {where}"
        rows = self._database.rows(sql, values)
        return [
            Article(id, name, code, unit, json.loads(own)) for id, name, code, unit, own in rows
        ]


def sayable(name: str) -> str:
    """A name as staff typed it, made fit to stand inside a sentence."""
    return " ".join(_UNSPOKEN.sub(" ", name[:NAME_CHARS].replace("×", "x")).split())
