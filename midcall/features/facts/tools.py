"""Answering a question about the business itself."""

from typing import Annotated

from midcall import Call, Refused, Toolbox
from midcall.business.info import BusinessInfo
from midcall.business.texts import Texts
from midcall.translation import N_

box = Toolbox()

# A caller can choose among this many by ear. More mean that the words named no topic.
MOST_OFFERED = 3

Topic = Annotated[str, "What the caller asks about. If none of these fits, say it in a word."]


@box.read()
def business_info(call: Call, info: BusinessInfo, topic: Topic) -> str:
    """Answer a general question about the business. Never answer one from your own knowledge."""
    text = info.text(call, _one_topic(call, info, topic))
    return call.say("{notice} {text}", notice=info.notice(call), text=text)


@box.confirmed_write(subject="text:{topic}", knows_repeats=True)
def text_business_info(call: Call, info: BusinessInfo, texts: Texts, topic: Topic) -> str:
    """Text the caller an answer about the business, such as its address, when they ask for that.

    It can only go to the number that they ring from.
    """
    topic = _one_topic(call, info, topic)
    texts.send(call, f"{info.text(call, topic)}\n{info.link(topic)}")
    return call.say("info.texted")


def _one_topic(call: Call, info: BusinessInfo, words: str) -> str:
    topics = info.topics(call, words)
    if not 0 < len(topics) <= MOST_OFFERED:
        sentence = f"{call.say('info.unknown')} {call.say('offer.callback')}"
        raise Refused(sentence, cause=N_("The Facts page has no answer to the question"))
    if len(topics) > 1:
        names = {each: call.named("topic", each) for each in topics}
        raise call.ask("info.which", options=call.offer(names))
    return topics[0]


# The names and arguments above as the console shows them, for its translations.
TITLES = (N_("Business info"), N_("Text business info"))
