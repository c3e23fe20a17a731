"""What people have decided about sponsors. It wins over the linker."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.arrow import conformed
from deepform_dagster.ledger.distinct import distinct_rows
from deepform_dagster.ledger.linking.place_and_year import Spelling
from deepform_dagster.ledger.linking.spellings import Cluster
from deepform_dagster.ledger.places.markets import state_code
from deepform_dagster.schema.sponsors import OVERRIDES
from deepform_dagster.schema.table import Row
from deepform_dagster.tables import read_table
from deepform_dagster.values import comparable

BY_MODEL, BY_OVERRIDE, FOLLOWS_OVERRIDE = "model", "override", "follows override"
_NO_COMMITTEE = "NONE"
_COMMITTEE_ID = re.compile(rf"C\d{{8}}|{_NO_COMMITTEE}")


@dataclass
class Sponsor:
    spellings: dict[Spelling, str]
    """How each came to be the sponsor's."""
    committee_key: str | None = None
    name: str | None = None
    """Where a person gave one."""


def read_overrides(path: Path) -> pa.Table:
    table = conformed(read_table(path, OVERRIDES.names[:2], OVERRIDES.names[2:]), OVERRIDES)
    try:
        Overrides(table)
    except DeepformError as error:
        raise DeepformError(f"{path}: {error}") from error
    return table


def unmatched_overrides(overrides: pa.Table, spellings: pa.Table) -> list[str]:
    """The advertisers in the overrides that no document prints, which are likely mistyped."""
    if not len(overrides):
        return []
    printed = {
        (comparable(_tidied(advertiser)), place)
        for advertiser, state in distinct_rows(spellings, ["advertiser", "state"])[0]
        for place in (state, "")
    }
    listed = (map(_tidied, row) for row in distinct_rows(overrides, ["advertiser", "state"])[0])
    return [
        f"{advertiser} ({state})" if state else advertiser
        for advertiser, state in listed
        if (comparable(advertiser), state_code(state)) not in printed
    ]


class Overrides:
    """Of two rows for one spelling, the later wins."""

    def __init__(self, table: pa.Table) -> None:
        self._labels: dict[tuple[str, str], str] = {}
        self._loose_labels: dict[tuple[str, str], str] = {}
        self._names: dict[str, str] = {}
        self._committees: dict[str, str] = {}
        for row in conformed(table, OVERRIDES).to_pylist():
            self._add(row)

    def _add(self, row: Row) -> None:
        advertiser, name, committee, state = map(_tidied, row.values())
        label = comparable(name)
        if not (advertiser and label):
            raise DeepformError(f"the override for {advertiser or name!r} needs both names")
        state = state_code(state)
        self._labels[advertiser, state] = self._loose_labels[comparable(advertiser), state] = label
        self._names.setdefault(label, name)
        if committee and not _COMMITTEE_ID.fullmatch(committee.upper()):
            raise DeepformError(f"{committee!r} is not an FEC committee id, such as C00000059")
        if committee:
            self._committees[label] = committee.upper()

    def _label(self, spelling: Spelling) -> str | None:
        if not self._labels:
            return None
        advertiser = _tidied(spelling.advertiser)
        for state in spelling.state, "":
            exact = self._labels.get((advertiser, state))
            if label := exact or self._loose_labels.get((comparable(advertiser), state)):
                return label
        return None

    def apply(
        self,
        clusters: Sequence[Cluster],
        previous: Mapping[Spelling, Row],
        known_as: Callable[[Sponsor], Iterable[str]],
    ) -> list[Sponsor]:
        """Moves the listed spellings, and no others that a person could have seen."""
        decided = {label: Sponsor({}, name=self._names[label]) for label in self._labels.values()}
        others = []
        for cluster in clusters:
            labels = {s: label for s in cluster.spellings if (label := self._label(s))}
            rest = [spelling for spelling in cluster.spellings if spelling not in labels]
            for spelling, label in labels.items():
                decided[label].spellings[spelling] = BY_OVERRIDE
            if len(set(labels.values())) == 1 and all(_is_new(s, previous) for s in rest):
                heir = decided[next(iter(labels.values()))]
                heir.spellings |= dict.fromkeys(rest, FOLLOWS_OVERRIDE)
                heir.committee_key = heir.committee_key or cluster.committee_key
            elif rest:
                others.append(Sponsor(dict.fromkeys(rest, BY_MODEL), cluster.committee_key))
        unnamed = _join_named(decided, others, known_as) if decided else others
        for label, sponsor in decided.items():
            if committee := self._committees.get(label):
                sponsor.committee_key = None if committee == _NO_COMMITTEE else committee
        return [sponsor for sponsor in (*decided.values(), *unnamed) if sponsor.spellings]


def _tidied(cell: str | None) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell or "").split())


def _is_new(spelling: Spelling, previous: Mapping[Spelling, Row]) -> bool:
    """It turned up after the override was made, so it follows the spellings that it resembles."""
    if spelling in previous:
        return bool(previous[spelling].get("linked_by") == FOLLOWS_OVERRIDE)
    return bool(previous)


def _join_named(
    decided: Mapping[str, Sponsor],
    others: Sequence[Sponsor],
    known_as: Callable[[Sponsor], Iterable[str]],
) -> list[Sponsor]:
    """An override that names an existing sponsor joins it. Returns those that none names."""
    unclaimed, unnamed = dict(decided), []
    for sponsor in others:
        names = (comparable(name) for name in known_as(sponsor))
        if label := next((name for name in names if name in unclaimed), None):
            heir = unclaimed.pop(label)
            heir.spellings |= sponsor.spellings
            heir.committee_key = sponsor.committee_key or heir.committee_key
        else:
            unnamed.append(sponsor)
    return unnamed
