"""What a sponsor's folders at the FCC and its product lines say of it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from deepform_dagster.ledger.linking.people import ascii_capitals
from deepform_dagster.ledger.linking.sponsor_names import parse_sponsor
from deepform_dagster.ledger.linking.vocabulary import GENERIC_WORDS
from deepform_dagster.ledger.profiles.races import (
    Race,
    agreed,
    agreed_race,
    party_in,
    race_in,
    without_name,
)
from deepform_dagster.schema.states import STATES

_LEVELS = {"FEDERAL": "federal", "STATE": "state", "LOCAL": "local"}


class Folder(NamedTuple):
    """The listing's columns of these names."""

    category: str | None
    buyer: str | None
    folder_office: str | None
    folder_state: str | None
    folder_district: str | None

    @property
    def level(self) -> str | None:
        """`federal`, `state` or `local` for a candidate's folder, and `issue` for a group's."""
        category = ascii_capitals(self.category)
        return "issue" if "ISSUE" in category else _LEVELS.get(category)

    @property
    def race(self) -> Race:
        return Race(self.folder_office, self.folder_state, self.folder_district)

    def is_of(self, names: Iterable[str]) -> bool:
        """Files get misfiled, so a folder that bears another name says nothing."""
        words = _own_words(self.buyer or "")
        return not self.buyer or any(words & _own_words(name) for name in names)


@lru_cache(maxsize=65536)
def _own_words(printed: str) -> frozenset[str]:
    name = parse_sponsor(printed)
    words = {name.person.last} if "office" in name.traits else {*name.words, name.acronym}
    return frozenset(words - GENERIC_WORDS - {*STATES.values(), "FRIENDS", "ELECT", ""})


class Hints(NamedTuple):
    """What all of the folders, or all of the product lines, agree on."""

    race: Race
    party: str | None
    filed_as: str | None
    """`issue`, `candidate`, or a candidate's level: `federal`, `state` or `local`."""


def folder_hints(folders: Iterable[Folder], sponsor: str) -> Hints:
    """For an outside group, whose folder may add a race or a party to its name."""
    folders = list(folders)
    rests = [without_name(folder.buyer, sponsor) for folder in folders]
    races = (f.race.completed_by(race_in(rest)) for f, rest in zip(folders, rests, strict=True))
    return Hints(
        agreed_race(races),
        agreed(party_in(rest, True) for rest in rests),
        agreed(folder.level for folder in folders),
    )


def product_hints(products: Iterable[str], sponsor: str) -> Hints:
    rests = [without_name(product, sponsor) for product in products]
    races = list(map(race_in, rests))
    parties = (party_in(rest, bool(race.office)) for rest, race in zip(rests, races, strict=True))
    kinds = (
        "issue" if re.search("ISSUE|NON.?CANDIDATE", rest) else "candidate"
        for rest in rests
        if "ISSUE" in rest or "CANDIDATE" in rest
    )
    return Hints(agreed_race(races), agreed(parties), agreed(kinds))
