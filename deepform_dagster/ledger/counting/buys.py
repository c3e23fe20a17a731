"""A buy: its documents, its totals and the row that describes it."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from deepform_dagster.ledger.counting.amounts import Airtime
from deepform_dagster.ledger.counting.bills import count_bills, doubts_about_bills
from deepform_dagster.ledger.counting.doubts import Suspects, doubts_about_document, lacks_shares
from deepform_dagster.ledger.counting.entries import (
    Entry,
    call_signs,
    names_a_station,
    span,
    station_code,
)
from deepform_dagster.ledger.counting.grouping import group_buys
from deepform_dagster.ledger.counting.ids import BuyIds
from deepform_dagster.ledger.counting.orders import count_orders, net_of
from deepform_dagster.ledger.counting.schedules import Schedules
from deepform_dagster.ledger.counting.versions import Tally
from deepform_dagster.schema.counting import BuyDoubt, BuyNote
from deepform_dagster.schema.kinds import BILLS, ORDERS
from deepform_dagster.schema.ledger import UNKNOWN_YEAR
from deepform_dagster.schema.table import Row

_ZERO = Decimal(0)


@dataclass(slots=True)
class Buy:
    row: Row
    """Columns of BUYS, and the documents that give it its place and URL, by their rows."""
    entries: list[Entry]
    tallies: dict[str, Tally]
    """Under `ordered` and `invoiced`."""
    airtime: Airtime
    in_doubt: list[Entry]
    """The documents that count and whose dollars need review."""
    is_part_of_rep_order: bool


def find_buys(entries: Sequence[Entry], schedules: Schedules, ids: BuyIds) -> Iterator[Buy]:
    groups = [
        group
        for group in group_buys(entries)
        if any(e.is_purchase and _is_for_airtime(e) for e in group.entries)
    ]
    suspects = Suspects(groups)
    unread = {_folder(entry) for entry in entries if entry.status == "error" and entry.buyer}
    for group in groups:
        purchases = [entry for entry in group.entries if entry.is_purchase]
        is_part = group in suspects.parts_of_rep_orders
        invoiced = count_bills([entry for entry in purchases if entry.kind in BILLS])
        orders = [entry for entry in purchases if entry.kind in ORDERS]
        ordered = count_orders(orders, invoiced=invoiced.total, is_part_of_rep_order=is_part)
        tallies = {"ordered": ordered, "invoiced": invoiced}
        airtime = Airtime(ordered, invoiced, schedules)
        doubts = {
            name: each.doubts + suspects.doubts(group, name) for name, each in tallies.items()
        }
        doubts["invoiced"] += doubts_about_bills(invoiced, ordered.total)
        for name, tally in tallies.items():
            if not airtime.split and any(map(lacks_shares, tally.amounts)):
                doubts[name].append(BuyDoubt.NOT_SPLIT)
        in_doubt = [e for name, each in tallies.items() for e in _in_doubt(each, doubts[name])]
        # What the documents that count say of the buy goes before what the others say.
        witnesses = list(dict.fromkeys([*airtime.amounts, *purchases]))
        row = _station(witnesses) | _parties(witnesses, group.number) | _days(ordered, purchases)
        row |= _totals(tallies, airtime, in_doubt)
        row |= _review([*doubts["ordered"], *doubts["invoiced"]], airtime.amounts)
        row |= _account(tallies, [*group.notes, *_notes(ordered, invoiced, purchases, unread)])
        name = f"{row['station']}|{group.number or group.entries[0].content}"
        row["buy_id"] = ids.of(name, witnesses)
        yield Buy(row, group.entries, tallies, airtime, in_doubt, is_part)


def _is_for_airtime(entry: Entry) -> bool:
    """Leaves out the likes of a plumber's bill: in doubt, and with no spots.

    Where lines are missing or may be misread, a station or a commission is sign enough.
    """
    if not entry.needs_review or entry.has_spots:
        return True
    has_call_sign = any(len(name) == 4 for name in call_signs(entry.station))  # not WWW
    has_station = has_call_sign or bool(entry.station and entry.licensee)
    has_commission = bool(entry.total and entry.net_amount == net_of(entry.total))
    if entry.has_lines and not entry.is_scanned:
        return has_station and (has_commission or bool(entry.agency))
    return has_station or has_commission


def _in_doubt(tally: Tally, doubts: Sequence[BuyDoubt]) -> list[Entry]:
    """Lists the documents whose dollars need review.

    A credit shares the doubt of its invoices, or the part would exceed the whole.
    """
    unchecked = [entry for entry in tally.amounts if doubts_about_document(entry)]
    is_all = doubts or (unchecked and min(tally.amounts.values()) < 0)
    return list(tally.amounts) if is_all else unchecked


def _folder(entry: Entry) -> Hashable:
    return entry.facility_id, entry.election_year, entry.buyer


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)


def _listed(texts: Iterable[str], separator: str = "; ") -> str | None:
    return separator.join(dict.fromkeys(texts)) or None


def _station(witnesses: Sequence[Entry]) -> Row:
    by_trust = sorted(witnesses, key=lambda entry: bool(entry.is_scanned))
    channels = list(dict.fromkeys(station_code(e.station) for e in by_trust if e.station))
    printed = max(channels, key=lambda code: names_a_station(frozenset([code])), default=None)
    # Stations that are sold together each file the buy. It goes to the one that it names.
    filer = min(
        by_trust,
        key=lambda entry: (
            not entry.facility_id,
            not entry.call_sign,
            station_code(entry.call_sign) not in channels,
            entry.facility_id or "",
            not entry.licensee,
            station_code(entry.station) != printed,
        ),
    )
    return {
        "station": station_code(filer.call_sign) or printed,
        "channel": _listed(sorted(channels), ", "),
        "place_row": filer.row,
        "url_row": witnesses[0].row,
    }


def _parties(witnesses: Sequence[Entry], number: str) -> Row:
    reps = [entry for entry in witnesses if entry.kind == "rep_order"]
    own = [entry for entry in witnesses if entry.kind != "rep_order"]
    rep_num = _first([*(e.contract_num for e in reps), *(e.linked_num for e in own)])
    numbers = [
        *(entry.contract_num for entry in own if entry.number == number),
        *(entry.linked_num for entry in reps),
    ]
    filed = (entry.election_year for entry in witnesses if entry.election_year != UNKNOWN_YEAR)
    return {
        "contract_num": _first(numbers) or rep_num,
        "rep_num": rep_num,
        "estimate_num": _first(entry.estimate_num for entry in witnesses),
        "product": _first(entry.product for entry in witnesses),
        "sponsor_id": _sponsor(witnesses),
        "agency": _first(entry.agency for entry in witnesses),
        "election_year": _first(filed) or _first(e.dated_year for e in witnesses) or UNKNOWN_YEAR,
    }


def _sponsor(witnesses: Sequence[Entry]) -> str | None:
    """Takes the vote of its distinct files, so that one misread name does not move the money."""
    votes = dict.fromkeys((e.content, e.sponsor_id) for e in witnesses if e.sponsor_id)
    sponsors = [sponsor for _, sponsor in votes]
    return max(dict.fromkeys(sponsors), key=sponsors.count, default=None)


def _days(ordered: Tally, purchases: Sequence[Entry]) -> Row:
    flight = span(entry.flight for entry in ordered.amounts) or span(e.flight for e in purchases)
    filed = [entry.filed_on for entry in purchases if entry.filed_on]
    return {
        "flight_from": flight and flight[0],
        "flight_to": flight and flight[1],
        "first_filed": min(filed, default=None),
        "last_filed": max(filed, default=None),
    }


def _totals(tallies: dict[str, Tally], airtime: Airtime, in_doubt: Sequence[Entry]) -> Row:
    ordered, invoiced = tallies.values()
    credits = [amount for amount in invoiced.amounts.values() if amount < 0]
    row: Row = {
        "amount": airtime.amount,
        "amount_basis": airtime.basis,
        "credited_amount": sum(credits) if credits else None,
        "is_cancelled": ordered.total == 0,
    }
    for measure, tally in tallies.items():
        row[f"{measure}_amount"] = tally.total
        doubted = (tally.amounts.get(entry, _ZERO) for entry in in_doubt)
        row[f"{measure}_needs_review_amount"] = sum(doubted, _ZERO)
    rest = airtime.rest if airtime.order in in_doubt else 0
    return row | {"needs_review_amount": row["invoiced_needs_review_amount"] + rest}


def _review(doubts: Sequence[BuyDoubt], counted: Iterable[Entry]) -> Row:
    cited = [(doubt, "") for doubt in doubts]
    cited += [(doubt, e.citation) for e in counted for doubt in doubts_about_document(e)]
    return {
        "is_revision_order_unknown": BuyDoubt.UNKNOWN_ORDER in doubts,
        "needs_review": bool(cited),
        "doubts": _listed(doubt.name.lower() for doubt, _ in cited),
        "review_reason": _listed(doubt.value.format(document=name) for doubt, name in cited),
    }


def _notes(
    ordered: Tally, invoiced: Tally, purchases: Sequence[Entry], unread: set[Hashable]
) -> Iterator[BuyNote]:
    yield from ordered.notes + invoiced.notes
    if ordered.amounts and (invoiced.total or 0) > max(ordered.total or 0, 0):
        yield BuyNote.OVER_INVOICED
    if not ordered.amounts and (flight := span(bill.flight for bill in invoiced.amounts)):
        billed = span(bill.period for bill in invoiced.amounts)
        yield from [BuyNote.PARTLY_INVOICED] if billed != flight else []
    if unread and any(_folder(entry) in unread for entry in purchases):
        yield BuyNote.FAILED_FILE
    if len({entry.facility_id for entry in purchases} - {None}) > 1:
        yield BuyNote.SEVERAL_FILERS


def _account(tallies: dict[str, Tally], notes: Iterable[BuyNote]) -> Row:
    """Says which documents count, and why the others do not."""
    both = tallies.values()
    return {
        "note": _listed(note.value for note in notes),
        "counted_documents": _listed(entry.citation for tally in both for entry in tally.amounts),
        "superseded_documents": _listed(
            f"{entry.citation} ({tally.why(entry)})"
            for tally in both
            for entry in tally.reasons
            if entry not in tally.amounts
        ),
    }
