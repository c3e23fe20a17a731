"""Runs the linker over spellings of sponsors' names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import lightgbm as lgb

from deepform_dagster.ledger.linking import linker
from deepform_dagster.ledger.linking.blocking import pairs_by_key
from deepform_dagster.ledger.linking.clustering import Traits
from deepform_dagster.ledger.linking.place_and_year import Spelling, placed
from deepform_dagster.ledger.linking.register import Register
from deepform_dagster.ledger.linking.sponsor_features import (
    compare_sponsors,
    could_be,
    do_not_conflict,
    word_uses,
)
from deepform_dagster.ledger.linking.sponsor_keys import keys_of
from deepform_dagster.ledger.linking.sponsor_names import (
    NARROWEST_BOX,
    Campaign,
    SponsorName,
    parse_sponsor,
)
from deepform_dagster.ledger.linking.sponsor_rules import overrule
from deepform_dagster.ledger.linking.sponsor_text import is_name
from deepform_dagster.ledger.linking.vocabulary import ANY_OFFICE, FEDERAL_OFFICES

SPONSOR_MODEL = linker.MODELS / "sponsors.txt"
_THRESHOLD = 0.8
_REACH = 25


@dataclass(frozen=True)
class Cluster:
    spellings: list[Spelling]
    committee_key: str | None
    """Its key among the FEC's committees."""


def completing_buyer(advertiser: str, buyer: str) -> str:
    """A folder's name can complete a printed one, but never overrule it: files get misfiled."""
    return buyer if buyer and buyer != advertiser and _completed(advertiser, buyer) else ""


def _completed(advertiser: str, buyer: str) -> SponsorName | None:
    name, folder = parse_sponsor(advertiser), parse_sponsor(buyer)
    if not is_name(advertiser):
        return folder
    if len(name.person.first) < 2 <= len(folder.person.first) and name.person.last:
        traits = {**folder.traits, **name.traits}
        fuller = replace(name, person=folder.person, traits=traits)
        return fuller if name.campaign > Campaign.NO_SIGN and could_be(folder, name) else None
    mine, theirs = "".join(name.words), "".join(folder.words)
    is_clipped = name.printed_length >= NARROWEST_BOX and theirs.startswith(mine)
    is_clipped &= name.campaign < Campaign.SURE and name.words != folder.words[: len(name.words)]
    is_acronym = len(name.words) == 1 < len(folder.words) and mine == folder.acronym
    return folder if is_clipped or is_acronym else None


def read_spelling(spelling: Spelling) -> SponsorName:
    advertiser, buyer = spelling[:2]
    name = (buyer and _completed(advertiser, buyer)) or parse_sponsor(advertiser)
    # A name with no Latin letters is only ever itself.
    return name if name.words else replace(name, year=advertiser + buyer)


def _fullest_first(name: SponsorName) -> tuple[object, ...]:
    traits = sorted([(trait, sorted(values)) for trait, values in name.traits.items()])
    given = min(len(name.person.first), 2) if name.campaign else 2
    printed = len(traits) - ("reach" in name.traits)
    is_unplaced = "reach" not in name.traits, not name.elections
    return (
        -given,
        -printed,
        name.words,
        is_unplaced,
        traits,
        name.person,
        name.campaign,
        not name.says_pac,
    )


def _as_registered(name: SponsorName) -> Traits:
    """A federal group takes in no state or local campaign, unless its name has an office."""
    is_group = name.campaign < Campaign.SURE and not ANY_OFFICE.search(" ".join(name.words))
    return {"office": frozenset(FEDERAL_OFFICES.values())} if is_group else name.traits


class Spellings:
    """Spellings that read alike are one record, and the order of the input decides nothing."""

    def __init__(self, spellings: Iterable[Spelling], register: Register) -> None:
        alike: dict[SponsorName, list[Spelling]] = {}
        for spelling in sorted(set(spellings)):
            alike.setdefault(read_spelling(spelling), []).append(spelling)
        records = [record for name, group in alike.items() for record in placed(name, group)]
        records.sort(key=lambda record: _fullest_first(record[0]))
        names = [name for name, _ in records]
        self._groups = [group for _, group in records]
        own_keys = list(map(keys_of, names))
        self._registered, keys = register.near(own_keys)
        keys += own_keys
        everyone = [entry.name for entry in self._registered] + names
        uses = register.uses + word_uses(alike)
        self.compared = linker.compare(
            linker.Records(
                texts=[each.text for each in keys],
                keyed_pairs=pairs_by_key(
                    [each.sought for each in keys], [each.offered for each in keys], _REACH
                ),
                unlike_pairs=pairs_by_key(
                    [k.unlike_sought for k in keys], [k.unlike_offered for k in keys], _REACH
                ),
                traits=[
                    *(_as_registered(e.name) for e in self._registered),
                    *(n.traits for n in names),
                ],
                is_complete=[
                    not name.is_partial and len(" ".join(name.words)) > 3 for name in everyone
                ],
                known_ids=[entry.committee_key for entry in self._registered],
                compare=partial(compare_sponsors, everyone, self._registered, uses),
                threshold=_THRESHOLD,
                overrule=overrule,
                may_match=partial(do_not_conflict, everyone),
            )
        )

    def true_ids(self, truth: Mapping[str, str]) -> list[str | None]:
        """From the ids of advertisers. A sponsor in the register must have its committee's."""
        found = ([truth[a] for a, *_ in group if a in truth] for group in self._groups)
        return [entry.committee_key for entry in self._registered] + [
            min(ids, default=None) for ids in found
        ]

    def link(self, model: lgb.Booster) -> list[Cluster]:
        clusters: dict[int, Cluster] = {}
        known = len(self._registered)
        for first, group in zip(
            linker.link(self.compared, model)[known:], self._groups, strict=True
        ):
            key = self._registered[first].committee_key if first < known else None
            clusters.setdefault(first, Cluster([], key)).spellings.extend(group)
        return list(clusters.values())
