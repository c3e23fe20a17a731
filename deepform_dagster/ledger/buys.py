"""A buy: its documents, its two totals and the row that describes it."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from deepform_dagster.ledger.bills import count_bills, doubts_about_bills
from deepform_dagster.ledger.doubts import Doubts
from deepform_dagster.ledger.entries import Entry, names_a_station, span, station_code
from deepform_dagster.ledger.grouping import group_buys
from deepform_dagster.ledger.groups import Group
from deepform_dagster.ledger.orders import count_orders
from deepform_dagster.ledger.versions import UNKNOWN_ORDER, Tally
from deepform_dagster.schema.kinds import BILLS, ORDERS
from deepform_dagster.schema.ledger import UNKNOWN_YEAR
from deepform_dagster.schema.table import Row
from deepform_dagster.values import election_year


@dataclass(slots=True)
class Buy:
    row: Row
    entries: list[Entry]
    tallies: dict[str, Tally]
    """Under `ordered` and `invoiced`."""


def find_buys(entries: Sequence[Entry]) -> Iterator[Buy]:
    groups = group_buys(entries)
    doubts = Doubts(groups)
    unread = {_folder(entry) for entry in entries if entry.status == "error" and entry.buyer}
    ids: Counter[str] = Counter()
    for group in groups:
        purchases = [entry for entry in group.entries if entry.is_purchase]
        invoiced = count_bills([entry for entry in purchases if entry.kind in BILLS])
        ordered = count_orders(
            [entry for entry in purchases if entry.kind in ORDERS],
            invoiced=invoiced.total,
            is_part_of_rep_order=group in doubts.parts_of_rep_orders,
        )
        invoiced.doubts += doubts_about_bills(invoiced, ordered.total)
        tallies = {"ordered": ordered, "invoiced": invoiced}
        for measure, tally in tallies.items():
            tally.doubts += doubts.about(group, measure)
        notes = list(group.notes)
        if unread and any(_folder(entry) in unread for entry in purchases):
            notes.append("a file in the same FCC folder could not be read")
        # What the documents that count say of the buy goes before what the others say.
        witnesses = list(dict.fromkeys([*ordered.amounts, *invoiced.amounts, *purchases]))
        row = _station(witnesses) | _parties(witnesses, group.number)
        row |= _totals(tallies, purchases) | _account(tallies, notes)
        yield Buy(row | {"buy_id": _new_id(group, row, ids)}, group.entries, tallies)


def _folder(entry: Entry) -> Hashable:
    return entry.facility_id, entry.election_year, entry.buyer


def _new_id(group: Group, row: Row, ids: Counter[str]) -> str:
    """From the station and number, so that it lasts for as long as they do."""
    name = f"{row['station']}|{group.number or group.entries[0].content}"
    ids[name] += 1
    return "B" + hashlib.sha256(f"{name}|{ids[name]}".encode()).hexdigest()[:14]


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
        witnesses,
        key=lambda entry: (
            not entry.facility_id,
            not entry.call_sign,
            station_code(entry.call_sign) not in channels,
            entry.facility_id or "",
        ),
    )
    return {
        "station": station_code(filer.call_sign) or printed,
        "facility_id": filer.facility_id,
        "market": filer.market,
        "channel": _listed(sorted(channels), ", "),
    }


def _parties(witnesses: Sequence[Entry], number: str) -> Row:
    reps = [entry for entry in witnesses if entry.kind == "rep_order"]
    own = [entry for entry in witnesses if entry.kind != "rep_order"]
    rep_num = _first([*(e.contract_num for e in reps), *(e.linked_num for e in own)])
    numbers = [
        *(entry.contract_num for entry in own if entry.number == number),
        *(entry.linked_num for entry in reps),
    ]
    return {
        "contract_num": _first(numbers) or rep_num,
        "rep_num": rep_num,
        "sponsor_id": _sponsor(witnesses),
        "agency": _first(entry.agency for entry in witnesses),
        "election_year": _year(witnesses),
    }


def _sponsor(witnesses: Sequence[Entry]) -> str | None:
    """By the vote of its distinct files, so that one misread name does not move the money."""
    votes = dict.fromkeys((e.content, e.sponsor_id) for e in witnesses if e.sponsor_id)
    sponsors = [sponsor for _, sponsor in votes]
    return max(dict.fromkeys(sponsors), key=sponsors.count, default=None)


def _year(witnesses: Sequence[Entry]) -> str:
    filed = (entry.election_year for entry in witnesses if entry.election_year != UNKNOWN_YEAR)
    dated = (str(election_year(e.revision_date.year)) for e in witnesses if e.revision_date)
    return _first(filed) or _first(dated) or UNKNOWN_YEAR


def _totals(tallies: dict[str, Tally], purchases: Sequence[Entry]) -> Row:
    ordered, invoiced = tallies.values()
    flight = span(entry.flight for entry in ordered.amounts) or span(e.flight for e in purchases)
    credits = [amount for amount in invoiced.amounts.values() if amount < 0]
    row: Row = {
        "credited_amount": sum(credits) if credits else None,
        "flight_from": flight and flight[0],
        "flight_to": flight and flight[1],
        "is_cancelled": ordered.total == 0,
    }
    for measure, tally in tallies.items():
        row[f"{measure}_amount"] = tally.total
        in_doubt = (tally.amounts[entry] for entry in tally.in_doubt)
        row[f"{measure}_needs_review_amount"] = sum(in_doubt, Decimal(0))
    return row


def _account(tallies: dict[str, Tally], notes: list[str]) -> Row:
    """Which documents count, and every reason to look twice."""
    both = ordered, invoiced = tallies.values()
    counted = [*ordered.amounts, *invoiced.amounts]
    doubts = ordered.doubts + invoiced.doubts
    doubts += [f"{entry.citation} needs review" for entry in counted if entry.needs_review]
    if ordered.amounts and (invoiced.total or 0) > max(ordered.total or 0, 0):
        notes.append("more was invoiced than ordered, so a later revision may not be on file")
    return {
        "is_revision_order_unknown": UNKNOWN_ORDER in doubts,
        "needs_review": bool(doubts),
        "review_reason": _listed(doubts),
        "note": _listed(notes + ordered.notes + invoiced.notes),
        "counted_documents": _listed(entry.citation for entry in counted),
        "superseded_documents": _listed(
            f"{entry.citation} ({reason})"
            for tally in both
            for entry, reason in tally.reasons.items()
            if entry not in tally.amounts
        ),
    }
