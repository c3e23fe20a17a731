"""Replays a buy's documents in the order of their filing, to tell what changed on which day."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from deepform_dagster.ledger.counting.amounts import Airtime
from deepform_dagster.ledger.counting.bills import count_bills
from deepform_dagster.ledger.counting.buys import Buy
from deepform_dagster.ledger.counting.entries import Entry
from deepform_dagster.ledger.counting.orders import count_orders
from deepform_dagster.ledger.counting.schedules import Schedules
from deepform_dagster.ledger.counting.versions import Tally
from deepform_dagster.schema.kinds import BILLS, ORDERS


class Change(NamedTuple):
    changed_on: date | None
    change: str
    amount_before: Decimal | None
    amount_after: Decimal | None
    row: int
    """The document's."""


class _Event(NamedTuple):
    day: date | None
    is_withdrawal: bool
    entry: Entry


class _State(NamedTuple):
    ordered: Tally
    invoiced: Tally
    amount: Decimal | None


def changes_of(buy: Buy, schedules: Schedules) -> Iterator[Change]:
    """Yields an event for each document that made a difference. The last ends at `amount`."""
    purchases = [entry for entry in buy.entries if entry.is_purchase]
    events = _events(purchases)
    filed: dict[Entry, Entry] = {}
    before = None
    for event in events:
        entry = event.entry
        is_early = entry.is_withdrawn and not event.is_withdrawal
        filed[entry] = replace(entry, is_withdrawn=False) if is_early else entry
        if event is events[-1]:
            after = _State(buy.tallies["ordered"], buy.tallies["invoiced"], buy.row["amount"])
        else:
            known = [filed[each] for each in purchases if each in filed]
            after = _recount(known, entry, before, buy, schedules)
        if change := _name(event, before, after):
            yield Change(event.day, change, before and before.amount, after.amount, entry.row)
        before = after


def _events(purchases: list[Entry]) -> list[_Event]:
    events = [_Event(entry.filed_on, False, entry) for entry in purchases]
    withdrawals = [_Event(e.withdrawn_on, True, e) for e in purchases if e.is_withdrawn]
    if withdrawals:
        return sorted(events + withdrawals, key=_in_time)
    # A further copy changes nothing, and an order can have one in each of 100 cable systems.
    firsts: dict[Hashable, _Event] = {}
    for event in sorted(events, key=_in_time):
        e = event.entry
        version = e.kind, e.number, e.invoice_num, e.revision, e.revision_date, e.total, e.period
        firsts.setdefault((version, e.first_page), event)
    return list(firsts.values())


def _in_time(event: _Event) -> tuple[date | int, ...]:
    """Sorts events by day, and within a day as their documents were probably issued."""
    entry = event.entry
    return (
        event.day or date.min,
        event.is_withdrawal,
        entry.kind in BILLS,
        entry.is_credit,
        entry.is_net_only,  # or its gross twin would look like an increase
        entry.revision_date or date.min,
        entry.kind != "rep_order",
        entry.revision or 0,
    )


def _recount(
    known: list[Entry], new: Entry, before: _State | None, buy: Buy, schedules: Schedules
) -> _State:
    """Counts again only the total that the new document belongs to."""
    ordered, invoiced = (before.ordered, before.invoiced) if before else (Tally(), Tally())
    if new.kind in BILLS:
        invoiced = count_bills([entry for entry in known if entry.kind in BILLS])
    else:
        orders = [entry for entry in known if entry.kind in ORDERS]
        is_part = buy.is_part_of_rep_order
        ordered = count_orders(orders, invoiced=invoiced.total, is_part_of_rep_order=is_part)
    amount = Airtime(ordered, invoiced, schedules).amount if invoiced.amounts else ordered.total
    return _State(ordered, invoiced, amount)


def _name(event: _Event, before: _State | None, after: _State) -> str | None:
    entry = event.entry
    if event.is_withdrawal:
        still_counts = entry in after.ordered.amounts or entry in after.invoiced.amounts
        return "withdrawn" if still_counts or not before or before.amount != after.amount else None
    if after.ordered.total == 0 and not (before and before.ordered.total == 0):
        return "cancelled"
    if not before:
        return "new"
    if entry.kind in BILLS and not entry.is_credit:
        is_same = (before.invoiced.total, before.amount) == (after.invoiced.total, after.amount)
        return None if is_same else "invoiced"
    if before.amount == after.amount:
        return None
    return "reduced" if (after.amount or 0) < (before.amount or 0) else "increased"
