"""What a verified customer was billed, and what they still owe."""

from midcall import Call, Customer, Digits, Money, Toolbox
from midcall.business.invoices import Invoice, Invoices
from midcall.translation import N_

box = Toolbox()


@box.read()
def last_invoice(call: Call, customer: Customer, invoices: Invoices) -> str:
    """Say the date and amount of the caller's most recent invoice, and whether it is paid."""
    invoice = invoices.latest_invoice(customer)
    return describe(call, "invoice.last", invoice) if invoice else call.say("invoice.none")


@box.read()
def invoice_status(call: Call, customer: Customer, invoices: Invoices, number: Digits) -> str:
    """Say whether one of the caller's invoices is paid, when they have its number."""
    invoice = invoices.invoice(customer, number)
    if invoice is None:
        call.explain(N_("The customer has no invoice with that number"))
        return call.say("invoice.not_found", number=number)
    return describe(call, "invoice.numbered", invoice)


@box.read()
def balance(call: Call, customer: Customer, invoices: Invoices) -> str:
    """Say how much the caller owes in total, or has in credit."""
    amounts = invoices.balance(customer)
    owed = [each for each in amounts if each.amount > 0]
    credit = [Money(-each.amount, each.currency) for each in amounts if each.amount < 0]
    sentences = []
    if owed:
        sentences.append(call.say("balance.owed", amounts=owed))
    if credit:
        sentences.append(call.say("balance.credit", amounts=credit))
    return " ".join(sentences) or call.say("balance.clear")


def describe(call: Call, opening: str, invoice: Invoice) -> str:
    facts = {"number": invoice.number, "issued": invoice.issued, "total": invoice.total}
    if invoice.state == "credit_note":
        return call.say("invoice.credit_note", **facts)
    sentences = [call.say(opening, **facts)]
    if invoice.state in ("paid", "settled") and invoice.paid_on:
        sentences.append(call.say(f"invoice.{invoice.state}_on", day=invoice.paid_on))
    else:
        sentences.append(call.say(f"invoice.{invoice.state}", outstanding=invoice.outstanding))
    if invoice.state in ("open", "partly_paid") and invoice.due:
        late = invoice.due < call.now.date()
        sentences.append(call.say("invoice.overdue" if late else "invoice.due", day=invoice.due))
    return " ".join(sentences)


# The names and arguments above as the console shows them, for its translations.
TITLES = (N_("Last invoice"), N_("Invoice status"), N_("Balance"), N_("Number"))
