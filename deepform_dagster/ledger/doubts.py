"""Reasons to suspect that documents were grouped into buys wrongly. The buys still count."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from deepform_dagster.ledger.entries import BILLS, ORDERS, Entry, number_key
from deepform_dagster.ledger.grouping import Group


class Doubts:
    def __init__(self, groups: Sequence[Group]) -> None:
        self._twins = {
            measure: {group for same in _alike(groups, kinds, _same_money) for group in same}
            for measure, kinds in (("ordered", ORDERS), ("invoiced", BILLS))
        }
        unlinked = _alike([g for g in groups if not _is_linked(g)], ORDERS, _same_flight)
        self._unlinked = {
            group
            for same in unlinked
            if len({group.kind == "rep_order" for group in same}) > 1
            for group in same
        }
        split = _alike(groups, ("contract",), _rep_number)
        self.parts_of_rep_orders = {group for same in split for group in same}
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
            "a rep order and a contract have its sponsor and flight, and may be one buy": (
                measure == "ordered" and group in self._unlinked
            ),
        }
        return [doubt for doubt, applies in checks.items() if applies]


def _alike(
    groups: Iterable[Group], kinds: Sequence[str], keys: Callable[[Entry], Iterable[Hashable]]
) -> Iterator[list[Group]]:
    alike: dict[Hashable, list[Group]] = defaultdict(list)
    for group in groups:
        for key in {key for e in group.entries if e.kind in kinds for key in keys(e)}:
            alike[key].append(group)
    return (same for same in alike.values() if len(same) > 1)


def _same_money(entry: Entry) -> Iterator[Hashable]:
    """What is left in common when a station or a number is misread."""
    if entry.gross_amount:
        yield entry.sponsor_id, entry.gross_amount, entry.period, entry.station
        if number := number_key(entry.contract_num):
            yield entry.sponsor_id, entry.gross_amount, number


def _is_linked(group: Group) -> bool:
    return group.kind != "rep_order" and any(entry.rep_num for entry in group.entries)


def _same_flight(entry: Entry) -> Iterator[Hashable]:
    if entry.gross_amount and entry.flight:
        yield entry.sponsor_id, entry.flight, entry.facility_id or entry.station


def _rep_number(entry: Entry) -> Iterator[Hashable]:
    if number := number_key(entry.linked_num):
        yield entry.sponsor_id, number
