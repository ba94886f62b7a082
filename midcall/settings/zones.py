"""Time zones as people type them, and the country that each lies in."""

import re
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo, available_timezones

# An abbreviation is half a year of a zone, and several zones share it.
_ABBREVIATIONS = {
    r"(p[sd]?t|pacific)": "America/Los_Angeles",
    r"(m[sd]?t|mountain)": "America/Denver, or America/Phoenix",
    r"(c[sd]?t|central(?! europe))": "America/Chicago",
    r"(e[sd]?t|eastern(?! europe))": "America/New_York",
    r"(gmt|bst|uk)": "Europe/London, or UTC",
    r"ist": "Asia/Kolkata, or Europe/Dublin",
    r"ae[sd]?t": "Australia/Sydney",
}
_OFFSET = re.compile(r"(?:etc/)?(?:utc|gmt)? ?[+-] ?0*[1-9].*")
# Older names whose link leads to a city in another country, or that many countries use.
_OTHER_COUNTRY = dict.fromkeys(["CET", "EET", "MET", "WET"]) | {
    "Iceland": "IS", "Africa/Asmera": "ER", "Africa/Timbuktu": "ML", "America/Virgin": "VI",
    "America/Coral_Harbour": "CA", "Atlantic/Jan_Mayen": "NO", "Pacific/Ponape": "FM",
    "Pacific/Truk": "FM", "Pacific/Yap": "FM",
}  # fmt: skip


def read_zone(typed: object) -> ZoneInfo:
    """Raises `ValueError`, with the name to use, for what would be wrong half of the year."""
    name = str(typed).strip()
    for pattern, meant in _ABBREVIATIONS.items():
        if re.fullmatch(rf"{pattern}(?: [a-z ]+)?", name.lower()):
            raise ValueError(f"{name!r} does not say when summer time is; use a name: {meant}")
    if _OFFSET.fullmatch(name.lower()):
        raise ValueError(f"{name!r} knows no summer time; use a name such as Europe/Amsterdam")
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError, RecursionError):  # It imports each part of the name.
        key = name.lower().replace(" ", "_")
    if zone := next((zone for zone in available_timezones() if zone.lower() == key), None):
        return ZoneInfo(zone)
    zones = {zone.lower(): zone for zone in _countries()}
    city = key.rpartition("/")[2]
    near = [zone for zone in zones if zone.endswith(f"/{city}")]
    near = near or get_close_matches(key, zones, cutoff=0.8)
    example = zones[near[0]] if near else "Europe/Amsterdam"
    raise ValueError(f"{name!r} is not a time zone; use a name such as {example}")


def country_of(zone: ZoneInfo) -> str | None:
    """Also by an older name, such as US/Eastern or Asia/Calcutta."""
    if zone.key in (known := _countries() | _OTHER_COUNTRY):
        return known[zone.key]
    link = re.search(rf"^L (\S+) {re.escape(zone.key)}$", _tzdata("tzdata.zi"), re.MULTILINE)
    return _countries().get(link[1]) if link else None


@cache
def _countries() -> dict[str, str]:
    rows = re.findall(r"^(\w\w)\t\S+\t(\S+)", _tzdata("zone.tab"), re.MULTILINE)
    return {zone: country for country, zone in rows}


def _tzdata(name: str) -> str:
    return files("tzdata").joinpath("zoneinfo", name).read_text(encoding="utf-8")
