"""A buy: its documents, its two totals and the row that describes it."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from deepform_dagster.ledger.counting import UNKNOWN_ORDER, Tally, count_bills, count_orders
from deepform_dagster.ledger.doubts import Doubts
from deepform_dagster.ledger.entries import Entry, names_a_station, number_key, span, station_code
from deepform_dagster.ledger.grouping import Group, group_buys
from deepform_dagster.schema.ledger import UNKNOWN_YEAR
from deepform_dagster.schema.table import Row


@dataclass(slots=True)
class Buy:
    row: Row
    entries: list[Entry]
    tallies: dict[str, Tally]
    """Under `ordered` and `invoiced`."""

    def needs_review(self, measure: str, entry: Entry) -> bool:
        return bool(entry.needs_review or self.tallies[measure].doubts)


def find_buys(entries: Sequence[Entry]) -> Iterator[Buy]:
    groups = group_buys(entries)
    doubts = Doubts(groups)
    unread = {_folder(entry) for entry in entries if entry.status == "error" and entry.buyer}
    ids: Counter[str] = Counter()
    for group in groups:
        purchases = [entry for entry in group.entries if entry.is_purchase]
        is_part = group in doubts.parts_of_rep_orders
        ordered = count_orders(purchases, is_part_of_rep_order=is_part)
        tallies = {"ordered": ordered, "invoiced": count_bills(purchases)}
        counted = [entry for tally in tallies.values() for entry in tally.amounts]
        # What the documents that count say of the buy goes before what the others say.
        witnesses = list(dict.fromkeys(counted + purchases))
        for measure, tally in tallies.items():
            tally.doubts += doubts.about(group, measure)
        notes = list(group.joins)
        if any(_folder(entry) in unread for entry in purchases):
            notes.append("a file in the same FCC folder could not be read")
        buy = Buy(_identity(witnesses, group.number), group.entries, tallies)
        buy.row |= _totals(buy) | _account(buy, notes) | {"buy_id": _new_id(group, buy.row, ids)}
        yield buy


def _folder(entry: Entry) -> Hashable:
    return entry.facility_id, entry.election_year, entry.buyer


def _new_id(group: Group, row: Row, ids: Counter[str]) -> str:
    """From the station and number, so that it lasts for as long as they do."""
    first = group.entries[0]
    name = f"{row['station']}|{group.number or first.content}"
    ids[name] += 1
    return "B" + hashlib.sha256(f"{name}|{ids[name]}".encode()).hexdigest()[:14]


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)


def _listed(texts: Iterable[str], separator: str = "; ") -> str | None:
    return separator.join(dict.fromkeys(texts)) or None


def _identity(witnesses: Sequence[Entry], number: str) -> Row:
    channels = list(dict.fromkeys(station_code(e.station) for e in witnesses if e.station))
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
    by_issuer = sorted(
        witnesses, key=lambda e: (e.kind == "rep_order", number_key(e.contract_num) != number)
    )
    reps = (entry for entry in witnesses if entry.kind == "rep_order")
    rep_num = _first(entry.rep_num for entry in (*reps, *by_issuer))
    years = (entry.election_year for entry in witnesses if entry.election_year != UNKNOWN_YEAR)
    return {
        "station": station_code(filer.call_sign) or printed,
        "facility_id": filer.facility_id,
        "market": filer.market,
        "channel": _listed(sorted(channels), ", "),
        "contract_num": _first(entry.station_num for entry in by_issuer) or rep_num,
        "rep_num": rep_num,
        "sponsor_id": _sponsor(witnesses),
        "agency": _first(entry.agency for entry in witnesses),
        "election_year": _first(years) or UNKNOWN_YEAR,
    }


def _sponsor(witnesses: Sequence[Entry]) -> str | None:
    """By the vote of its distinct files, so that one misread name does not move the money."""
    votes = dict.fromkeys((e.content, e.sponsor_id) for e in witnesses if e.sponsor_id)
    sponsors = [sponsor for _, sponsor in votes]
    return max(dict.fromkeys(sponsors), key=sponsors.count, default=None)


def _totals(buy: Buy) -> Row:
    ordered, invoiced = buy.tallies["ordered"], buy.tallies["invoiced"]
    flight = span([entry.flight for entry in ordered.amounts]) or span(
        [entry.flight for entry in buy.entries if entry.is_purchase]
    )
    credits = [amount for amount in invoiced.amounts.values() if amount < 0]
    return {
        "ordered_amount": ordered.total,
        "invoiced_amount": invoiced.total,
        "credited_amount": sum(credits) if credits else None,
        "flight_from": flight and flight[0],
        "flight_to": flight and flight[1],
        "is_cancelled": ordered.total == 0,
        **{
            f"{measure}_needs_review_amount": sum(
                (amount for e, amount in tally.amounts.items() if buy.needs_review(measure, e)),
                Decimal(0),
            )
            for measure, tally in buy.tallies.items()
        },
    }


def _account(buy: Buy, notes: list[str]) -> Row:
    """Which documents count, and every reason to look twice."""
    tallies = buy.tallies.values()
    counted = [entry for tally in tallies for entry in tally.amounts]
    doubts = [doubt for tally in tallies for doubt in tally.doubts]
    doubts += [f"{entry.citation} needs review" for entry in counted if entry.needs_review]
    ordered, invoiced = (tally.total for tally in tallies)
    if ordered is not None and invoiced is not None and invoiced > ordered:
        notes.append("more was invoiced than ordered, so a later revision may not be on file")
    return {
        "is_revision_order_unknown": UNKNOWN_ORDER in doubts,
        "needs_review": bool(doubts),
        "review_reason": _listed(doubts),
        "note": _listed(notes + [note for tally in tallies for note in tally.notes]),
        "counted_documents": _listed(entry.citation for entry in counted),
        "superseded_documents": _listed(
            f"{entry.citation} ({reason})"
            for tally in tallies
            for entry, reason in tally.reasons.items()
            if entry not in tally.amounts
        ),
    }
