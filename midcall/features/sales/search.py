"""Finding articles in the copy by a caller's words."""

import re
import threading
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from midcall.business.articles import Article
from midcall.features.sales.stored import StoredArticles
from midcall.features.sales.sync import ArticleSync
from midcall.matching import NameIndex
from midcall.speech import Language, hear_code
from midcall.speech.answers import without_stray_words
from midcall.speech.text import fold
from midcall.threads import try_to_start
from midcall.toolbox.errors import Busy, Unavailable

# How long a caller waits for the index of a changed list before the old one answers.
WAIT_S = 0.1
MOST_WITH_ONE_CODE = 20

# Words around a name or code that are no part of it, in the six languages.
_LABELS = re.compile(
    r"\b(size|maat|grosse|taille|taglia|talla|colou?r|kleur|farbe|couleur|colore"
    r"|arti[ck](le|el|olo|ulo)(nummer|code)?|item|number|nummer|numero|cod(e|ice|igo)|sku"
    r"|reference|in|en|of|van|(?<=[a-z] )ones?$)\b"
)
# Shops abbreviate sizes and measures, and callers do not. The longer go first.
_SIZES = {
    "xs": "extra small",
    "xl": "extra large",
    "s": "small",
    "m": "medium|met(?:er|re|ro|ri)s?",
    "l": "large|lit(?:er|re|ro|ri)s?",
    "kg": "(?:kilo|chil[oi])(?:gram(?:m?[eio])?)?s?",
    "g": "gram(?:m?[eio])?s?",
    "ml": "mil+ilit(?:er|re|ro|ri)s?",
    "mm": "mil+imet(?:er|re|ro|ri)s?",
    "cm": "[cz]entimet(?:er|re|ro|ri)s?",
}
_SIZE = re.compile("|".join(rf"\b(?P<{short}>{words})\b" for short, words in _SIZES.items()))


class Matches(NamedTuple):
    """The articles that fit a caller's words. Unless `sure`, even a single one is asked about."""

    articles: list[Article]
    """Of very many, the first."""
    total: int = 0
    sure: bool = False


class _Index(NamedTuple):
    version: str
    names: NameIndex
    places: "array[int]"


class ArticleSearch:
    """Finds articles by code on disk, and by name in an index that each process builds."""

    def __init__(self, stored: StoredArticles, sync: ArticleSync, language: str) -> None:
        self._stored = stored
        self._sync = sync
        self._language = language
        self._index: _Index | None = None
        self._lock = threading.Lock()
        self._builder = threading.Thread()

    def require_copy(self) -> str:
        """The list's version. Raises `Unavailable` until it has been copied in full."""
        progress = self._sync.progress()
        if not progress.count:
            raise Unavailable("there is no list of articles yet: run `midcall doctor`")
        return progress.version

    def find(self, said: str, language: Language) -> Matches:
        """By code or by name."""
        version = self.require_copy()
        plain = _SIZE.sub(lambda size: str(size.lastgroup), _LABELS.sub(" ", fold(said)))
        coded = self._by_code(said, language) or self._by_code(plain, language)
        # A code of letters alone may just as well be a word of other articles' names.
        if coded and any(map(str.isdigit, coded[0].code)):
            return Matches(coded, len(coded), sure=True)
        index = self.index(version)
        named = self._by_name(index, said)
        if not named.sure and plain != fold(said):
            other = self._by_name(index, plain)
            named = other if other.sure or not named.total else named
        return Matches(coded, len(coded), sure=True) if coded and not named.sure else named

    def _by_code(self, said: str, language: Language) -> list[Article]:
        bare = without_stray_words(said, language)
        for code in dict.fromkeys([said, hear_code(said, language), hear_code(bare, language)]):
            if found := self._stored.by_code(code or "", MOST_WITH_ONE_CODE):
                return found
        return []

    def _by_name(self, index: _Index, said: str) -> Matches:
        found = index.names.find(said)
        articles = self._stored.at([index.places[each] for each in found.positions])
        gone = len(found.positions) - len(articles)
        return Matches(
            articles, found.total - gone if articles else 0, found.sure and bool(articles)
        )

    def index(self, version: str) -> _Index:
        """That of this version, or the one before it while it is being built."""
        if not (self._index and self._index.version == version):
            self._start(version).join(WAIT_S if self._index else None)
        if self._index is None:
            raise Unavailable("the list of articles could not be indexed")
        return self._index

    def _start(self, version: str) -> threading.Thread:
        """A thread of its own, so that a long list outlasts the deadline of whoever asked."""
        with self._lock:
            if not self._builder.is_alive():
                self._builder = threading.Thread(target=self._build, args=[version], daemon=True)
                if not try_to_start(self._builder):
                    raise Busy("there is no thread to index the articles in")
            return self._builder

    def _build(self, version: str) -> None:
        places = array("I")

        def names() -> Iterator[str]:
            for place, name in self._stored.names():
                places.append(place)
                yield name

        self._index = _Index(version, NameIndex(names(), self._language), places)
