"""What a sentence asks for, after its corrections, negations, ranges and alternatives."""

from dataclasses import dataclass, field
from itertools import islice, pairwise, product
from typing import NamedTuple

from midcall.speech.clock import CLOCK_FACTS, ELAPSED, Parts, names_time, times
from midcall.speech.days import DISTANCES, names_one_day, names_period
from midcall.speech.grammar import Facts, joined
from midcall.speech.mentions import Mention
from midcall.speech.roles import Role, comparisons, is_doubtful, roles

# Facts by slot ("day", "time" or "pick") and relation ("at", or a limit such as "before"), in the
# order in which they were said.
Slots = dict[tuple[str, str], Facts]

# Facts by which a mention is a limit without any cue: "within a week".
OWN_LIMITS = {"within": "until", "ahead_of": "before"}

# Mentions followed in all, over the interpretations of a sentence with ambiguous ones.
_MAX_STEPS = 64
_PICK_FACTS = frozenset({"pick", "by_time", "offered"})
_TIME_FACTS = CLOCK_FACTS | {*ELAPSED, "same_time", "zone"}
_PERIOD_FACTS = frozenset({"weeks", "week", "months", "month", "years", "year", "century", "stage"})


class Limit(NamedTuple):
    """A "day" or "time" that the wish lies "after", "from", "before" or "until"."""

    slot: str
    relation: str
    facts: Facts


class Alternative(NamedTuple):
    """One of the days or times that would do, with any bounds on it."""

    facts: Facts
    limits: tuple[Limit, ...] = ()


@dataclass
class Wish:
    """Any of `wanted` but none of `refused`. `former` is what the caller is moving away from.

    `comparisons` has the cues that compare with an offer, such as "later". `doubtful` is set when
    words that were not understood may change the day: "the Thursday after Easter", and
    `spare` when a number or an abbreviation found no place. `unable`: a "can't" was said.
    `engaged`: the caller has something else on.
    """

    wanted: list[Alternative] = field(default_factory=list)
    refused: list[Alternative] = field(default_factory=list)
    former: list[Alternative] = field(default_factory=list)
    comparisons: frozenset[str] = frozenset()
    doubtful: bool = False
    spare: bool = False
    unable: bool = False
    engaged: bool = False

    @property
    def existing(self) -> list[Alternative]:
        """The appointment that the caller has: Monday in "I can't make Monday, is Friday free?",
        but Friday in "not Monday, Friday"."""
        if self.engaged and not (self.unable or self.former):
            return self.refused + self.wanted  # The flight may be on its day, or the day before.
        given_up = self.refused if self.unable or not self.wanted else []
        return self.former + given_up or self.wanted


def is_coherent(facts: Facts) -> bool:
    """Time elapsed from now cannot stand with a clock time or a date: "at ten in two hours"."""
    from_now = not facts.keys().isdisjoint(ELAPSED) and "later" not in facts
    dated = facts.get("days") or facts.keys() & {"day", "weekday"} or names_period(facts)
    return not (from_now and (names_time(facts) or dated))


def wish_of(mentions: list[Mention], parts: Parts, *, searching: bool) -> Wish:
    """When `searching`, "from Monday to Friday" is a range; otherwise it is a move."""
    wish = Wish(comparisons=comparisons(mentions), doubtful=is_doubtful(mentions))
    said = {cue for mention in mentions for cues in mention.lead for cue in cues}
    wish.spare, wish.unable = "spare" in said, "cannot" in said
    wish.engaged = "engaged" in said
    cast = roles(mentions, searching=searching)
    most = max(_MAX_STEPS // max(len(cast), 1), 1)
    for readings in islice(product(*(role.readings for role in cast)), most):
        story = _Story(parts)
        for role, facts in zip(cast, readings, strict=True):
            story.add(role, facts)
        for known, told in zip((wish.wanted, wish.refused, wish.former), story.end(), strict=True):
            for option in map(_option, told):
                if not is_coherent(option.facts):
                    wish.doubtful = True
                elif option not in known:
                    known.append(option)
    # In "not next Thursday, this Thursday" the first must not be read so as to rule out the second.
    weekdays = {option.facts.get("weekday") for option in wish.wanted}
    wish.refused = [
        option
        for option in wish.refused
        if option.facts.get("which") != 2 or option.facts["weekday"] not in weekdays
    ]
    return wish


def _option(slots: Slots) -> Alternative:
    plain = {f: v for (_, how), facts in slots.items() if how == "at" for f, v in facts.items()}
    return Alternative(
        plain, tuple(Limit(*key, facts) for key, facts in slots.items() if key[1] != "at")
    )


class _Story:
    """Follows one interpretation of a sentence from mention to mention."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._wanted: list[Slots] = []
        self._refused: list[Slots] = []
        self._former: list[Slots] = []

    def add(self, role: Role, facts: Facts) -> None:
        new = self._slots(role, facts)
        told = {"wanted": self._wanted, "refused": self._refused, "former": self._former}[role.kind]
        if not told or role.link == "or" or (role.kind != "wanted" and not role.continues):
            told.append(new)
        elif role.link == "range" and (spanned := _spanned(told[-1], new)):
            told[-1] = spanned
        elif merged := self._merged(told[-1], new):
            # "Move Tuesday's to three" keeps the day, and names the old one too.
            self._former += told[-1:] if role.link == "to" else []
            told[-1] = merged
        elif role.link == "correction":
            told[-1] = self._corrected(told[-1], new)
        elif role.link in ("to", "move"):
            self._former += told
            told[:] = [new]
        elif role.link != "reason" and "bare" not in facts:
            told.append(new)

    def end(self) -> tuple[list[Slots], list[Slots], list[Slots]]:
        """What is wanted, refused and left, each with what it shares with its neighbours."""
        for told in (self._wanted, self._refused):
            _share(told)
        # "Not Thursday at ten, but eleven" stays on Thursday.
        for old in (*self._former, *self._refused):
            if _has(old, "time") and (day := old.get(("day", "at"))):
                for slots in self._wanted:
                    if _has(slots, "time") and not _has(slots, "day"):
                        slots["day", "at"] = day
        return self._wanted, self._refused, self._former

    def _slots(self, role: Role, facts: Facts) -> Slots:
        """A limit applies to what was said first: "after three on Monday" is on Monday."""
        timed = _TIME_FACTS | self._parts.keys()
        if names_time(facts) and "rough" in facts:
            timed |= {"rough"}
        if not facts.keys().isdisjoint(ELAPSED):
            timed |= {"later", "sign", "rough"}
        split: dict[str, dict[str, int]] = {"day": {}, "time": {}, "pick": {}}
        for fact, value in facts.items():
            slot = "time" if fact in timed else "pick" if fact in _PICK_FACTS else "day"
            if fact != "bare":
                split[slot][fact] = value
        day_first = names_one_day(role.opening) or names_period(role.opening)
        order = ("day", "time") if day_first and "bare" not in role.opening else ("time", "day")
        said = [slot for slot in (*order, "pick") if split[slot]]
        relation = next((OWN_LIMITS[fact] for fact in facts if fact in OWN_LIMITS), role.relation)
        return {(slot, relation if slot == said[0] else "at"): split[slot] for slot in said}

    def _merged(self, old: Slots, new: Slots) -> Slots | None:
        """Both as one wish, or None if they name different days or times."""
        merged = old | new
        for key in old.keys() & new.keys():
            both = joined(old[key], new[key])
            if both is None or not (old[key] == new[key] or self._agree(old[key], new[key])):
                return None
            merged[key] = both
        return merged

    def _agree(self, old: Facts, new: Facts) -> bool:
        if names_one_day(old) and names_one_day(new):
            counted = (old.keys() | new.keys()) & (DISTANCES | {"days"})
            return not counted and not (old.keys() & new.keys() & {"day", "weekday"})
        if names_time(old) and names_time(new):
            return False
        both = {**old, **new}
        return not names_time(both) or bool(times(both, self._parts))

    def _corrected(self, old: Slots, new: Slots) -> Slots:
        """Keeps what the correction leaves open: "the fourth of April, sorry, the fifth"."""
        corrected = old | new
        for key in old.keys() & new.keys():
            was, now = old[key], new[key]
            kept: frozenset[str] = frozenset()
            if key[0] == "time":
                kept = frozenset({"zone"}) if names_time(now) else CLOCK_FACTS | {"zone"}
            elif not names_one_day(now):
                kept = frozenset({"day"} if now.keys() & {"month", "months"} else {"weekday"})
            elif not names_period(now) and not now.keys() & (DISTANCES | {"days", "which", "this"}):
                kept = _PERIOD_FACTS - {"weeks"} if "day" in now else frozenset({"weeks", "week"})
            corrected[key] = {fact: was[fact] for fact in was.keys() & kept} | dict(now)
        return corrected


def _has(slots: Slots, slot: str) -> bool:
    return any(name == slot for name, _ in slots)


def _spanned(old: Slots, new: Slots) -> Slots | None:
    """`old` up to `new`, or None if they are no two days or two times."""
    slot, _ = key = next(iter(new))
    start = old.get((slot, "from")) or old.get((slot, "at"))
    if not start or (slot == "time" and names_time(start) != names_time(new[key])):
        return None
    if slot == "day" and not names_period(start):
        # "The third to the fifth of April"
        start = {f: v for f, v in new[key].items() if f in _PERIOD_FACTS} | dict(start)
    rest = {each: facts for each, facts in (old | new).items() if each[0] != slot}
    return rest | {(slot, "from"): start, (slot, "until"): new[key]}


def _share(alternatives: list[Slots]) -> None:
    """Fills what one alternative leaves out: "Thursday at ten or eleven", "today or Friday at ten".

    A time carries over only from outside the list, so "Monday morning or Friday" is all of Friday.
    """
    for order, outer in ((alternatives, 0), (alternatives[::-1], -1)):
        for source, slots in pairwise(order):
            if _has(slots, "pick"):
                continue
            shares_time = list(source)[outer][0] == "time" and _has(source, "day")
            for slot in ("day", "time") if shares_time else ("day",):
                if not _has(slots, slot):
                    shared = {key: facts for key, facts in source.items() if key[0] == slot}
                    whole = shared | slots if outer == 0 else slots | shared
                    slots.clear()
                    slots.update(whole)
            own, other = slots.get(("day", "at"), {}), source.get(("day", "at"), {})
            kind = own.keys() & other.keys() & {"day", "weekday"}
            if kind and not names_period(own) and not own.keys() & {"which", "this"}:
                slots["day", "at"] = {f: v for f, v in other.items() if f in _PERIOD_FACTS} | dict(
                    own
                )
