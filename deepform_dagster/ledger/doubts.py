"""Reasons to suspect that documents were grouped into buys wrongly. The buys still count."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product

from deepform_dagster.ledger.entries import Entry, days_apart, stems
from deepform_dagster.ledger.groups import Group
from deepform_dagster.schema.kinds import BILLS, ORDERS


class Doubts:
    def __init__(self, groups: Sequence[Group]) -> None:
        self._twins = {
            "ordered": _sharing(groups, partial(_same_money, ORDERS)),
            "invoiced": _sharing(groups, partial(_same_money, BILLS)),
        }
        self._namesakes = _sharing(groups, _own_number)
        self._unlinked = {group for pair in _unlinked_pairs(groups) for group in pair}
        self.parts_of_rep_orders = _sharing(groups, _rep_number)
        """Stations can split a rep's order between channels. Its total is then none of theirs."""

    def about(self, group: Group, measure: str) -> list[str]:
        sponsors = {entry.sponsor_id for entry in group.entries if entry.is_purchase} - {None}
        checks = {
            "it has no order number, so it may repeat another buy": not group.number,
            "it has no station": not group.places,
            "it has no sponsor": not sponsors,
            "its documents name different sponsors": len(sponsors) > 1,
            "another buy has its sponsor and amount, and may be the same": (
                group in self._twins[measure]
            ),
            "another buy has its number and station, and may be the same": group in self._namesakes,
            "a rep order and a contract have its sponsor and dates, and may be one buy": (
                measure == "ordered" and group in self._unlinked
            ),
        }
        return [*group.doubts, *(doubt for doubt, applies in checks.items() if applies)]


def _by_key(
    groups: Iterable[Group], keys: Callable[[Entry], Iterable[Hashable]]
) -> Iterator[list[Group]]:
    alike: dict[Hashable, list[Group]] = defaultdict(list)
    for group in groups:
        for key in {key for entry in group.entries if entry.is_purchase for key in keys(entry)}:
            alike[key].append(group)
    return (same for same in alike.values() if len(same) > 1)


def _sharing(groups: Iterable[Group], keys: Callable[[Entry], Iterable[Hashable]]) -> set[Group]:
    return {group for same in _by_key(groups, keys) for group in same}


def _same_money(kinds: Sequence[str], entry: Entry) -> Iterator[Hashable]:
    """What is left in common when a station or a number is misread."""
    if entry.kind in kinds and entry.gross_amount:
        yield entry.sponsor_id, entry.gross_amount, entry.period, entry.station
        if entry.number:
            yield entry.sponsor_id, entry.gross_amount, entry.number


def _own_number(entry: Entry) -> list[Hashable]:
    where = entry.facility_id or entry.station
    return [(entry.number, where, entry.election_year)] if len(entry.number) > 3 else []


def _rep_number(entry: Entry) -> list[Hashable]:
    number = entry.rep_number
    return [(entry.sponsor_id, number, stem) for stem in stems(entry.places)] if number else []


def _unlinked_pairs(groups: Iterable[Group]) -> Iterator[tuple[Group, Group]]:
    """Rep orders that cite no contract, and contracts for the same days that cite no rep."""
    unlinked = (group for group in groups if not _is_linked(group))
    for same in _by_key(unlinked, _sponsor_and_place):
        contracts = [(group, group.flight) for group in same if group.has("contract")]
        reps = [(group, group.flight) for group in same if not group.has("contract")]
        for (rep, mine), (contract, theirs) in product(reps, contracts):
            if not days_apart(mine, theirs):
                yield rep, contract


def _is_linked(group: Group) -> bool:
    is_from_station = any(entry.station_number for entry in group.entries)
    return is_from_station and any(entry.rep_number for entry in group.entries)


def _sponsor_and_place(entry: Entry) -> list[Hashable]:
    is_order = entry.kind in ORDERS and entry.gross_amount
    return [(entry.sponsor_id, stem) for stem in stems(entry.places)] if is_order else []
