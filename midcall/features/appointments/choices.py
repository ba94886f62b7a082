"""Which service and which members of staff a caller's words mean."""

from collections.abc import Sequence

from midcall.features.appointments.settings import CalendarSettings
from midcall.matching import Fit, best_fits
from midcall.speech import name_key
from midcall.speech.answers import is_indifferent, phrases, starting, words_of
from midcall.speech.choices import hear_choice
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused

_TITLES = frozenset(
    {"dr", "doctor", "dokter", "doktor", "docteur", "dott", "dottor", "dottore", "dottoressa"}
    | {"dra", "doctora", "mr", "mrs", "ms", "miss", "meneer", "mevrouw", "herr", "frau"}
    | {"monsieur", "madame", "signor", "signora", "senor", "senora"}
)


class Choices:
    """Hears and names services and staff. A doubt is raised as a question with options."""

    def __init__(self, calendar: CalendarSettings) -> None:
        self._services = calendar.services
        self._staff = {name: [name, _without_titles(name)] for name in calendar.staff}

    def name(self, service: str, language: str) -> str:
        """What a service is called in a language."""
        known = self._services.get(service)
        return known.names.get(language, service) if known else service

    def names(self, argument: str, language: str) -> list[str] | None:
        """For `Provided.choices`."""
        if argument == "service":
            return [self.name(service, language) for service in self._services]
        return list(self._staff) if argument == "staff" else None

    def service(self, call: Call, said: str) -> str:
        """The service that the words mean, by any of its names in any language."""
        names = {
            service: [*call.voice.names("service", service), *own.names.values(), *own.also_called]
            for service, own in self._services.items()
        }
        meant = hear_choice(said, names, call.voice.language) or _picked(call, said, list(names))
        return self.only_service(call, meant or list(names))

    def only_service(self, call: Call, options: Sequence[str]) -> str:
        """The one option that there is, or else a question."""
        if len(options) == 1:
            return options[0]
        named = {each: call.named("service", self.name(each, call.language)) for each in options}
        raise call.ask("agenda.which_service", options=call.offer(named))

    def staff(self, call: Call, said: str) -> list[str]:
        """The one whom the words name, or all that "anyone but Jones" leaves. Empty for anyone."""
        language, everyone = call.voice.language, list(self._staff)
        if not everyone or not name_key(said):
            return []
        if name_key(said) in map(name_key, everyone):
            return [name for name in everyone if name_key(name) == name_key(said)]
        if is_indifferent(said, language, ("staff",)):
            return []
        if _rules_out(call, said):  # "Not Dr. Brown" does not rule out every doctor.
            if left := hear_choice(_without_titles(said), self._staff, language):
                return left
            raise _which_staff(call, everyone)
        meant = hear_choice(said, self._staff, language)
        meant = meant or hear_choice(_without_titles(said), self._staff, language)
        meant = meant or best_fits(said, everyone, language, at_least=Fit.PART)
        meant = meant or _picked(call, said, everyone)
        if len(meant) != 1:
            raise _which_staff(call, meant or everyone)
        return meant


def _which_staff(call: Call, options: Sequence[str]) -> Refused:
    return call.ask("agenda.which_staff", options=call.offer(options))


def _picked(call: Call, said: str, known: Sequence[str]) -> list[str]:
    return [each for each in call.pick(said) if each in known]


def _rules_out(call: Call, said: str) -> bool:
    words, language = words_of(said), call.voice.language
    negations = phrases("negation", language) | phrases("lack", language)
    return any(starting(words[at:], negations) for at in range(len(words)))


def _without_titles(name: str) -> str:
    return " ".join(word for word in name.split() if name_key(word) not in _TITLES) or name
