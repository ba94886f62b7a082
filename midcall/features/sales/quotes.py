"""A shop's stock and prices, which are the same for every caller and so can be read ahead."""

import json
from collections.abc import Iterable
from decimal import Decimal

from pydantic import TypeAdapter

from midcall.business.articles import Article, Articles, Quote
from midcall.features.sales.stored import StoredArticles
from midcall.store.named_values import NamedValues
from midcall.toolbox.lookup import Lookup

# Stock changes faster than most things, and a shop's visitors need its server too.
QUOTE_AGE_S, QUOTES_A_MINUTE = 60, 30
# How many articles a call reads at its start, and how many calls in a minute may.
LIKELY, LIKELY_A_MINUTE = 100, 4
# In a longer list, an article that nobody has asked about is too poor a guess.
SHORT_LIST = 300
ASKED = "sales.asked"


class ListQuotes:
    """Gives a quote from what the call has kept, or else from the shop."""

    def __init__(self, system: Articles, stored: StoredArticles, facts: NamedValues) -> None:
        self._system = system
        self._stored = stored
        self._facts = facts
        shop = system.list_prices_in
        self._one = Lookup(self._read_one, shop, "stock", QUOTE_AGE_S, QUOTES_A_MINUTE)
        self._likely = Lookup(self._read_likely, shop, "likely stock", QUOTE_AGE_S, LIKELY_A_MINUTE)
        self._as_quote = TypeAdapter[Quote | None](Quote | None).validate_python
        self.lookups = [self._one, self._likely]

    def of(self, article: Article) -> Quote | None:
        """None if the article is no longer for sale."""
        self._note_asked(article)
        # Asking for the one is quicker than waiting for many, which may not even include it.
        likely = self._likely.kept(wait=False) or {}
        return self._as_quote(likely.get(article.id) or self._one(article))

    def expect(self, articles: Iterable[Article]) -> None:
        """The caller is about to choose one of these."""
        for each in articles:
            self._one.expect(each)

    def _read_one(self, article: Article) -> Quote | None:
        return self._system.quote(article, Decimal(1), None)

    def _read_likely(self) -> dict[str, Quote]:
        """Those that callers asked about last, and then the rest of a short list."""
        listed = self._stored.last(SHORT_LIST + 1)
        rest = listed if len(listed) <= SHORT_LIST else []
        asked = filter(None, map(self._stored.by_id, self._asked()))
        likely = list({each.id: each for each in [*asked, *rest]}.values())[:LIKELY]
        return self._system.quotes(likely) if likely else {}

    def _asked(self) -> list[str]:
        return list(json.loads(self._facts.get(ASKED) or "[]"))

    def _note_asked(self, article: Article) -> None:
        asked = list(dict.fromkeys([article.id, *self._asked()]))
        self._facts.note(ASKED, json.dumps(asked[:LIKELY]))
