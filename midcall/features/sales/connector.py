"""The copy of the articles, its upkeep, and the doctor's checks."""

from midcall.business.articles import Article, Articles, SalesOrders
from midcall.features.sales import sync
from midcall.features.sales.catalogue import Catalogue, OrderDesk
from midcall.features.sales.search import ArticleSearch
from midcall.features.sales.settings import SALES
from midcall.features.sales.stored import StoredArticles
from midcall.systems.connector import Chore, Connector, Finding, Wiring
from midcall.toolbox.errors import Unavailable

NAME = "sales"
# The doctor looks this far for an article that is for sale.
SAMPLE_PAGES = 3


class Sales(Connector):
    """Keeps the copy of one system's articles, and provides the `Catalogue` of it."""

    def __init__(self, wiring: Wiring, system: Articles, seller: SalesOrders | None) -> None:
        stored = StoredArticles(wiring.store.database)
        self.sync = sync.ArticleSync(system, stored, wiring)
        self._search = ArticleSearch(stored, self.sync, wiring.settings.language)
        self._system, self._seller = system, seller
        self._now = wiring.clock.time
        self._warnings: list[str] = []
        self.chores = [Chore("articles", sync.EVERY_S, self.sync.advance)]
        catalogue = Catalogue(system, stored, self._search, wiring.store.facts)
        self.provides = [catalogue, OrderDesk(seller)] if seller else [catalogue]

    def warm(self) -> None:
        if (progress := self.sync.progress()).count:
            self._search.index(progress.version)
            self._system.warm()

    def probe(self) -> str:
        sample = self._sample()
        self.sync.wake()
        self._warnings = self._system.warnings(sample)
        self._warnings += self._seller.ordering_warnings() if self._seller else []
        progress = self.sync.progress()
        if progress.finished_at is None:
            return f"the worker has yet to copy the articles ({progress.pages} pages so far)"
        age_min = abs(self._now() - progress.finished_at) / 60
        return f"{progress.count:,} articles, copied {age_min:.0f} min ago"

    def findings(self) -> list[Finding]:
        return [Finding("warning", NAME, text) for text in self._warnings]

    def _sample(self) -> Article:
        cursor = None
        for _ in range(SAMPLE_PAGES):
            articles, cursor = self._system.page(cursor)
            if articles:
                return articles[0]
            if cursor is None:
                break
        raise Unavailable(
            f"{self._system.source} shows nothing that is for sale. Check that its articles are "
            "active and published, and that midcall's login may see them"
        )


class MissingSystem(Connector):
    """Takes the place of `Sales` where no system serves it, and tells the doctor so."""

    def __init__(self, problem: str) -> None:
        self._problem = problem

    def findings(self) -> list[Finding]:
        return [Finding("problem", NAME, self._problem)]


def connect(wiring: Wiring) -> Connector:
    settings = SALES.of(wiring.settings)
    assert settings
    seller = wiring.find(SalesOrders) if settings.take_orders else None
    if settings.take_orders and seller is None:
        return MissingSystem(
            "sales.take_orders needs [exact] with its orders on. Add that, or remove it."
        )
    # An order can name only the articles of the system that takes it.
    if system := seller or wiring.find(Articles):
        return Sales(wiring, system, seller)
    return MissingSystem("[sales] needs [exact], [shopify] or [woocommerce] for its articles.")
