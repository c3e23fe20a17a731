"""Decides which documents describe one buy.

Numbers come first. A document that no number places then joins the buy that it repeats, if there
is one. Entries arrive sorted by content, so every tie falls the same way whatever the files are
called and whenever they came.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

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
    joins: tuple[str, ...] = field(default=())
    """How documents that do not share its number came to be in it."""

    def absorb(self, other: "Group", how: str = "") -> None:
        self.entries += other.entries
        self.places |= other.places
        self.joins += (*other.joins, how) if how else other.joins

    @property
    def sponsors(self) -> set[str]:
        return {entry.sponsor_id for entry in self.entries if entry.sponsor_id}


Keys = Callable[[Entry], Iterable[Hashable]]


def group_buys(entries: Sequence[Entry]) -> list[Group]:
    purchases = [entry for entry in entries if entry.is_purchase]
    from_stations = [entry for entry in purchases if entry.kind != "rep_order"]
    from_reps = [entry for entry in purchases if entry.kind == "rep_order"]
    buys = _by_number(entry for entry in from_stations if number_key(entry.contract_num))
    strays = [
        *_by_number(entry for entry in from_reps if number_key(entry.contract_num)),
        *_by_content(entry for entry in purchases if not number_key(entry.contract_num)),
    ]
    placer = _Placer(buys)
    for stray in strays:
        if not placer.place(stray):
            placer.add(stray)
            buys.append(stray)
    for entry in entries:
        if not entry.is_purchase and entry.status != "error":
            placer.place(_alone(entry))
    return buys


def _alone(entry: Entry) -> Group:
    return Group(number_key(entry.contract_num), [entry], entry.places)


def _by_content(entries: Iterable[Entry]) -> Iterator[Group]:
    """Copies of one file stay together even if nothing could be read from them."""
    groups: dict[Hashable, Group] = {}
    for entry in entries:
        key = (entry.sha256 or entry.file_id, entry.first_page)
        if key in groups:
            groups[key].absorb(_alone(entry))
        else:
            groups[key] = _alone(entry)
    # Those that can be cited come before those that may cite them.
    yield from sorted(groups.values(), key=lambda group: group.entries[0].kind == "credit_memo")


def _by_number(entries: Iterable[Entry]) -> list[Group]:
    by_number: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_number[number_key(entry.contract_num)].append(entry)
    return [group for same in by_number.values() for group in _by_station(same)]


def _by_station(entries: list[Entry]) -> list[Group]:
    """Splits the documents that print one number."""
    groups: list[Group] = []
    for entry in sorted(entries, key=lambda entry: not names_a_station(entry.places)):
        new = _alone(entry)
        matches = _same_station(new, groups)
        if not matches:
            groups.append(new)
            continue
        matches[0].absorb(new)
        for bridged in matches[1:]:  # as by a combined sale, KECI+KCFW
            matches[0].absorb(bridged)
            groups.remove(bridged)
    return groups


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
    return {entry.sha256 or entry.file_id for entry in group.entries}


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
    return [(entry.sha256 or entry.file_id, entry.gross_amount)] if entry.gross_amount else []


def _same_money(entry: Entry) -> list[Hashable]:
    if entry.is_purchase and entry.gross_amount and entry.sponsor_id and entry.flight:
        return [(entry.sponsor_id, entry.flight, entry.gross_amount)]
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
