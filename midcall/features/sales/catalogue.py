"""Which article a caller means, over as many turns as it takes."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from midcall.business.articles import Article, Articles, Quote, SalesOrders
from midcall.features.sales.quotes import ListQuotes
from midcall.features.sales.search import ArticleSearch, Matches
from midcall.features.sales.stored import StoredArticles, sayable
from midcall.speech import Reference, hear_pick
from midcall.speech.answers import hear_yes_or_no
from midcall.speech.text import MAX_HEARD_CHARS, fold
from midcall.store.named_values import NamedValues
from midcall.toolbox.call import Call, Customer, Provided
from midcall.toolbox.errors import Refused
from midcall.toolbox.lookup import Lookup
from midcall.translation import N_

# A caller can choose among this many by ear. Of more, a few are examples.
MOST_OFFERED = 5
EXAMPLES = 3

_QUESTION = "sales.question"
_ANSWERS = "sales.answers"


class ArticleQuestion(NamedTuple):
    """The call's last question about which article is meant, with the ids that it offered."""

    ids: list[str]
    line: int | None = None
    """The line of the request that it is about. None once it is answered."""
    words: str = ""
    """What the answer adds to: "linen shirt", for "blue, medium"."""


class Catalogue(Provided):
    """What tools use to find an article in the copy, and to get its stock and price."""

    def __init__(
        self, system: Articles, stored: StoredArticles, search: ArticleSearch, facts: NamedValues
    ) -> None:
        self.system = system
        self.by_id = stored.by_id
        self.require_copy = search.require_copy
        self._search = search
        self._listed = ListQuotes(system, stored, facts) if system.list_prices_in else None

    def lookups(self, asked_as: type) -> Sequence[Lookup]:
        return self._listed.lookups if self._listed else self.system.lookups(Articles)

    def quote(self, article: Article, quantity: Decimal, customer: Customer | None) -> Quote | None:
        """As `Articles.quote`, but from what the call has kept if that serves."""
        if self._listed:
            return self._listed.of(article)
        return self.system.quote(article, quantity, customer)

    def meant(self, call: Call, said: str, line: int = 0) -> Article:
        """The one article for these words. Raises `Refused`, which asks if several fit.

        `line` tells the articles of one request apart. A model resends them all with each answer,
        and "the second one" then has to mean what it meant before.
        """
        said = said[:MAX_HEARD_CHARS]
        question = ArticleQuestion(*call.recall(_QUESTION, [[]]))
        answers = call.recall(_ANSWERS, {})
        words, article_id = answers.get(str(line), ("", ""))
        if words == said and (article := self.by_id(article_id)):
            return article
        answer = self._as_answer(call, said, question, line)
        words, matches = answer or (said, self._search.find(said, call.voice.language))
        if matches.total != 1 or not matches.sure:
            answers.pop(str(line), None)
            call.remember(_ANSWERS, answers or None)
            if self._listed and matches.total <= MOST_OFFERED:
                self._listed.expect(matches.articles)
            raise _ask(call, words, matches, line)
        if answer:
            call.remember(_ANSWERS, answers | {str(line): (said, matches.articles[0].id)})
        if question.line is not None and (answer or question.line == line):
            call.remember(_QUESTION, ArticleQuestion(question.ids))
        return matches.articles[0]

    def _as_answer(
        self, call: Call, said: str, question: ArticleQuestion, line: int
    ) -> tuple[str, Matches] | None:
        """All the words that count and what fits them, if `said` answers the last question."""
        language, ids = call.voice.language, question.ids
        if ids and hear_pick(said, len(ids), language) is not None:
            return said, self._chosen([each for each in call.pick(said) if each in ids])
        if question.line != line:
            return None
        if (agrees := hear_yes_or_no(said, language)) is False:
            raise call.ask("ask.check_stock.article")
        if agrees and len(ids) == 1:
            return said, self._chosen(ids)
        known = [word for word in question.words.split() if fold(word) not in _words(said)]
        words = " ".join([*known, said])
        if known and (matches := self._search.find(words, language)).sure:
            return words, matches
        return None

    def _chosen(self, ids: list[str]) -> Matches:
        articles = list(filter(None, map(self.by_id, ids)))
        return Matches(articles, len(articles), sure=True)


class OrderDesk(Provided):
    """The system that takes orders. It is provided only with `sales.take_orders`."""

    def __init__(self, system: SalesOrders) -> None:
        self.system = system


def _ask(call: Call, words: str, matches: Matches, line: int) -> Refused:
    if not matches.total:
        call.explain(N_("No article has that name or code"))
        call.remember(_QUESTION, None)
        return call.ask("sales.not_found", otherwise="ask_for.spelled", name=_echo(words))
    is_short = matches.total <= MOST_OFFERED
    offered = matches.articles if is_short else matches.articles[:EXAMPLES]
    shared = _shared_start(matches.articles)
    known = words if matches.sure else " ".join(shared if len(offered) > 1 else ())
    call.remember(_QUESTION, ArticleQuestion([each.id for each in offered], line, known))
    # "Linen shirt: blue S or blue M?" says the product once.
    is_product = is_short and all(len(each.name.split()) > len(shared) > 0 for each in offered)
    options = call.offer(_names(call, offered, len(shared) if is_product else 0))
    phrase = "sales.which_kind" if is_product else "sales.which" if is_short else "sales.many"
    return call.ask(phrase, name=" ".join(shared), options=options, count=matches.total)


def _names(call: Call, articles: list[Article], skipped: int) -> dict[str, str]:
    """By id, each name without its first words. Equal names are told apart by their codes."""
    times, names = Counter(fold(each.name) for each in articles), {}
    for each in articles:
        names[each.id] = " ".join(each.name.split()[skipped:])
        if times[fold(each.name)] > 1 and each.code:
            names[each.id] += " " + call.say("sales.with_code", code=Reference(each.code))
    return names


def _shared_start(articles: list[Article]) -> list[str]:
    columns = zip(*(each.name.split() for each in articles), strict=False)
    return [same[0] for same in takewhile(lambda words: len(set(words)) == 1, columns)]


def _words(text: str) -> list[str]:
    return fold(sayable(text)).split()


def _echo(words: str) -> str:
    """Enough of the caller's words to tell which article of several was not found."""
    return " ".join(sayable(words).split()[:6])
