"""Could these words be that value? Pure functions for facts that a transcriber has misheard.

Each fact is judged by itself, pass or fail. `tables/` has what is particular to each language.
"""

from midcall.matching.birth_dates import birth_date_readings, could_be_in_a_date
from midcall.matching.name_index import NameIndex, NameMatches
from midcall.matching.name_tries import completes
from midcall.matching.names import Fit, best_fits, name_fit
from midcall.matching.postcodes import postcode_guess, postcode_key, postcode_readings

__all__ = [
    "Fit",
    "NameIndex",
    "NameMatches",
    "best_fits",
    "birth_date_readings",
    "completes",
    "could_be_in_a_date",
    "name_fit",
    "postcode_guess",
    "postcode_key",
    "postcode_readings",
]
