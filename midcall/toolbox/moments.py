"""Days, moments and periods, heard against the caller's own words and the call so far."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from midcall.speech import (
    AnyOf,
    Context,
    contradicts,
    hear_when,
    hear_window,
    hear_zone,
    names_day,
)
from midcall.speech.answers import is_indifferent, takes_offer, words_of
from midcall.speech.clock import DAY
from midcall.speech.timestamps import TIMESTAMP
from midcall.speech.when import names_unknown_zone
from midcall.toolbox.hearing import Hearing, Unclear
from midcall.toolbox.memory import DOUBT, OFFERED_SINCE, load_when

# Nobody books further ahead by phone, so such a date is a model's mistake.
HORIZON = timedelta(days=731)
# "Now" has passed by the time it reaches us.
JUST_NOW = timedelta(minutes=2)
# No question is said and answered faster, so the same request within this time is no answer.
ANSWER_S = 2


def hear_day(text: str, hearing: Hearing, name: str) -> date | None:
    """The one coming day that the text and the caller's words mean. Raises `Unclear` in doubt."""
    return _Heard(text, hearing, name, timed=False).settle()


def hear_moment(text: str, hearing: Hearing, name: str, *, existing: bool = False) -> date | None:
    """The same for a moment. With `existing` it names an appointment that the caller already
    has, so that a day alone will do, and "I can't make Monday" means Monday."""
    heard = _Heard(text, hearing, name, timed=True, existing=existing)
    when = heard.settle()
    if isinstance(when, datetime):
        if when.utcoffset() != when.replace(fold=1).utcoffset():
            raise Unclear("when.clock_change", day=when.date())
    elif when and not existing:
        if starts := hearing.fixed_starts(when):
            return heard.among(starts)
        hearing.call.offer([when])  # The answer will be a time alone.
        raise Unclear("when.no_time", day=when)
    return when


class _Doubt(NamedTuple):
    """A question that was asked about an argument."""

    invocation_id: str | None
    asked_at: float
    text: str
    words: str
    options: list[str]


class _Heard:
    """One argument: the model's value, the caller's words, and what those can refer to."""

    def __init__(
        self, text: str, hearing: Hearing, name: str, *, timed: bool, existing: bool = False
    ) -> None:
        self._text, self._hearing, self._timed = text, hearing, timed
        self._call, self._now, self._language = hearing.call, hearing.now, hearing.language
        self._said = own_words(hearing, name)
        self._stamped = bool(TIMESTAMP.fullmatch(text.strip()))
        self._doubt_name = DOUBT + name
        self._contexts = [Context(country=hearing.settings.country, existing=existing)]
        if self._said or not self._stamped:
            self._contexts = _contexts(hearing, name, timed, existing)

    def settle(self) -> date | None:
        readings = self._readings(self._text) or self._readings(self._said)
        if answer := self._answer(readings):
            return answer
        if not readings:
            if taken := self._taken_offer():
                return taken
            if self._contexts[0].existing and self._call.mentioned:
                self._doubt([self._call.mentioned])  # "That one", "my appointment"
            if day := self._day_of_range():
                return day
            # "Thursday the fifth of March" is understood, but is no day.
            if contradicts(self._now, self._text, self._now, self._language):
                raise Unclear("when.mismatch", today=self._now.date())
            return None
        if not self._stamped and any(self._contradicts(each, self._text) for each in readings):
            # "Friday the 6th", when the next 6th is a Saturday: opening hours must not pick a side.
            self._doubt(self._likely([each for each in readings if self._is_ahead(each)]))
        ahead = [each for each in readings if self._is_ahead(each)]
        fitting = [each for each in ahead if not self._contradicts(each, self._said)]
        if not fitting:
            is_today = _day(readings[0]) == self._now.date()
            # "Today at nine" has simply passed, and did not mean tonight.
            is_as_said = is_today and not self._contradicts(readings[0], self._said)
            meant = [] if is_as_said else self._meant(readings)
            # "Friday afternoon" is no option beside Friday at ten.
            meant = [each for each in meant if each not in map(_day, ahead)]
            # A model that did not convert a zone has no reading of its own worth naming.
            self._doubt(meant if meant and self._zone() else [*meant, *self._likely(ahead)])
            today = self._now.date()
            raise Unclear("when.past" if _day(readings[0]) <= today else "when.far", today=today)
        fitting = self._likely(self._with_said_time(fitting))
        if len(fitting) > 1 and self._contexts[0].existing and self._names_only_a_day(fitting):
            return _day(fitting[0])  # The times that were free then are not the caller's own.
        if len(fitting) > 1 or self._is_in_unknown_zone():
            self._doubt(fitting)
        self._call.caller_zone = self._call.caller_zone or self._zone()
        return fitting[0]

    def among(self, starts: Sequence[datetime]) -> date:
        """The one of a day's starts that the words leave. Raises `Unclear` if there is no one."""
        words = self._text, self._said
        fitting = [each for each in starts if not any(self._contradicts(each, w) for w in words)]
        if len(fitting) != 1:
            self._doubt(fitting or starts)
        return load_when(fitting[0].isoformat(), self._now.tzinfo)

    def _day_of_range(self) -> date | None:
        """The coming day of words such as "Thursday after three", which give no moment."""
        window = hear_window(self._text, self._now, self._language)
        if not window or window.first != window.last or not names_day(self._text, self._language):
            return None
        is_meant = self._is_ahead(window.first) and not self._contradicts(window.first, self._said)
        return window.first if is_meant else None

    def _taken_offer(self) -> date | None:
        """The offer that a yes or a range takes. A yes to several, or "whenever", is a doubt."""
        call, words = self._call, [each for each in (self._text, self._said) if each]
        is_open = call.recall(OFFERED_SINCE) or call.mentioned is None
        if not is_open or (self._contexts[0].existing and call.mentioned):
            return None
        offered = [each if self._timed else _day(each) for each in call.offered()]
        offered = _in_order(filter(self._is_ahead, offered))
        if all(takes_offer(each, self._language) for each in words):
            if len(offered) == 1:
                return offered[0]
            self._doubt(offered)
        elif all(is_indifferent(each, self._language) for each in words):
            self._doubt(offered[:1])
        elif len(named := [each for each in offered if self._opens_range(each)]) == 1:
            return named[0]
        return None

    def _opens_range(self, offer: date) -> bool:
        """Whether the words are a range that begins then, as for an arrival window."""
        window = hear_window(self._text, self._now, self._language)
        if not (isinstance(offer, datetime) and window and window.fits(offer)):
            return False
        start = 60 * offer.hour + offer.minute
        is_range = any(s.start == start and start + 1 < s.end <= DAY + 1 for s in window.stretches)
        return is_range and not self._contradicts(offer, self._said)

    def _readings(self, text: str) -> list[date]:
        first, *others = self._contexts
        found = hear_when(text, self._now, self._language, first) if text else []
        for context in others if found else ():
            more = hear_when(text, self._now, self._language, context)
            found = [*found, *(each for each in more if _is_on_offered_day(each, context))]
        return _in_order(found if self._timed else map(_day, found))

    def _contradicts(self, value: date, words: str) -> bool:
        if not words:
            return False
        first, *others = self._contexts
        contexts = [first, *(each for each in others if _is_on_offered_day(value, each))]
        if not all(contradicts(value, words, self._now, self._language, c) for c in contexts):
            return False
        if first.existing and not set(self._readings(words)) & set(first.offered):
            # An appointment that the caller has need not be on the day that was last talked of.
            plain = Context(country=first.country, existing=True)
            return contradicts(value, words, self._now, self._language, plain)
        # The caller may go back to an earlier offer: "the Thursday one, then".
        earlier = Context([value], country=first.country, existing=first.existing)
        return not (
            value in self._call.offered(ever=True)
            and names_day(words, self._language)
            and not contradicts(value, words, self._now, self._language, earlier)
        )

    def _names_only_a_day(self, readings: list[date]) -> bool:
        alone = hear_when(self._text, self._now, self._language)
        return len({*map(_day, readings)}) == 1 and not any(isinstance(w, datetime) for w in alone)

    def _is_ahead(self, when: date) -> bool:
        if isinstance(when, datetime) and when.date() == self._now.date():
            return when.astimezone(UTC) >= self._now - JUST_NOW
        return timedelta(0) <= _day(when) - self._now.date() <= HORIZON

    def _meant(self, sent: Sequence[date]) -> list[date]:
        """What the caller's words mean, with the model's day or time where they name none."""
        meant, context = self._readings(self._said), self._contexts[0]
        if meant and self._is_ahead(sent[0]) and not context.days:
            on_that_day = replace(context, offered=[_day(sent[0])])
            if not names_day(self._said, self._language):
                meant = hear_when(self._said, self._now, self._language, on_that_day) or meant
        if isinstance(sent[0], datetime):
            at = sent[0].timetz()
            timed = [m if isinstance(m, datetime) else datetime.combine(m, at) for m in meant]
            meant = [each for each in timed if not self._contradicts(each, self._said)] or meant
        return self._likely([each for each in meant if self._is_ahead(each)])

    def _with_said_time(self, readings: list[date]) -> list[date]:
        """A model may send the day alone, though the caller named a time."""
        if not self._timed or any(isinstance(each, datetime) for each in readings):
            return readings
        said = self._readings(self._said)
        return [
            each for each in said if _day(each) in readings and self._is_ahead(each)
        ] or readings

    def _likely(self, readings: list[date]) -> list[date]:
        """Opening hours tell ten in the morning from ten at night. They choose no day or zone."""
        moments = [each for each in readings if isinstance(each, datetime)]
        if len(moments) < 2:
            return readings
        if self._stamped and not self._said:
            return [each for each in moments if each in self._call.offered()] or readings
        if len({each.hour % 12 for each in moments}) > 1:
            return readings
        hours = self._hearing.hours()
        # On a day that we are closed, the days after it tell as well.
        is_closed = not any(hours.on(each.date()) for each in moments)
        days = [timedelta(count) for count in range(7 if is_closed else 1)]
        usual = {each.time() for each in moments for day in days if hours.is_open(each + day)}
        return [each for each in moments if each.time() in usual] or readings

    def _doubt(self, options: Iterable[date]) -> None:
        """Ask which is meant, if there is anything to name, and note that for the answer."""
        if not (named := _in_order(options)):
            return
        stored = [each.isoformat() for each in named]
        doubt = _Doubt(
            self._hearing.invocation_id, self._now.timestamp(), self._text, self._words(), stored
        )
        self._call.remember(self._doubt_name, doubt)
        self._call.offer(named)
        self._call.caller_zone = self._zone()
        phrase = "when.which_here" if self._is_in_unknown_zone() else "when.which"
        raise Unclear(phrase, options=AnyOf(named))

    def _answer(self, readings: list[date]) -> date | None:
        """The value, if it answers our question: models resend the words that raised the doubt."""
        if self._stamped and not self._said and len(readings) == 1:
            return None
        if (stored := self._call.recall(self._doubt_name)) is None:
            return None
        doubt = _Doubt(*stored)
        words, named = doubt.words, [load_when(each, self._now.tzinfo) for each in doubt.options]
        if self._is_only_repeated(doubt):
            self._doubt(named)  # Heard afresh, it would fit one of the question's own options.
        # A model that knows no better sends its stale date again, and that is a yes too.
        is_resent = bool(words) and words == self._words() and self._stamped
        is_yes = is_resent or takes_offer(self._said or self._text, self._language)
        if len(named) == 1 and is_yes and not any(map(self._is_ahead, readings)):
            readings = named
        elif words != self._words():
            return None
        answers = [each for each in readings if each in named and self._is_ahead(each)]
        if len(answers) > 1:
            # It still has two readings, so the caller is asked what a yes can settle.
            self._doubt([min(answers, key=self._is_converted)])
        if answers:
            self._call.caller_zone = self._zone()
        return answers[0] if answers else None

    def _is_only_repeated(self, doubt: _Doubt) -> bool:
        """Whether this request raised the doubt, and the caller cannot have answered since."""
        if doubt.invocation_id and doubt.invocation_id == self._hearing.invocation_id:
            return True
        is_same = (doubt.text, doubt.words) == (self._text, self._words())
        return is_same and self._now.timestamp() - doubt.asked_at < ANSWER_S

    def _is_converted(self, when: date) -> bool:
        return self._stamped and f"{when:%H:%M}" not in self._text

    def _words(self) -> str:
        return " ".join(words_of(self._said))

    def _zone(self) -> ZoneInfo | None:
        return hear_zone(words, self._language) if (words := self._words_for_time()) else None

    def _is_in_unknown_zone(self) -> bool:
        return names_unknown_zone(self._words_for_time(), self._language)

    def _words_for_time(self) -> str:
        return (self._said or ("" if self._stamped else self._text)) if self._timed else ""


def own_words(hearing: Hearing, name: str) -> str:
    """What the model says that the caller said for an argument; empty if nothing."""
    said = hearing.arguments.get(f"{name}_said")
    return said.strip() if isinstance(said, str) else ""


def _contexts(hearing: Hearing, name: str, timed: bool, existing: bool) -> list[Context]:
    """What the words are heard against. After an offer for another day than that of the
    appointment at hand, "three o'clock" can mean either day, so there is a second."""
    call, country = hearing.call, hearing.settings.country
    offered, current = call.offered(), _current(hearing, name)
    is_newer = current is None or call.recall(OFFERED_SINCE) or call.mentioned is None
    on_its_day = current is not None and _day(current) in map(_day, offered)
    if not is_newer and (existing or not on_its_day):
        offered = []
    if current is None:
        return [Context(offered, None, country, existing)]
    if not isinstance(current, datetime):
        if timed:
            return [Context(offered or [current], None, country, existing)]
        current = datetime.combine(current, time(), call.now.tzinfo)
    if len(offered) == 1 and not isinstance(offered[0], datetime) and not existing:
        # We asked "what time on Friday?"
        return [Context(offered, datetime.combine(offered[0], current.timetz()), country)]
    contexts = [Context(offered, current, country, existing)]
    if offered and not on_its_day:
        contexts.append(Context(offered, None, country, existing))
    return contexts


def _current(hearing: Hearing, name: str) -> date | None:
    """What "an hour later" counts from: an earlier argument, or else what was last mentioned."""
    mentioned = hearing.call.mentioned
    for other, value in reversed(hearing.heard.items()):
        if other != name and isinstance(value, date) and hearing.call.is_coming(value):
            is_same = mentioned and not isinstance(value, datetime) and _day(mentioned) == value
            return mentioned if is_same else value
    return mentioned


def _is_on_offered_day(when: date, context: Context) -> bool:
    return _day(when) in map(_day, context.offered)


def _in_order(readings: Iterable[date]) -> list[date]:
    return sorted(set(readings), key=lambda each: each.isoformat())


def _day(when: date) -> date:
    return when.date() if isinstance(when, datetime) else when
