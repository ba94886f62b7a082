"""Values to words and words to values. One engine; each language is one table in `languages/`."""

from midcall.speech.dictation import hear_code, hear_digits, hear_email, hear_number
from midcall.speech.language import LANGUAGES, Language, flat_phrases, load_language
from midcall.speech.phones import caller_id, hear_phone
from midcall.speech.template import placeholders
from midcall.speech.text import name_key
from midcall.speech.values import AnyOf, EmailAddress, Money, PhoneNumber, Reference, Span
from midcall.speech.when import contradicts, hear_when

__all__ = [
    "LANGUAGES",
    "AnyOf",
    "EmailAddress",
    "Language",
    "Money",
    "PhoneNumber",
    "Reference",
    "Span",
    "caller_id",
    "contradicts",
    "flat_phrases",
    "hear_code",
    "hear_digits",
    "hear_email",
    "hear_number",
    "hear_phone",
    "hear_when",
    "load_language",
    "name_key",
    "placeholders",
]
