"""A buy's `amount`: what was invoiced for the days that invoices cover, and else ordered."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from deepform_dagster.ledger.counting.entries import Entry, span
from deepform_dagster.ledger.counting.numbers import invoice_key
from deepform_dagster.ledger.counting.schedules import (
    Days,
    Schedules,
    Slot,
    cents_of,
    day_numbers,
    lines_give_days,
    scaled,
    shares,
)
from deepform_dagster.ledger.counting.versions import Tally

ALWAYS = day_numbers((date.min, date.max))


class Airtime:
    """Places the documents that count for one buy on days and at stations."""

    def __init__(self, ordered: Tally, invoiced: Tally, schedules: Schedules) -> None:
        self.amounts = ordered.amounts | invoiced.amounts
        self.order = order = next(iter(ordered.amounts), None)
        self._schedules = schedules
        self._documents = *ordered.reasons, *invoiced.reasons
        self._bills = invoiced.amounts
        self._covers = {bill: self._covered(bill) for bill in self._bills if not bill.is_credit}
        self._billed = sum((self._bills[invoice] for invoice in self._covers), Decimal(0))
        # The first document whose lines name several stations.
        self.split = next(
            (e for e, total in self.amounts.items() if e.has_stations and total), None
        )
        # What invoices leave of the order. None stands for all of it.
        self.unbilled: list[Slot] | None = None
        if order and self._covers:
            is_covered = not (self.split or self.open_days(None))
            is_settled = is_covered or self.amounts[order] in (0, self._billed)
            self.unbilled = [] if is_settled else self._unbilled(order)

    @property
    def rest(self) -> Decimal:
        """The ordered dollars within `amount`."""
        if self.unbilled is not None:
            return Decimal(sum(slot.cents for slot in self.unbilled)) / 100
        return self.amounts[self.order] if self.order else Decimal(0)

    @property
    def amount(self) -> Decimal | None:
        return sum(self._bills.values(), self.rest) if self.amounts else None

    @property
    def basis(self) -> str | None:
        if self._bills:
            return "mixed" if self.rest else "invoiced"
        return "ordered" if self.order else None

    def slots(self, entry: Entry) -> list[Slot]:
        dated = self._credited(entry) if entry.is_credit and not entry.lines_add_up else entry
        period = dated.period or span(other.flight for other in self._documents)
        slots = self._schedules.slots(dated, self.amounts[entry], period)
        return self._at_stations(slots, dated)

    def open_days(self, outlet: int | None) -> list[Days]:
        """Lists the runs of days that no invoice covers at a station."""
        covered = [
            days
            for invoice, days in self._covers.items()
            if days and (not outlet or self._bills_station(invoice, outlet))
        ]
        runs, start = [], ALWAYS[0]
        for first, last in sorted(covered):
            runs.append((start, first - 1))
            start = max(start, last + 1)
        return [(first, last) for first, last in [*runs, (start, ALWAYS[1])] if first <= last]

    def _bills_station(self, invoice: Entry, outlet: int) -> bool:
        names = self._schedules.outlet_names
        return any(names[slot.outlet or 0] == names[outlet] for slot in self.slots(invoice))

    def _at_stations(self, slots: list[Slot], entry: Entry) -> list[Slot]:
        """Shares out the slots of a split buy that name no station."""
        if not self.split:
            return [slot._replace(outlet=None) if slot.outlet else slot for slot in slots]
        weights = self._schedules.outlet_weights(entry, self.split)
        shared = [
            Slot(slot.first, slot.last, cents, outlet, slot.is_estimate or len(weights) > 1)
            for slot in slots
            if not slot.outlet
            for outlet, cents in zip(weights, shares(slot.cents, [*weights.values()]), strict=True)
        ]
        return [slot for slot in slots if slot.outlet] + shared

    def _covered(self, invoice: Entry) -> Days | None:
        """Gives its billing period and its spots' days. Its flight is often the whole order's."""
        lines = self._schedules.lines(invoice) if lines_give_days(invoice) else []
        known = [day for line in lines for day in (line.first, line.last) if day]
        if invoice.billing:
            known += day_numbers(invoice.billing)
        elif known:
            known += _monday(min(known)), _monday(max(known)) + 6
        elif invoice.flight:
            known += day_numbers(invoice.flight)
        else:
            return None
        first, last = min(known), max(known)
        if not (self.order and self.order.flight):
            return first, last
        # A line's week can stick out of the flight, though nothing airs there.
        start, end = day_numbers(self.order.flight)
        has_start, has_end = first <= start <= last, first <= end <= last
        return ALWAYS[0] if has_start else first, ALWAYS[1] if has_end else last

    def _unbilled(self, order: Entry) -> list[Slot]:
        most = max(cents_of(self.amounts[order] - self._billed), 0)
        if not (order.period or lines_give_days(order)):
            return self._at_stations([Slot(None, None, most, None, True)], order)
        slots = self.slots(order)
        open_days = {outlet: self.open_days(outlet) for outlet in {slot.outlet for slot in slots}}
        rest = [part for slot in slots for part in _within(slot, open_days[slot.outlet])]
        # Where days are guessed, so is the rest, which must not take the buy past its order.
        is_guess = any(slot.is_estimate for slot in slots) or None in self._covers.values()
        return scaled(rest, most) if is_guess and sum(slot.cents for slot in rest) > most else rest

    def _credited(self, credit: Entry) -> Entry:
        """Finds the invoice whose days a credit memo takes, as it prints none of its own."""
        number = invoice_key(credit.invoice_num)
        named = (bill for bill in self._covers if invoice_key(bill.invoice_num) == number)
        return credit if credit.period else next(named, credit)


def _monday(day: int) -> int:
    return day - (day + 3) % 7  # 1970 began on a Thursday


def _within(slot: Slot, runs: Sequence[Days]) -> Iterator[Slot]:
    """Yields the parts of a slot that fall in the runs of days."""
    if slot.first is None or slot.last is None:
        yield from [slot] if runs else []
        return
    days = slot.last - slot.first + 1
    for start, end in runs:
        first, last = max(slot.first, start), min(slot.last, end)
        if first <= last:
            before, through = first - slot.first, last - slot.first + 1
            cents = slot.cents * through // days - slot.cents * before // days
            yield Slot(first, last, cents, slot.outlet, slot.is_estimate or last - first + 1 < days)
