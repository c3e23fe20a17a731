"""Decides which documents describe one buy.

Documents that print one number are grouped first. Each group then joins an earlier one if one of
`TIES` holds. Entries arrive sorted by content, so every choice falls the same way
whatever the files are called and whenever they came.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from deepform_dagster.ledger.counting.entries import Entry, call_signs, names_a_station
from deepform_dagster.ledger.counting.groups import Group, same_buys
from deepform_dagster.ledger.counting.ties import TIES, Keys, Tie
from deepform_dagster.schema.counting import BuyNote

_RANKS = {"contract": 0, "invoice": 1, "rep_order": 2, "credit_memo": 3}
_MOST_SHARERS = 100  # what more buys than this have in common ties nothing


def group_buys(entries: Sequence[Entry]) -> list[Group]:
    finder, buys = _Finder(), []
    groups = _by_number(_with_copies(entry for entry in entries if entry.is_purchase))
    for group in sorted(groups, key=_stations_own_first):
        if found := finder.find(group):
            buy, tie = found
            _join(buy, group, tie)
        else:
            buys.append(buy := group)
        finder.add(buy, group.entries)
    others = _with_copies(e for e in entries if not e.is_purchase and e.status != "error")
    for other, found in [(other, finder.find(other)) for other in others]:
        if found:
            found[0].entries += other.entries
    return buys


def _with_copies(entries: Iterable[Entry]) -> Iterable[Group]:
    """Groups each document with its copies, however many stations or systems file them."""
    groups: dict[Hashable, Group] = {}
    for entry in entries:
        new = Group([entry], entry.places)
        first = groups.setdefault(entry.document, new)
        if first is new and entry.is_filed_by_group and entry.total and entry.sponsor_id:
            first = groups[entry.document] = groups.setdefault(_printed(entry), new)
        if first is not new:
            first.absorb(new)
    return dict.fromkeys(groups.values())


def _printed(entry: Entry) -> Hashable:
    """Gives what copies of a document share when each system prints or scans its own."""
    numbers = entry.number, entry.invoice_num, entry.estimate_num
    where = call_signs(entry.station) or ("" if entry.number else entry.station)
    return entry.kind, entry.sponsor_id, entry.total, entry.period, numbers, where


def _by_number(documents: Iterable[Group]) -> list[Group]:
    by_number: dict[str, list[Group]] = defaultdict(list)
    for document in documents:
        by_number[document.number].append(document)
    unnumbered = by_number.pop("", [])
    return [group for same in by_number.values() for group in _by_station(same)] + unnumbered


def _by_station(documents: list[Group]) -> list[Group]:
    """Splits the documents that print one number."""
    groups: list[Group] = []
    for new in sorted(documents, key=lambda document: not names_a_station(document.places)):
        matches = same_buys(new, groups)
        if not matches:
            groups.append(new)
            continue
        matches[0].absorb(new)
        for bridged in same_buys(matches[0], matches[1:]):  # as by a combined sale, KECI+KCFW
            matches[0].absorb(bridged)
            groups.remove(bridged)
    return groups


def _stations_own_first(group: Group) -> tuple[int, ...]:
    """Sorts the station's papers first. A rep's order has the longer number, or is cited."""
    return (
        not group.number,
        group.entries[0].is_net_only,
        min(_RANKS[entry.kind or ""] for entry in group.entries),
        group.is_withdrawn,
        group.is_scanned,
        len(group.number),
        not group.entries[0].link,
    )


def _join(buy: Group, stray: Group, tie: Tie) -> None:
    if tie.joins_other_issuer and stray.number and stray.has("contract"):
        buy.notes += (BuyNote.CONTRACT_IS_REP_ORDER,)
        stray.entries = [
            replace(entry, kind="rep_order") if entry.kind == "contract" else entry
            for entry in stray.entries
        ]
    buy.absorb(stray)
    buy.notes += (tie.note,) if tie.note else ()
    buy.doubts += (tie.doubt,) if tie.doubt else ()


class _Finder:
    def __init__(self) -> None:
        self._offers: dict[Keys, dict[Hashable, list[Group]]] = {tie.offers: {} for tie in TIES}

    def add(self, buy: Group, entries: Sequence[Entry]) -> None:
        for keys, index in self._offers.items():
            for key in keys(entries):
                index.setdefault(key, []).append(buy)

    def find(self, stray: Group) -> tuple[Group, Tie] | None:
        for tie in TIES:
            index = self._offers[tie.offers]
            sharers = (index.get(key, ()) for key in tie.seeks(stray.entries))
            if offered := [buy for same in sharers if len(same) <= _MOST_SHARERS for buy in same]:
                buys = [buy for buy in dict.fromkeys(offered) if tie.fits(stray, buy)]
                if matches := same_buys(stray, buys):
                    return matches[0], tie
        return None
