"""The built-in `BusinessInfo`: the settings' facts, with what staff have made of them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice

from midcall.business.info import BusinessInfo
from midcall.business.labels import label
from midcall.features.facts.settings import FACTS
from midcall.features.facts.stored import Edit, StoredFacts, Unanswered
from midcall.record.times import counted
from midcall.speech.choices import hear_choice
from midcall.systems.connector import Connector, Finding, Wiring
from midcall.toolbox.call import Call

NOTICE = ""
"""The topic that today's notice is stored under."""
TOPIC_CHARS = 60
_HEARD_NOTICE = "facts.notice"


class Facts(Connector, BusinessInfo):
    """Gives a topic's text in the caller's language, and records topics that have none."""

    def __init__(self, wiring: Wiring) -> None:
        self._settings = wiring.settings
        self._clock = wiring.clock
        self._facts = FACTS.of(wiring.settings)
        self._stored = StoredFacts(wiring.store.database)

    def choices(self, argument: str, language: str) -> Sequence[str] | None:
        return list(map(title, self.names())) if argument == "topic" else None

    def topics(self, call: Call, words: str) -> list[str]:
        found = self._meant(words, call.language) or call.pick(words)
        found = [topic for topic in found if topic in self.names()]
        if not found and call.id:
            asked = label(words).lower()[:TOPIC_CHARS]
            self._stored.note_unanswered(asked, call.platform, call.id, self._clock.time())
        return found

    def text(self, call: Call, topic: str) -> str:
        edits = self.edits(topic)
        for language in (call.language, self._settings.language):
            if text := edits[language].text if language in edits else self.given(topic, language):
                return text
        return next((each.text for each in edits.values()), "") or self._any_given(topic)

    def link(self, topic: str) -> str:
        return self._facts[topic].link if topic in self._facts else ""

    def notice(self, call: Call) -> str:
        notice = self.text(call, NOTICE)
        if not notice or call.recall(_HEARD_NOTICE) == notice:
            return ""
        call.remember(_HEARD_NOTICE, notice)
        return notice

    def names(self) -> list[str]:
        """Every topic: those of the settings, then those that staff have added."""
        added = [each.topic for each in self._stored.edits() if not each.basis]
        return list(dict.fromkeys([*self._facts, *added]))

    def given(self, topic: str, language: str) -> str:
        """A topic's text in the settings, in this very language."""
        texts = self._facts[topic].say if topic in self._facts else {}
        return texts.get(language, texts.get("", "") if language == self._settings.language else "")

    def edits(self, topic: str) -> dict[str, Edit]:
        """By language, those that count. A later change to the settings outranks an edit."""
        stored = self._stored.edits(topic)
        return {e.language: e for e in stored if self._counts(e)}

    def edit(self, topic: str, language: str, text: str, who: str, seen_at: float) -> None:
        """From now on callers hear this. An empty text goes back to the settings' own."""
        text = "" if text == self.given(topic, language) else text
        edit = Edit(topic, language, text, self._basis(topic, language), who, self._clock.time())
        self._stored.save(edit, seen_at)

    def unanswered(self, most: int) -> list[Unanswered]:
        """What callers asked about that still has no answer, the most wanted first."""
        asked, language = self._stored.unanswered(), self._settings.language
        return list(islice((each for each in asked if not self._meant(each.topic, language)), most))

    def probe(self) -> str:
        return counted(len(self.names()), "topic")

    def findings(self) -> Iterator[Finding]:
        if asked := [
            f"{each.topic} ({each.calls})" for each in self.unanswered(5) if each.calls > 1
        ]:
            text = f"Callers keep asking about {', '.join(asked)}. Add these as [facts]."
            yield Finding("warning", "facts", text)

    def _meant(self, words: str, language: str) -> list[str]:
        names = {topic: [title(topic)] for topic in self.names()}
        for topic, fact in self._facts.items():
            names[topic] += fact.also_called
        # "Anything without nuts?" is about nuts.
        return hear_choice(words, names, language, negations=False)

    def _counts(self, edit: Edit) -> bool:
        # What staff added by themselves has no basis, and stays until the settings have that text.
        bases = self._basis(edit.topic, edit.language), self.given(edit.topic, edit.language)
        return edit.basis in bases

    def _basis(self, topic: str, language: str) -> str:
        """The notice's day, or the text in the settings that an edit replaces or translates."""
        if topic == NOTICE:
            return str(datetime.fromtimestamp(self._clock.time(), self._settings.timezone).date())
        return self.given(topic, language) or self._any_given(topic)

    def _any_given(self, topic: str) -> str:
        return next(iter(self._facts[topic].say.values())) if topic in self._facts else ""


def title(topic: str) -> str:
    return topic.replace("_", " ")


def connect(wiring: Wiring) -> Connector:
    return Facts(wiring)
