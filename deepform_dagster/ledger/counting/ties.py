"""The signs that tie documents to a buy whose order number they do not print, surest first."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil, floor

from deepform_dagster.ledger.counting.entries import Entry, stems
from deepform_dagster.ledger.counting.groups import Group, sponsors_differ
from deepform_dagster.ledger.counting.numbers import (
    are_neighbors,
    billed_order,
    invoice_key,
    is_misreading,
    may_be_one_issuers,
    number_key,
    reissue_mark,
)
from deepform_dagster.ledger.counting.orders import is_net_version_of, net_of
from deepform_dagster.schema.counting import BuyDoubt, BuyNote
from deepform_dagster.schema.kinds import BILLS, ORDERS

# Dictionaries hold the keys, because the order of a set would differ from run to run.
Keys = Callable[[Sequence[Entry]], Iterable[Hashable]]


@dataclass(frozen=True)
class Tie:
    """One sign: a stray group `seeks` a key that a buy `offers`, and `fits` that buy."""

    seeks: Keys
    offers: Keys
    fits: Callable[[Group, Group], bool]
    joins_other_issuer: bool = False
    """A contract that it joins, with a number of its own, is really the rep's order."""
    note: BuyNote | None = None
    doubt: BuyDoubt | None = None


def _numbers(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return {e.number: 1 for e in entries if e.number}


def _links(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return {e.link: 1 for e in entries if e.link}


def _invoice_numbers(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return {key: 1 for e in entries if e.invoice_num and (key := invoice_key(e.invoice_num))}


def _billed_orders(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return {key: 1 for e in entries if e.invoice_num and (key := billed_order(e.invoice_num))}


def _files(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return {e.content: 1 for e in entries if e.is_bundled}


def _amounts(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return {
        (e.sponsor_id, e.total, stem): 1
        for e in entries
        if e.is_purchase and e.sponsor_id and e.total and not e.is_credit
        for stem in stems(e.places)
    }


def _agency_amounts(entries: Sequence[Entry]) -> Iterable[Hashable]:
    """Gives whole dollars, since each system rounds a commission in its own way."""
    return {
        (e.sponsor_id, dollars(e.total), stem): 1
        for e in entries
        if e.may_be_agencys and e.sponsor_id and e.total
        for dollars in (floor, ceil)
        for stem in stems(e.places)
    }


def _net_amounts(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return {
        (e.sponsor_id, round(e.net_amount or net_of(e.total)), stem): 1
        for e in entries
        if e.is_purchase and e.sponsor_id and e.total and e.kind != "rep_order"
        for stem in stems(e.places)
    }


def _estimates(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return {
        (e.sponsor_id, key, stem): 1
        for e in entries
        if e.estimate_num and e.is_purchase and e.sponsor_id and (key := number_key(e.estimate_num))
        for stem in stems(e.places)
    }


def _flights(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return {
        (e.sponsor_id, e.flight, stem): 1
        for e in entries
        if e.is_purchase and e.sponsor_id and e.flight
        for stem in stems(e.places)
    }


def _scanned_flights(entries: Sequence[Entry]) -> Iterable[Hashable]:
    return _flights([entry for entry in entries if entry.is_scanned and entry.number])


def _is_cited(stray: Group, buy: Group) -> bool:
    """Accepts a citation, unless it is by a contract for other days, copied from last week's."""
    return not (stray.has("contract") and stray.number) or _flights_agree(stray, buy)


def _is_not_a_part(stray: Group, buy: Group) -> bool:
    """Refuses a second station's number, as orders that cite one rep's order are its parts."""
    return not stray.number or all(entry.kind == "rep_order" for entry in stray.entries)


def _is_no_order(stray: Group, buy: Group) -> bool:
    return not (any(map(stray.has, ORDERS)) or sponsors_differ(stray, buy))


def _bills_the_same(stray: Group, buy: Group) -> bool:
    """Accepts only a copy, a credit or a reissue, as one invoice number can bill two orders."""
    return not stray.number or (
        _is_no_order(stray, buy)
        and any(
            a.is_credit
            or _amounts_agree(a, b)
            or reissue_mark(a.invoice_num) != reissue_mark(b.invoice_num)
            for a, b in _pairs(stray, buy, BILLS)
        )
    )


def may_be_one_buy(stray: Group, buy: Group) -> bool:
    """Tells whether their days agree and no numbers of one issuer differ."""
    is_another = any(
        mine and theirs and mine != theirs and may_be_one_issuers(mine, theirs)
        for a, b in product(stray.entries, buy.entries)
        for mine, theirs in ((a.station_number, b.station_number), (a.rep_number, b.rep_number))
    )
    is_another = is_another or any(
        a.kind == b.kind and a.estimate_num and b.estimate_num and a.estimate_num != b.estimate_num
        for a, b in _pairs(stray, buy, ORDERS)
    )
    return (not is_another or stray.is_withdrawn) and _flights_agree(stray, buy)


def _is_net_twin(stray: Group, buy: Group) -> bool:
    pairs = product(stray.entries, buy.entries)
    return any(_amounts_agree(a, b) for a, b in pairs) and may_be_one_buy(stray, buy)


def _is_agency_order(stray: Group, buy: Group) -> bool:
    """Accepts only an agency's order, as one estimate can have many of the station's."""
    has_same_money = any(_amounts_agree(a, b) for a, b in product(stray.entries, buy.entries))
    return all(entry.may_be_agencys for entry in stray.entries) and (
        may_be_one_buy(stray, buy) or (has_same_money and _flights_agree(stray, buy))
    )


def _repeats_in_file(stray: Group, buy: Group) -> bool:
    return may_be_one_buy(stray, buy) and any(
        a.content == b.content and (_amounts_agree(a, b) or not a.is_purchase)
        for a, b in product(stray.entries, buy.entries)
    )


def _is_version_in_file(stray: Group, buy: Group) -> bool:
    """Finds the agency's order for another amount, or the last page of a contract."""
    return (
        may_be_one_buy(stray, buy)
        and not sponsors_differ(stray, buy)
        and any(a.kind != b.kind or b.total is None for a, b in _pairs(stray, buy, ORDERS))
    )


def _is_misread(stray: Group, buy: Group) -> bool:
    pairs = list(_pairs(stray, buy, ORDERS + BILLS))
    return any(
        a.is_scanned and (is_misreading(a.number, number) or _revises_neighbor(a, b))
        for a, b in pairs
        for number in (b.number, b.link)
    ) and not any(a.kind == b.kind and a.link and b.link and a.link != b.link for a, b in pairs)


def _revises_neighbor(scan: Entry, other: Entry) -> bool:
    """Tells whether a scan is a revision of the order whose number is next to its own.

    Orders that were entered together are both originals, or cite different numbers.
    """
    is_tied = any(
        mine and mine == theirs
        for mine, theirs in ((scan.link, other.link), (scan.estimate_num, other.estimate_num))
    )
    is_revision = (scan.revision or 0) > (other.revision or 0)
    return is_tied and is_revision and are_neighbors(scan.number, other.number)


def _flights_agree(stray: Group, buy: Group) -> bool:
    """Tells whether they share most of the shorter one's days. A rep's is often wider."""
    mine, theirs = stray.flight, buy.flight
    if not (mine and theirs):
        return True
    shared = min(mine[1], theirs[1]) - max(mine[0], theirs[0])
    return 2 * shared >= min(mine[1] - mine[0], theirs[1] - theirs[0])


def _pairs(stray: Group, buy: Group, kinds: Sequence[str]) -> Iterable[tuple[Entry, ...]]:
    return product(*([e for e in group.entries if e.kind in kinds] for group in (stray, buy)))


def _amounts_agree(one: Entry, other: Entry) -> bool:
    is_net = one.may_be_agencys and is_net_version_of(one, other)
    return bool(one.total) and (one.total == other.total or is_net)


TIES = (
    Tie(_links, _numbers, _is_cited, joins_other_issuer=True),
    Tie(_numbers, _links, _is_cited, joins_other_issuer=True),
    Tie(_numbers, _numbers, _is_cited),
    Tie(_links, _links, _is_not_a_part),
    Tie(_invoice_numbers, _invoice_numbers, _bills_the_same),
    Tie(_billed_orders, _numbers, _is_no_order),
    Tie(_scanned_flights, _flights, _is_misread, doubt=BuyDoubt.MISREAD_NUMBER),
    Tie(_files, _files, _repeats_in_file, joins_other_issuer=True, note=BuyNote.JOINED_BY_FILE),
    Tie(_amounts, _amounts, may_be_one_buy, joins_other_issuer=True, note=BuyNote.JOINED_BY_AMOUNT),
    Tie(_agency_amounts, _net_amounts, _is_net_twin, note=BuyNote.JOINED_BY_AMOUNT),
    Tie(_estimates, _estimates, _is_agency_order, note=BuyNote.JOINED_BY_ESTIMATE),
    Tie(_files, _files, _is_version_in_file, doubt=BuyDoubt.ONLY_FILE_TIES),
)
