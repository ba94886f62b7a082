"""Finding out who is calling. Tools that take a `Customer` run only after this."""

from midcall import Call, Toolbox
from midcall.business.codes import Code
from midcall.business.customers import Customers
from midcall.business.facts import SaidBirthDate, SaidPostcode
from midcall.business.proofs import Proofs
from midcall.features.verification.verifier import Verifier
from midcall.translation import N_

box = Toolbox()


@box.read(filler="verify.filler")
def verify_caller(
    call: Call,
    customers: Customers,
    proofs: Proofs,
    verifier: Verifier,
    postcode: SaidPostcode | None = None,
    birth_date: SaidBirthDate | None = None,
    customer_number: Code | None = None,
) -> str:
    """Confirm who the caller is, before telling them anything about their account. Pass the
    details that they give you, uncorrected, and their customer number only if they give one."""
    customer = verifier.identify(
        call, customers, customer_number, {"postcode": postcode, "birth_date": birth_date}
    )
    proofs.verify(call, customer)
    return call.say("verify.done")


# The names and arguments above as the console shows them, for its translations.
TITLES = (
    N_("Verify caller"), N_("Postcode"), N_("Birth date"), N_("Customer number"),
    N_("Verification"),
)  # fmt: skip
