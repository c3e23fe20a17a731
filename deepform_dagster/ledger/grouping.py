"""Decides which documents describe one buy.

Numbers come first. A document that no number places then joins the buy that it repeats, if there
is one. Entries arrive sorted by content, so every tie falls the same way whatever the files are
called and whenever they came.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import LCSseq

from deepform_dagster.ledger.entries import BILLS, Entry, names_a_station, number_key, span
from deepform_dagster.values import comparable

_SHORTEST_SURE_NUMBER = 4
_NUMBER_REUSE_DAYS = 400


@dataclass(slots=True, eq=False)
class Group:
    number: str
    entries: list[Entry]
    places: frozenset[str]
    joins: tuple[str, ...] = ()
    """How documents that do not share its number came to be in it."""

    def absorb(self, other: "Group", how: str = "") -> None:
        self.entries += other.entries
        self.places |= other.places
        self.joins += (*other.joins, how) if how else other.joins

    @property
    def kind(self) -> str | None:
        """Of the document that it began with: `rep_order` only if the station filed nothing."""
        return self.entries[0].kind

    @property
    def sponsors(self) -> set[str]:
        return {entry.sponsor_id for entry in self.entries if entry.sponsor_id}


Keys = Callable[[Entry], Iterable[Hashable]]


def group_buys(entries: Sequence[Entry]) -> list[Group]:
    documents = _with_copies(entry for entry in entries if entry.is_purchase)
    buys = _by_number(each for each in documents if each.number and each.kind != "rep_order")
    buys = _without_mistaken_rep_orders(buys)
    strays = [
        *_by_number(each for each in documents if each.number and each.kind == "rep_order"),
        # A credit comes after the invoice that it may name.
        *sorted((e for e in documents if not e.number), key=lambda e: e.kind == "credit_memo"),
    ]
    placer = _Placer(buys)
    for stray in strays:
        if not placer.place(stray):
            placer.add(stray)
            buys.append(stray)
    for other in _with_copies(e for e in entries if not e.is_purchase and e.status != "error"):
        placer.place(other)
    return buys


def _with_copies(entries: Iterable[Entry]) -> list[Group]:
    """One document is one buy, however many stations file it and however little it prints."""
    groups: dict[Hashable, Group] = {}
    for entry in entries:
        new = Group(number_key(entry.contract_num), [entry], entry.places)
        if (first := groups.setdefault(entry.document, new)) is not new:
            first.absorb(new)
    return list(groups.values())


def _by_number(documents: Iterable[Group]) -> list[Group]:
    by_number: dict[str, list[Group]] = defaultdict(list)
    for document in documents:
        by_number[document.number].append(document)
    return [group for same in by_number.values() for group in _by_station(same)]


def _by_station(documents: list[Group]) -> list[Group]:
    """Splits the documents that print one number."""
    groups: list[Group] = []
    for new in sorted(documents, key=lambda document: not names_a_station(document.places)):
        matches = _same_station(new, groups)
        if not matches:
            groups.append(new)
            continue
        matches[0].absorb(new)
        for bridged in matches[1:]:  # as by a combined sale, KECI+KCFW
            matches[0].absorb(bridged)
            groups.remove(bridged)
    return groups


def _without_mistaken_rep_orders(buys: list[Group]) -> list[Group]:
    """A rep's order that was read as a contract still cites, or is cited by, the real one."""
    by_number: dict[Hashable, list[Group]] = defaultdict(list)
    for buy in buys:
        by_number[buy.number].append(buy)
    gone: set[Group] = set()
    for buy in buys:
        numbers = {key for entry in buy.entries for key in _linked_number(entry)} - {buy.number}
        cited = [other for key in sorted(map(str, numbers)) for other in by_number.get(key, ())]
        for other in _same_station(buy, cited):
            if gone.isdisjoint((buy, other)):
                station, rep = sorted((buy, other), key=lambda group: len(group.number))
                station.absorb(rep, "joined contracts that cite one another's number")
                gone.add(rep)
    return [buy for buy in buys if buy not in gone]


def _same_station(new: Group, groups: Sequence[Group]) -> list[Group]:
    """Of groups that share a number with `new`, those that are the same buy."""
    sharing = [group for group in groups if not group.places.isdisjoint(new.places)]
    if sharing:
        is_sure = not new.number or len(new.number) >= _SHORTEST_SURE_NUMBER
        return [
            group
            for group in sharing
            if _is_same_season(new, group) and (is_sure or not _sponsors_differ(new, group))
        ]
    # One buy can be printed under a call sign and under a channel code, or under neither.
    is_station = names_a_station(new.places)
    possible = [
        group
        for group in groups
        if not (is_station and names_a_station(group.places))
        and (new.sponsors & group.sponsors or _share_a_file(new, group))
        and _is_same_season(new, group)
    ]
    return [max(possible, key=lambda group: _likeness(new, group))] if possible else []


def _sponsors_differ(one: Group, other: Group) -> bool:
    return bool(one.sponsors and other.sponsors) and one.sponsors.isdisjoint(other.sponsors)


def _share_a_file(one: Group, other: Group) -> bool:
    return not _files(one).isdisjoint(_files(other))


def _files(group: Group) -> set[str]:
    return {entry.content for entry in group.entries}


def _is_same_season(one: Group, other: Group) -> bool:
    """Stations use a number again, years later, for another sponsor."""
    if not _sponsors_differ(one, other):
        return True
    first, second = (span([entry.flight for entry in group.entries]) for group in (one, other))
    if not (first and second):
        return True
    return (max(first[0], second[0]) - min(first[1], second[1])).days < _NUMBER_REUSE_DAYS


def _likeness(one: Group, other: Group) -> int:
    return max((LCSseq.similarity(a, b) for a in one.places for b in other.places), default=0)


def _own_number(entry: Entry) -> list[Hashable]:
    return [key] if (key := number_key(entry.contract_num)) else []


def _linked_number(entry: Entry) -> list[Hashable]:
    return [key] if (key := number_key(entry.linked_num)) else []


def _invoice_number(entry: Entry) -> list[Hashable]:
    return [key] if entry.kind in BILLS and (key := comparable(entry.invoice_num)) else []


def _billed_order(entry: Entry) -> list[Hashable]:
    """507337-1 is the first invoice of order 507337."""
    base = (entry.invoice_num or "").rpartition("-")[0]
    return [key] if entry.kind in BILLS and (key := number_key(base)) else []


def _file_and_amount(entry: Entry) -> list[Hashable]:
    return [(entry.content, entry.gross_amount)] if entry.gross_amount else []


def _same_money(entry: Entry) -> list[Hashable]:
    if entry.is_purchase and entry.gross_amount and entry.sponsor_id and entry.flight:
        return [(entry.sponsor_id, entry.flight, entry.gross_amount, at) for at in entry.places]
    return []


@dataclass(frozen=True)
class _Clue:
    """A stray belongs to a buy that offers a key which it seeks."""

    seeks: Keys
    offers: Keys
    is_guess: bool = False
    note: str = ""


_CLUES = (
    _Clue(_linked_number, _own_number),
    _Clue(_own_number, _linked_number),
    _Clue(_own_number, _own_number),
    _Clue(_linked_number, _linked_number),
    _Clue(_invoice_number, _invoice_number),
    _Clue(_billed_order, _own_number),
    _Clue(_file_and_amount, _file_and_amount, True, "joined a document by its file and amount"),
    _Clue(_same_money, _same_money, True, "joined a document by its sponsor, dates and amount"),
)


class _Placer:
    """Finds the buy for a rep order, or for a document that prints no order number."""

    def __init__(self, buys: Iterable[Group]) -> None:
        self._offers: dict[Keys, dict[Hashable, list[Group]]] = {clue.offers: {} for clue in _CLUES}
        for buy in buys:
            self.add(buy)

    def add(self, buy: Group, entries: Sequence[Entry] = ()) -> None:
        for keys, index in self._offers.items():
            for key in {key for entry in entries or buy.entries for key in keys(entry)}:
                index.setdefault(key, []).append(buy)

    def place(self, stray: Group) -> bool:
        for clue in _CLUES:
            index = self._offers[clue.offers]
            offered = dict.fromkeys(
                buy
                for entry in stray.entries
                for key in clue.seeks(entry)
                for buy in index.get(key, ())
            )
            buys = [buy for buy in offered if not (clue.is_guess and _contradicts(stray, buy))]
            if matches := _same_station(stray, buys):
                matches[0].absorb(stray, clue.note)
                self.add(matches[0], stray.entries)
                return True
        return False


def _contradicts(stray: Group, buy: Group) -> bool:
    """Two rep orders with numbers of their own are two buys, however alike they are."""
    return bool(stray.number) and any(
        entry.kind == "rep_order" and number_key(entry.contract_num) for entry in buy.entries
    )
