"""What people have decided about sponsors. It wins over the linker."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.files import conformed
from deepform_dagster.ledger.linking.spellings import Cluster, Spelling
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
    committee_id: str | None = None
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
    printed = {comparable(_tidied(each)) for each in spellings["advertiser"].unique().to_pylist()}
    listed = map(_tidied, overrides["advertiser"].to_pylist())
    return list(dict.fromkeys(each for each in listed if comparable(each) not in printed))


class Overrides:
    """Of two rows for one spelling, the later wins."""

    def __init__(self, table: pa.Table) -> None:
        self._labels: dict[str, str] = {}
        self._loose_labels: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._committees: dict[str, str] = {}
        for row in conformed(table, OVERRIDES).to_pylist():
            self._add(row)

    def _add(self, row: Row) -> None:
        advertiser, name, committee = map(_tidied, row.values())
        label = comparable(name)
        if not (advertiser and label):
            raise DeepformError(f"the override for {advertiser or name!r} needs both names")
        self._labels[advertiser] = self._loose_labels[comparable(advertiser)] = label
        self._names.setdefault(label, name)
        if committee and not _COMMITTEE_ID.fullmatch(committee.upper()):
            raise DeepformError(f"{committee!r} is not an FEC committee id, such as C00000059")
        if committee:
            self._committees[label] = committee.upper()

    def _label(self, spelling: Spelling) -> str | None:
        advertiser = _tidied(spelling.advertiser)
        return self._labels.get(advertiser) or self._loose_labels.get(comparable(advertiser))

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
                heir.committee_id = heir.committee_id or cluster.committee_id
            elif rest:
                others.append(Sponsor(dict.fromkeys(rest, BY_MODEL), cluster.committee_id))
        unnamed = _join_named(decided, others, known_as) if decided else others
        for label, sponsor in decided.items():
            if committee := self._committees.get(label):
                sponsor.committee_id = None if committee == _NO_COMMITTEE else committee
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
            heir.committee_id = sponsor.committee_id or heir.committee_id
        else:
            unnamed.append(sponsor)
    return unnamed
