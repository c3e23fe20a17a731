"""Reasons to suspect that documents were grouped into buys wrongly. The buys still count."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, product

from deepform_dagster.ledger.entries import Entry, call_signs, days_apart, stems
from deepform_dagster.ledger.groups import Group
from deepform_dagster.ledger.numbers import are_neighbors, number_key
from deepform_dagster.schema.counting import BuyDoubt
from deepform_dagster.schema.kinds import BILLS, ORDERS


class Suspects:
    """Compares all buys once, to find those that may repeat another."""

    def __init__(self, groups: Sequence[Group]) -> None:
        either = {
            BuyDoubt.SAME_NUMBER: _sharing(groups, _own_number),
            BuyDoubt.SAME_NUMBER_ELSEWHERE: _sharing(groups, _number_in_group),
            BuyDoubt.SIMILAR_NUMBER: _similar_numbers(groups),
        }
        unlinked = {group for pair in _unlinked_pairs(groups) for group in pair}
        self._suspects = {
            measure: {BuyDoubt.SAME_MONEY: _sharing(groups, partial(_same_money, kinds))} | either
            for measure, kinds in (("ordered", ORDERS), ("invoiced", BILLS))
        }
        self._suspects["ordered"][BuyDoubt.UNLINKED_REP_ORDER] = unlinked
        self.parts_of_rep_orders = _sharing(groups, _rep_number) | _parts_of_estimates(groups)
        """Stations can split a rep's order between channels. Its total is then none of theirs."""

    def doubts(self, group: Group, measure: str) -> list[BuyDoubt]:
        sponsors = {entry.sponsor_id for entry in group.entries if entry.is_purchase} - {None}
        checks = (
            (BuyDoubt.NO_NUMBER, not group.number),
            (BuyDoubt.NO_STATION, not group.places),
            (BuyDoubt.NO_SPONSOR, not sponsors),
            (BuyDoubt.SEVERAL_SPONSORS, len(sponsors) > 1),
        )
        return [
            *group.doubts,
            *(doubt for doubt, applies in checks if applies),
            *(doubt for doubt, suspects in self._suspects[measure].items() if group in suspects),
        ]


def doubts_about_document(entry: Entry) -> list[BuyDoubt]:
    """Lists the doubts that a document gives its buy, if it counts."""
    checks = (
        (BuyDoubt.DOCUMENT_IN_REVIEW, entry.needs_review),
        (BuyDoubt.LINES_ADDED, entry.is_summed),
        (BuyDoubt.NET_ONLY, entry.is_net_only),
        (BuyDoubt.WITHDRAWN, entry.is_withdrawn),
        (BuyDoubt.SHARES_ESTIMATED, entry.has_stations and entry.total and not entry.lines_add_up),
    )
    return [doubt for doubt, applies in checks if applies]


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
    """Gives what two copies still share when a station or a number is misread."""
    if entry.kind in kinds and entry.total:
        where = entry.station, entry.service in ("AM", "FM")
        yield entry.sponsor_id, entry.total, entry.period, where
        if entry.number:
            yield entry.sponsor_id, entry.total, entry.number, where[1]


def _own_number(entry: Entry) -> list[Hashable]:
    where = entry.facility_id or entry.station
    return [(entry.number, where, entry.election_year)] if len(entry.number) > 3 else []


def _number_in_group(entry: Entry) -> list[Hashable]:
    """One system may file an order, and another only its revision."""
    if not (entry.is_filed_by_group and entry.number and entry.kind in ORDERS):
        return []
    return [(entry.sponsor_id, entry.number, entry.election_year, call_signs(entry.station))]


def _similar_numbers(groups: Sequence[Group]) -> set[Group]:
    """Finds scans that may be a revision of the buy whose number is next to theirs."""
    scanned = {key for g in groups for e in g.entries if e.is_scanned for key in _number_stem(e)}
    alike = _by_key(groups, lambda e: [key for key in _number_stem(e) if key in scanned])
    return {
        group
        for same in (alike if scanned else ())
        for pair in combinations(same, 2)
        if any(g.is_scanned for g in pair)
        and are_neighbors(pair[0].number, pair[1].number)
        and not days_apart(pair[0].flight, pair[1].flight)
        and not _cite_different_numbers(*pair)
        for group in pair
    }


def _number_stem(entry: Entry) -> list[Hashable]:
    is_order = entry.kind in ORDERS and len(entry.number) > 3
    return [(entry.sponsor_id, entry.number[:-2], s) for s in stems(entry.places) if is_order]


def _cite_different_numbers(*pair: Group) -> bool:
    mine, theirs = ({entry.link for entry in group.entries if entry.link} for group in pair)
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def _parts_of_estimates(groups: Iterable[Group]) -> set[Group]:
    """Finds the station's orders that share an estimate and days with another."""
    return {
        group
        for same in _by_key(groups, _estimate)
        for group in same
        if group.has("rep_order")
        and any(g is not group and not days_apart(g.flight, group.flight) for g in same)
    }


def _estimate(entry: Entry) -> list[Hashable]:
    key = entry.estimate_num and entry.kind != "rep_order" and number_key(entry.estimate_num)
    return [(entry.sponsor_id, key, stem) for stem in stems(entry.places)] if key else []


def _rep_number(entry: Entry) -> list[Hashable]:
    number = entry.rep_number
    return [(entry.sponsor_id, number, stem) for stem in stems(entry.places)] if number else []


def _unlinked_pairs(groups: Iterable[Group]) -> Iterator[tuple[Group, Group]]:
    """Pairs rep orders that cite no contract with contracts for the same days that cite no rep."""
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
    is_order = entry.kind in ORDERS and entry.total
    return [(entry.sponsor_id, stem) for stem in stems(entry.places)] if is_order else []
