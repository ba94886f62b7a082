"""Text to a `Wish`: as one phrase if it is one, else as a sentence, else in another language."""

from functools import lru_cache

from midcall.speech.clock import names_time
from midcall.speech.days import names_one_day
from midcall.speech.grammar import Facts
from midcall.speech.language import LANGUAGES, Language, load_language
from midcall.speech.mentions import Mention, find_mentions
from midcall.speech.text import tokens
from midcall.speech.wishes import OWN_LIMITS, Alternative, Wish, is_coherent, wish_of

# Several spoken sentences. Longer text is refused unread.
MAX_SENTENCE_CHARS = 2000
# Numbers cost most to read, and nobody says this many about one date.
_MAX_NUMBERS = 40


# One invocation asks about the same words several times.
@lru_cache(maxsize=32)
def understand(text: str, language: Language, *, searching: bool = False) -> tuple[Wish, Language]:
    """What `text` asks for, and the language it is in. The wish is shared: do not change it."""
    if len(text) > MAX_SENTENCE_CHARS:
        return Wish(), language
    wish, heard = _read(text, language, searching)
    complete = any(names_one_day(o.facts) and names_time(o.facts) for o in wish.wanted)
    if complete or heard == len(text):
        return wish, language
    words = {word for word in tokens(text) if word.isalpha()}
    known = words & language.date_words
    best = wish, language
    for other in map(load_language, LANGUAGES) if words - known else ():
        theirs = words & other.date_words
        if other.code != language.code and len(theirs) > len(known):
            wish, more = _read(text, other, searching)
            # A few foreign-looking words in a long sentence are chance, or a name.
            if more > heard and 3 * len(theirs) > len(words):
                best, heard = (wish, other), more
    return best


def _read(text: str, language: Language, searching: bool) -> tuple[Wish, int]:
    """The wish, and how well it accounts for the text: `len(text)` at best."""
    chart = language.grammar.chart(text)
    if sum(bool(word.numeral) for word in chart.words) > _MAX_NUMBERS:
        return Wish(), len(text)
    if (phrase := chart.as_phrase()) and not any(map(_needs_a_sentence, phrase)):
        return Wish([Alternative(facts) for facts in phrase if is_coherent(facts)]), len(text)
    mentions = find_mentions(chart)
    wish = wish_of(mentions, language.grammar.parts_of_day, searching=searching)
    return wish, min(sum(map(_weight, mentions)), len(text) - 1)


def _needs_a_sentence(facts: Facts) -> bool:
    """A limit, or a time in a month that has no day: "March 12 after three" read as 3:12."""
    return not facts.keys().isdisjoint(OWN_LIMITS) or (
        "month" in facts and names_time(facts) and not names_one_day(facts)
    )


def _weight(mention: Mention) -> int:
    cues = sum(cues.isdisjoint({"unknown", "pause", "aside", "filler"}) for cues in mention.lead)
    return 2 * mention.words + cues
