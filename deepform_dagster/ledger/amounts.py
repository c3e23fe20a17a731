"""A buy's `amount`: what was invoiced for the days that invoices cover, and else ordered."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from deepform_dagster.ledger.entries import Entry, call_signs, span, station_code
from deepform_dagster.ledger.numbers import invoice_key
from deepform_dagster.ledger.schedules import (
    Days,
    Schedules,
    Slot,
    cents_of,
    days_of,
    lines_give_days,
    scaled,
    shares,
)
from deepform_dagster.ledger.versions import Tally

ALWAYS: Days = (-(10**6), 10**6)


class Airtime:
    """Places the documents that count for one buy on days and at stations."""

    def __init__(self, ordered: Tally, invoiced: Tally, schedules: Schedules) -> None:
        self._schedules = schedules
        self._documents = *ordered.reasons, *invoiced.reasons
        self.amounts = ordered.amounts | invoiced.amounts
        self.order = next(iter(ordered.amounts), None)
        self._bills = invoiced.amounts
        self._invoices = [bill for bill in self._bills if not bill.is_credit]
        self._split = next(
            (e for e, total in self.amounts.items() if e.has_stations and total), None
        )
        self.is_split = self._split is not None
        """Its dollars go to more than one station."""
        self.is_billed = self._is_billed()
        """Nothing of the order is left for invoices to cover."""
        self.unbilled = self._unbilled() if self._invoices and not self.is_billed else None
        """The part of the order that still counts, if that is neither all nor none of it."""

    @property
    def rest(self) -> Decimal:
        """The ordered dollars within `amount`."""
        if self.unbilled is not None:
            return Decimal(sum(slot.cents for slot in self.unbilled)) / 100
        return self.amounts[self.order] if self.order and not self.is_billed else Decimal(0)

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
        if not self._split:
            return [slot._replace(outlet=None) if slot.outlet else slot for slot in slots]
        outlets = self.outlets(dated)
        return [part for slot in slots for part in _at_stations(slot, outlets)]

    def outlets(self, entry: Entry) -> dict[int, int]:
        """The stations of a split buy that a document is for, with weights for shared dollars."""
        weights: Counter[int] = Counter()
        for line in self._schedules.lines(self._split or entry):
            weights[line.outlet or 0] += abs(line.cents)
        del weights[0]
        if entry.has_stations:
            return weights
        names = self._schedules.outlet_names
        in_lines = {names[line.outlet] for line in self._schedules.lines(entry) if line.outlet}
        printed = in_lines or set(station_code(entry.station).split("+"))
        named = {o: cents for o, cents in weights.items() if names[o] in printed} or {
            o: cents
            for o, cents in weights.items()
            if call_signs(names[o]) & call_signs(entry.station)
        }
        return named or weights

    def open_days(self, outlet: int | None) -> list[Days]:
        """The runs of days that no invoice covers at a station."""
        names = self._schedules.outlet_names
        covered = sorted(
            days
            for bill in self._invoices
            if (days := self._covered(bill))
            and (not outlet or any(names[o] == names[outlet] for o in self._billed_at(bill)))
        )
        runs, start = [], ALWAYS[0]
        for first, last in covered:
            runs.append((start, first - 1))
            start = max(start, last + 1)
        return [(first, last) for first, last in [*runs, (start, ALWAYS[1])] if first <= last]

    def _billed_at(self, bill: Entry) -> set[int]:
        return {slot.outlet for slot in self.slots(bill) if slot.outlet} or set(self.outlets(bill))

    def _is_billed(self) -> bool:
        if not (self.order and self.amounts[self.order]):
            return True
        if sum(self._bills[bill] for bill in self._invoices) == self.amounts[self.order]:
            return True
        return bool(self._invoices) and not self.is_split and not self.open_days(None)

    def _covered(self, invoice: Entry) -> Days | None:
        """Its billing period and the days of its spots. Its flight is often the whole order's."""
        lines = self._schedules.lines(invoice) if lines_give_days(invoice) else []
        known = [day for line in lines for day in (line.first, line.last) if day]
        if invoice.billing:
            known += days_of(invoice.billing)
        elif known:
            known += _monday(min(known)), _monday(max(known)) + 6
        elif invoice.flight:
            known += days_of(invoice.flight)
        else:
            return None
        first, last = min(known), max(known)
        if not (self.order and self.order.flight):
            return first, last
        # A line's week can stick out of the flight, though nothing airs there.
        start, end = days_of(self.order.flight)
        has_start, has_end = first <= start <= last, first <= end <= last
        return ALWAYS[0] if has_start else first, ALWAYS[1] if has_end else last

    def _unbilled(self) -> list[Slot]:
        assert self.order
        slots = self.slots(self.order)
        open_days = {outlet: self.open_days(outlet) for outlet in {slot.outlet for slot in slots}}
        rest = [part for slot in slots for part in _within(slot, open_days[slot.outlet])]
        # Where days are guessed, so is the rest, which must not take the buy past its order.
        if not (lines_give_days(self.order) and all(map(self._covered, self._invoices))):
            most = self.amounts[self.order] - sum(self._bills[bill] for bill in self._invoices)
            if sum(slot.cents for slot in rest) > max(cents_of(most), 0):
                return scaled(rest, max(cents_of(most), 0))
        return rest

    def _credited(self, credit: Entry) -> Entry:
        """A credit memo prints no dates. Its days are those of the invoice that it names."""
        number = invoice_key(credit.invoice_num)
        named = (bill for bill in self._invoices if invoice_key(bill.invoice_num) == number)
        return credit if credit.period else next(named, credit)


def _monday(day: int) -> int:
    return day - (day + 3) % 7  # 1970 began on a Thursday


def _within(slot: Slot, runs: Sequence[Days]) -> Iterator[Slot]:
    """The parts of a slot that fall in the runs of days."""
    if slot.first is None or slot.last is None:
        yield from [slot] if runs == [ALWAYS] else []
        return
    days = slot.last - slot.first + 1
    for start, end in runs:
        first, last = max(slot.first, start), min(slot.last, end)
        if first <= last:
            before, through = first - slot.first, last - slot.first + 1
            cents = slot.cents * through // days - slot.cents * before // days
            yield Slot(first, last, cents, slot.outlet, slot.is_estimate or last - first + 1 < days)


def _at_stations(slot: Slot, outlets: dict[int, int]) -> Iterator[Slot]:
    """Shares out a slot that names no station."""
    if slot.outlet:
        yield slot
        return
    for outlet, cents in zip(outlets, shares(slot.cents, list(outlets.values())), strict=True):
        yield Slot(slot.first, slot.last, cents, outlet, slot.is_estimate or len(outlets) > 1)
