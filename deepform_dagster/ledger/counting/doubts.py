"""Reasons to suspect that documents were grouped into buys wrongly. The buys still count."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, product

from rapidfuzz.distance import Levenshtein

from deepform_dagster.ledger.counting.entries import Entry, call_signs, days_apart, stems
from deepform_dagster.ledger.counting.groups import Group, print_other_stations
from deepform_dagster.ledger.counting.numbers import number_key
from deepform_dagster.ledger.counting.ties import may_be_one_buy
from deepform_dagster.schema.counting import BuyDoubt
from deepform_dagster.schema.kinds import BILLS, ORDERS


class Suspects:
    """Compares all buys once, to find those that may repeat another."""

    def __init__(self, groups: Sequence[Group]) -> None:
        either = {
            BuyDoubt.SAME_NUMBER: _sharing(groups, _own_number),
            BuyDoubt.SAME_NUMBER_ELSEWHERE: _sharing(groups, _number_in_group),
            BuyDoubt.SIMILAR_NUMBER: _similar_numbers(groups),
            BuyDoubt.UNLINKED_REP_ORDER: {g for pair in _unlinked_pairs(groups) for g in pair},
        }
        self._suspects = {
            measure: {BuyDoubt.SAME_MONEY: _sharing(groups, partial(_same_money, kinds))} | either
            for measure, kinds in (("ordered", ORDERS), ("invoiced", BILLS))
        }
        self.parts_of_rep_orders = _sharing(groups, _rep_number) | _parts_of_estimates(groups)
        """The buys that share one rep's order, whose total is then none of theirs."""

    def doubts(self, group: Group, measure: str) -> list[BuyDoubt]:
        sponsors = {entry.sponsor_id for entry in group.entries if entry.is_purchase} - {None}
        checks = (
            (BuyDoubt.NO_NUMBER, not group.number),
            (BuyDoubt.NO_STATION, not group.places),
            (BuyDoubt.NO_SPONSOR, not sponsors),
            (BuyDoubt.SEVERAL_SPONSORS, len(sponsors) > 1),
            (BuyDoubt.SEVERAL_STATIONS, _mixes_stations(group)),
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


def lacks_shares(entry: Entry) -> bool:
    """Tells whether a document names several stations, whose shares matter.

    TV stations that are sold as one have one price, but a radio group's each have their own.
    """
    is_joint = bool(entry.total) and len(call_signs(entry.station)) > 1
    return is_joint and (entry.is_radio or not entry.lines_add_up)


def _mixes_stations(group: Group) -> bool:
    """Finds documents that print different stations, and may each be for their own."""
    printed = {(e.station, e.kind, e.total): e for e in group.entries if e.station and e.total}
    return len({station for station, *_ in printed}) > 1 and any(
        (a.content, a.kind) == (b.content, b.kind)
        or (a.total != b.total and print_other_stations(Group([a], a.places), Group([b], b.places)))
        for a, b in combinations(printed.values(), 2)
        if a.station != b.station and a.is_purchase and b.is_purchase
    )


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
        money = entry.sponsor_id, entry.total, entry.service in ("AM", "FM")
        yield money, entry.period, entry.station
        if entry.number:
            yield money, entry.number


def _own_number(entry: Entry) -> list[Hashable]:
    where = entry.facility_id or call_signs(entry.station) or entry.station
    return [(entry.number, where, entry.election_year)] if len(entry.number) > 3 else []


def _number_in_group(entry: Entry) -> list[Hashable]:
    """Gives a cable or radio order's number, which may stand in another filer's buy.

    One system may file an order, and another only its revision.
    """
    if not (entry.is_filed_by_group and entry.number and entry.kind in ORDERS):
        return []
    return [(entry.sponsor_id, entry.number, entry.election_year, call_signs(entry.station))]


def _similar_numbers(groups: Sequence[Group]) -> set[Group]:
    """Finds scans that may be a version of a buy for the same days, with a misread number."""
    scans = {group for group in groups if group.is_scanned and group.number}
    sponsors = {sponsor for group in scans for sponsor in group.sponsors}
    return {
        group
        for same in _by_key((g for g in groups if g.sponsors & sponsors), _sponsor_and_place)
        for scan, other in product(scans.intersection(same), same)
        if scan is not other
        and _may_be_misread(scan, other)
        and not days_apart(scan.flight, other.flight)
        and not _cite_different_numbers(scan, other)
        for group in (scan, other)
    }


def _may_be_misread(scan: Group, other: Group) -> bool:
    """Allows one wrong digit, or two on a revision whose earlier versions are not on file."""
    edits = Levenshtein.distance(scan.number, other.number, score_cutoff=2)
    if edits != 2:
        return edits == 1 and len(scan.number) > 3
    return (
        len(scan.number) > 5
        and scan.flight == other.flight
        and all(e.revision for e in scan.entries)
    )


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


def _unlinked_pairs(groups: Sequence[Group]) -> Iterator[tuple[Group, Group]]:
    """Pairs rep orders that cite no contract with the station's papers for the same days."""
    strays = {group for group in groups if group.has("rep_order") and _is_unlinked_rep_order(group)}
    sponsors = {sponsor for group in strays for sponsor in group.sponsors}
    for same in _by_key((g for g in groups if g.sponsors & sponsors), _sponsor_and_place):
        reps = [group for group in same if group in strays]
        for rep, own in product(reps, (group for group in same if not group.has("rep_order"))):
            cites_no_rep = not any(entry.rep_number for entry in own.entries)
            if not days_apart(rep.flight, own.flight) and (
                cites_no_rep or _has_joint_rep_order(rep) or may_be_one_buy(rep, own)
            ):
                yield rep, own


def _is_unlinked_rep_order(group: Group) -> bool:
    is_linked = any(entry.station_number for entry in group.entries)
    return not group.has("contract") and (not is_linked or _has_joint_rep_order(group))


def _has_joint_rep_order(group: Group) -> bool:
    """Tells whether an agency's order in the group covers several stations.

    One station's invoice can join it, while another's stays a buy of its own.
    """
    return any(entry.kind == "rep_order" and entry.has_stations for entry in group.entries)


def _sponsor_and_place(entry: Entry) -> list[Hashable]:
    return [] if entry.total is None else [(entry.sponsor_id, stem) for stem in stems(entry.places)]
