"""A race and a side in it, and what a product line or a folder's name says of them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from deepform_dagster.ledger.linking.people import ascii_capitals
from deepform_dagster.schema.states import STATE_CODES, STATES

T = TypeVar("T")

FEDERAL = ("president", "us_senate", "us_house")
_STATE_NAME = re.compile(rf"\b(?:{'|'.join(sorted(STATE_CODES, key=len, reverse=True))})\b")
_STATE = rf"\b(?P<state>{'|'.join(STATES)})"
_NUMBER = r"(?P<district>\d{1,2})(?![\d/:]|-\d)"
_RACES = [
    (office, re.compile(pattern))
    for office, pattern in [
        ("state", r"\b(?:STATE|ST)\.? (?:SEN|HOUSE|REP)|\bSENATE DIST|\b(?:LT|LIEUT\w+)\.? GOV"),
        ("us_house", rf"{_STATE}(?:[- ]*(?:CD|CONGRESS\w*)[- #]*|-|(?=\d\d\b)){_NUMBER}"),
        ("us_house", rf"\b(?:CD|CON#)[- #]*{_NUMBER}"),
        ("us_house", r"\bU\.?S\.? HOUSE\b|\bCONGRESS\b"),
        ("us_senate", rf"{_STATE}[- ]*(?:U\.?S\.? )?SEN(?:ATE)?\b"),
        ("us_senate", rf"\bU\.?S\.? SEN(?:ATE)?\b(?:[- /]+{_STATE}\b)?"),
        ("governor", rf"{_STATE}[- ]*GOV(?:ERNOR)?\b"),
        ("governor", r"\bGOVERNOR\b|\bGUBERNATORIAL\b"),
        ("president", r"\bPRES(?:IDENT(?:IAL)?)?\b(?!S? DAY)|\bPOTUS\b"),
    ]
]
_PARTY_WORDS = {
    "DEM": "DEM",
    "DEMOCRAT": "DEM",
    "DEMOCRATIC": "DEM",
    "REPUBLICAN": "REP",
    "GOP": "REP",
}
_PARTY_LETTERS = {"D": "DEM", "R": "REP", "REP": "REP"}
_OPPOSES = re.compile(r"\b(?:ANTI|AGAINST|OPPOS\w+|DEFEAT|STOP|VS|PRIMARY)\b")


class Race(NamedTuple):
    office: str | None = None
    state: str | None = None
    district: str | None = None

    @property
    def name(self) -> str | None:
        """Such as `NC Senate` or `NJ-02`, where enough is known to name one race."""
        if self.office == "president":
            return "President"
        if self.state and self.office == "us_house":
            return self.district and f"{self.state}-{self.district}"
        title = {"us_senate": "Senate", "governor": "Governor"}.get(self.office or "")
        return f"{self.state} {title}" if self.state and title else None

    def completed_by(self, other: "Race") -> "Race":
        """Takes from the other what this one lacks, unless the two disagree."""
        pairs = list(zip(self, other, strict=True))
        if any(mine and theirs and mine != theirs for mine, theirs in pairs):
            return self
        office, state, district = (mine or theirs for mine, theirs in pairs)
        return Race(
            office,
            None if office == "president" else state,
            district if office == "us_house" else None,
        )


def agreed(values: Iterable[T | None]) -> T | None:
    """The one value that all of them give, blanks apart."""
    given = set(values) - {None}
    return given.pop() if len(given) == 1 else None


def agreed_race(races: Iterable[Race]) -> Race:
    office, state, district = map(agreed, zip(Race(), *races, strict=True))
    return Race(office, state, district if office and state else district if office else None)


def without_name(text: str | None, name: str) -> str:
    """The text in capitals, less a sponsor's own name, even where the text cuts that short."""
    words, text = re.findall(r"\w+", ascii_capitals(name)), ascii_capitals(text)
    for count in range(len(words), min(len(words), 2) - 1, -1):
        start = text.find(" ".join(words[:count]))
        if count and start >= 0:
            return text[:start] + " / " + text[start + len(" ".join(words[:count])) :]
    return text


@lru_cache(maxsize=65536)
def race_in(text: str) -> Race:
    """The race that a text in capitals names in so many words: `UT-04`, `NC SENATE`."""
    text = _STATE_NAME.sub(lambda state: STATE_CODES[state[0]], text)
    for office, pattern in _RACES:
        if found := pattern.search(text):
            parts = found.groupdict()
            district = parts.get("district")
            return Race(office, parts.get("state"), district and district.zfill(2))
    return Race()


@lru_cache(maxsize=65536)
def party_in(text: str, letters_count: bool) -> str | None:
    """The party that a text in capitals gives as a tag of its own: `D/PRESIDENT`, `(REPUBLICAN)`.

    Traffic systems also use D for a direct buy and R for a revision, so a letter may not count.
    """
    if _OPPOSES.search(text):
        return None
    parties = _PARTY_WORDS | _PARTY_LETTERS if letters_count else _PARTY_WORDS
    return agreed(
        parties.get(tag.strip().removeprefix("PRO ")) for tag in re.split("[-/(),]", text)
    )
