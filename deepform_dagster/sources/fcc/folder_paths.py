"""Reads a folder path such as `Political Files/2020/Federal/US House/TX-07/Jane Roe/Invoices`."""

import re
from itertools import takewhile

from deepform_dagster.schema.states import STATE_CODES, STATES
from deepform_dagster.schema.table import Row

ROOT = "Political Files"
_CATEGORIES_WITH_OFFICES = ("federal", "state", "local")


def _made_only_of(words: str) -> re.Pattern[str]:
    word = "|".join(words.split())
    return re.compile(rf"(?:(?:{word})s?\b|[\W\d_])*+", re.IGNORECASE)


# Stations invent everything below the category, so a level is told by its words.
_OFFICE = _made_only_of(
    r"u\.?s president presidential senate senator house congress congressional representative rep "
    "state governor gubernatorial lieutenant lt attorney general secretary of the treasurer "
    "auditor comptroller assembly legislature delegate district supreme circuit court judge "
    "judicial justice mayor city county council commission commissioner sheriff school board race"
)
_KIND = _made_only_of(
    "order contract invoice receipt revision revised nab pb form agreement candidate non issue "
    "signed disclosure check payment rebate credit affidavit request paperwork document "
    "and political other misc primary general election final"
)
# A code must be in capitals or have a number after it, because `Al` and `Mo` are names too.
_STATE = re.compile(
    rf"\b(?:(?i:{'|'.join(STATE_CODES)})\b|(?:{'|'.join(STATES)})(?![A-Za-z])"
    rf"|(?i:{'|'.join(STATES)})(?=\W?\d))"
)
_DISTRICT = re.compile(
    r"(?:(?:\b(?:district|dist|cd)\W*)?(?<!\d)(\d\d?)(?:st|nd|rd|th)?\b|\bat\W?large\b)"
    r"(?:\W*(?:district|dist|cd)\b)?",
    re.IGNORECASE,
)
# The first pattern that is found in the category and the office decides.
_OFFICE_CODES = {
    r"^federal.*president": "president",
    r"(^federal.*|\bu\.?s\W+)senat": "us_senate",
    r"(^federal.*|\bu\.?s\W+)(house|rep)|congress": "us_house",
    r"^state (?!.*\b(lt|lieutenant)\b).*(governor|gubernatorial)": "governor",
    r"^state ": "state",
    r"^local ": "local",
}


def is_political(path: str) -> bool:
    return path.strip("/ ").partition("/")[0].lower() == ROOT.lower()


def describe(path: str) -> Row:
    """The `LISTING` columns that come from the folder path."""
    levels = [level.strip() for level in path.split("/") if level.strip()][1:]
    year = int(levels.pop(0)) if levels and re.fullmatch(r"\d{4}", levels[0]) else None
    category = levels.pop(0) if levels else ""
    named = [level for level in levels if not _KIND.fullmatch(level) or _DISTRICT.fullmatch(level)]
    race = list(takewhile(lambda level: _OFFICE.fullmatch(_without_place(level)), named))
    if race == named and category.lower() not in _CATEGORIES_WITH_OFFICES:
        race = race[:-1]  # the last level under issue ads is the buyer, whatever it is called
    buyers = (level for level in named[len(race) :] if not _KIND.fullmatch(level))
    return {
        "folder_path": path,
        "folder_year": year,
        "category": category or None,
        **_describe_race(category, race),
        "buyer": next(buyers, None),
    }


def _describe_race(category: str, levels: list[str]) -> Row:
    office = " ".join(level for level in levels if re.search(r"[^\W\d]", _without_place(level)))
    heading = f"{category} {office}".lower() if office else ""
    code = next((code for words, code in _OFFICE_CODES.items() if re.search(words, heading)), None)
    place = " / ".join(levels)
    # Counties and towns are named for states.
    state = _STATE.search(place) if category.lower() != "local" else None
    district = _DISTRICT.search(place) if code == "us_house" else None
    return {
        "office": office or None,
        "folder_office": code,
        "folder_state": state and STATE_CODES.get(state[0].upper(), state[0].upper()),
        "folder_district": district and (district[1] or "").zfill(2),
    }


def _without_place(level: str) -> str:
    return _DISTRICT.sub(" ", _STATE.sub(" ", level))
