"""Runs the linker over spellings of sponsors' names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import lightgbm as lgb

from deepform_dagster.ledger.linking import linker
from deepform_dagster.ledger.linking.sponsor_features import Registered, could_be
from deepform_dagster.ledger.linking.sponsor_names import Campaign, SponsorName, parse_sponsor
from deepform_dagster.ledger.linking.sponsor_records import (
    fullest_first,
    sponsor_records,
)

SPONSOR_MODEL = linker.MODELS / "sponsors.txt"
_NARROWEST_BOX = 24  # letters; a shorter name was not cut off


class Spelling(NamedTuple):
    advertiser: str
    buyer: str = ""
    """The name of its FCC folder, only where that completes the advertiser's."""


@dataclass(frozen=True)
class Cluster:
    spellings: list[Spelling]
    committee_id: str | None


def spelling_in_folder(advertiser: str, buyer: str) -> Spelling:
    """A folder's name can complete a printed one, but never overrule it: files get misfiled."""
    return Spelling(advertiser, buyer if buyer and _completed(advertiser, buyer) else "")


def _completed(advertiser: str, buyer: str) -> SponsorName | None:
    name, folder = parse_sponsor(advertiser), parse_sponsor(buyer)
    if not any(map(str.isalpha, advertiser)):
        return folder
    if len(name.person.first) < 2 <= len(folder.person.first) and name.person.last:
        traits = {**folder.traits, **name.traits}
        fuller = replace(name, person=folder.person, traits=traits)
        return fuller if name.campaign > Campaign.NO_SIGN and could_be(folder, name) else None
    mine, theirs = "".join(name.words), "".join(folder.words)
    is_clipped = name.printed_length >= _NARROWEST_BOX and theirs.startswith(mine)
    is_clipped &= name.campaign < Campaign.SURE and name.words != folder.words[: len(name.words)]
    is_acronym = len(name.words) == 1 < len(folder.words) and mine == folder.acronym
    return folder if is_clipped or is_acronym else None


def read_spelling(spelling: Spelling) -> SponsorName:
    name = (spelling.buyer and _completed(*spelling)) or parse_sponsor(spelling.advertiser)
    # A name with no Latin letters is only ever itself.
    return name if name.words else replace(name, year="".join(spelling))


class Spellings:
    """Spellings that read alike are one record, and the order of the input decides nothing."""

    def __init__(self, spellings: Iterable[Spelling], register: Sequence[Registered]) -> None:
        alike: dict[SponsorName, list[Spelling]] = {}
        for spelling in sorted(set(spellings)):
            alike.setdefault(read_spelling(spelling), []).append(spelling)
        names = sorted(alike, key=fullest_first)
        self._groups = [alike[name] for name in names]
        self._register = register
        self.compared = linker.compare(sponsor_records(names, register))

    def true_ids(self, truth: Mapping[str, str]) -> list[str | None]:
        """From the ids of advertisers. A sponsor in the register must have its committee's."""
        found = ([truth[a] for a, _ in group if a in truth] for group in self._groups)
        return [entry.committee_id for entry in self._register] + [
            min(ids, default=None) for ids in found
        ]

    def link(self, model: lgb.Booster) -> list[Cluster]:
        clusters: dict[int, Cluster] = {}
        firsts = linker.link(self.compared, model)[len(self._register) :]
        for first, group in zip(firsts, self._groups, strict=True):
            committee = self._register[first].committee_id if first < len(self._register) else None
            clusters.setdefault(first, Cluster([], committee)).spellings.extend(group)
        return list(clusters.values())
