"""What the services cost."""

import re
from collections.abc import Sequence
from decimal import Decimal

from midcall.features.appointments.choices import Choices
from midcall.features.appointments.settings import CALENDAR
from midcall.settings import Settings, SettingsError
from midcall.speech import Money
from midcall.toolbox.call import Call, Provided

_AMOUNT = re.compile(r"\d+(?:[.,]\d\d?)?")


class Prices(Provided):
    """The services' prices in each language. It is provided only if one has a price."""

    def __init__(self, settings: Settings, choices: Choices) -> None:
        self._choices = choices
        self._language = settings.language
        self._prices = {
            service: {
                code or settings.language: _read(settings, text) for code, text in own.price.items()
            }
            for service, own in CALENDAR.of(settings).services.items()
            if own.price
        }

    def choices(self, argument: str, language: str) -> Sequence[str] | None:
        return self._choices.names(argument, language)

    def of(self, call: Call, said: str) -> dict[str, Money | str | None]:
        """The price of the service that the words mean, or all without words, by spoken name.

        Raises a question if it is not clear which service is meant.
        """
        services = [self._choices.service(call, said)] if said else list(self._prices)
        return {
            self._choices.name(each, call.language): self._price(call, each) for each in services
        }

    def _price(self, call: Call, service: str) -> Money | str | None:
        prices = self._prices.get(service, {})
        in_order = [prices.get(call.language), prices.get(self._language), *prices.values()]
        return next(filter(None, in_order), None)


def _read(settings: Settings, text: str) -> Money | str:
    if not _AMOUNT.fullmatch(text):
        return text
    from babel.numbers import get_territory_currencies  # Slow to import.

    for currency in get_territory_currencies(settings.country or ""):
        return Money(Decimal(text.replace(",", ".")), currency)
    raise SettingsError(
        f'Setting calendar.services: {text} has no currency. Write "€{text}", or set region.'
    )
