"""The connector of Exact Online, and the chores that keep its token and index fresh."""

from collections.abc import Callable
from functools import partial

from midcall.business.articles import Articles
from midcall.business.customers import Customers
from midcall.business.desk import Desk
from midcall.business.invoices import Invoices
from midcall.business.orders import Orders
from midcall.connectors.exact import doctor, sync
from midcall.connectors.exact.api import NAME, Api
from midcall.connectors.exact.articles import ExactArticles
from midcall.connectors.exact.consent import OAuthConsent
from midcall.connectors.exact.customers import ExactCustomers
from midcall.connectors.exact.desk import ExactDesk
from midcall.connectors.exact.invoices import SEEN_S, ExactInvoices
from midcall.connectors.exact.orders import ExactOrders
from midcall.connectors.exact.sales_orders import ExactSalesOrders
from midcall.connectors.exact.settings import EXACT, ExactSettings
from midcall.systems.connector import Chore, Connector, Finding, Wiring
from midcall.toolbox.call import Provided
from midcall.toolbox.errors import Unavailable

# A token can be replaced only in its last half minute, so the worker has to look often.
KEEP_ALIVE_S = 5


class Exact(Connector, ExactCustomers, ExactInvoices, ExactDesk):
    """Serves `Customers`, `Invoices` and `Desk`, and provides `Articles`. Tools may use `api`."""

    # A business that has a CRM does its follow-up there, and a shop knows more of its orders.
    second_choice_for = (Desk, Orders, Articles)

    def __init__(self, settings: ExactSettings, wiring: Wiring) -> None:
        self.wiring = wiring
        self.api = Api(settings, wiring)
        self.sync = sync.IndexSync(self.api, wiring)
        self.consent = OAuthConsent(self.api, settings.client_id, wiring.store.vault)
        self.max_age_s = settings.index_max_age_minutes * 60
        self._warnings: list[str] = []
        self.systems = [self.api.system]
        self.provides = [(ExactSalesOrders if settings.orders else ExactArticles)(self.api, wiring)]
        self.chores = [
            self._chore("exact token", KEEP_ALIVE_S, self.api.tokens.keep_fresh),
            self._chore("exact index", sync.EVERY_S, self.sync.advance),
            self._chore("exact rights", SEEN_S / 2, self.check_receivables),
        ]

    def adopt(
        self, access_token: str, refresh_token: str, division: int, *, age_s: float = 0
    ) -> None:
        """Take over a pair that was issued `age_s` ago. Nothing else may go on using it."""
        self.api.tokens.adopt((access_token, refresh_token), age_s)
        self.api.tokens.grants.choose(division)

    def declines(self, wanted: type[Provided]) -> bool:
        # A caller who is verified against another list has no account to find invoices by.
        return wanted is Invoices and self.wiring.find(Customers) is not self

    def warm(self) -> None:
        self.api.tokens.keep_fresh()

    def probe(self) -> str:
        if instruction := self.api.tokens.report():
            raise Unavailable(instruction)
        self._warnings = doctor.examine(self)
        age_s = self.sync.age_s()
        index = (
            "the worker has yet to build the phone index"
            if age_s is None
            else f"phone index of {self.sync.index.size():,} customers, {age_s / 60:.0f} min old"
        )
        return f"division {self.api.division}; {index}"

    def findings(self) -> list[Finding]:
        return [Finding("warning", NAME, text) for text in self._warnings]

    def _chore(self, name: str, every_s: float, work: Callable[[], None]) -> Chore:
        return Chore(name, every_s, partial(self._if_connected, work))

    def _if_connected(self, work: Callable[[], None]) -> None:
        """The operator is told once, through the report, and not by every chore."""
        if not self.api.tokens.report():
            work()


class ExactWithOrders(Exact, ExactOrders):
    """Also serves `Orders`, for a subscription that has them."""


def connect(wiring: Wiring) -> Exact:
    settings = EXACT.of(wiring.settings)
    assert settings, "only configured vendors are connected"
    return (ExactWithOrders if settings.orders else Exact)(settings, wiring)
