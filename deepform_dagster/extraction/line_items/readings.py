"""The few ways in which a document's table can be meant, each as a list of charges."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.extraction.line_items.figures import exact_rate, exact_spots, is_one_slip_from
from deepform_dagster.extraction.line_items.lines import ScheduleLine
from deepform_dagster.extraction.line_items.remarks import (
    is_cancelled,
    is_makegood,
    is_withdrawn,
    missed_days,
)


@dataclass(slots=True)
class Charge:
    """Spots that cost money, before they are spread over weeks."""

    entry: ScheduleEntry
    spots: int | None
    rate: Decimal | None
    amount: Decimal
    missed: tuple[date, ...] = ()  # days on which its line lost a spot


def total(charges: list[Charge]) -> Decimal:
    return sum((charge.amount for charge in charges), Decimal("0.00"))


def readings(lines: list[ScheduleLine], spots: list[ScheduleEntry]) -> list[list[Charge]]:
    """Most likely first. Each applies one rule to the whole table, never to chosen rows."""
    aired = _aired(_with_dollar_signs([_one_spot(spot) for spot in spots]))
    live = [line for line in lines if not is_cancelled(line.entry)]
    if lines and not live and not spots:
        return [[]]  # a cancelled order, which adds up to nothing
    ordered = [charge for line in live for charge in _line_charges(line)]
    is_invoice = len(spots) * 2 >= len(lines)
    found = [aired, ordered] if is_invoice else [ordered, aired]
    found += [
        aired + [charge for charge in ordered if charge.entry.figures.amount is not None],
        _of_main_table(found[0]),
        [charge for charge in ordered if not is_withdrawn(charge.entry)],
        [_as_amount(charge) for charge in ordered],
        _at_their_lines_rates(aired),
        [_one_spot(spot) for spot in spots if spot.air_time],
    ]
    return [reading for reading in found if reading]


def _of_main_table(charges: list[Charge]) -> list[Charge]:
    """Without the rows of any smaller table, such as a summary that repeats the lines."""
    tables: dict[frozenset[str], list[Charge]] = {}
    for charge in charges:
        header = charge.entry.header
        tables.setdefault(frozenset(header.roles if header else ()), []).append(charge)
    return max(tables.values(), key=len, default=[])


def _one_spot(entry: ScheduleEntry) -> Charge:
    figures = entry.figures
    price = figures.amount if figures.amount is not None else figures.rate or Decimal("0.00")
    return Charge(entry, 1, price, price)


def _with_dollar_signs(spots: list[Charge]) -> list[Charge]:
    """OCR can read `$200.00` as `4200.00`, which shows where other spots cost `$200.00`."""
    if not any(spot.entry.row.sheet.page.is_ocr for spot in spots):
        return spots
    signed = {spot.amount for spot in spots if "$" in spot.entry.row.text}
    for spot in spots:
        if spot.amount >= 10 and "$" not in spot.entry.row.text:
            meant = Decimal(str(spot.amount)[1:])
            if meant in signed and spot.amount not in signed:
                spot.rate = spot.amount = meant
    return spots


def _at_their_lines_rates(spots: list[Charge]) -> list[Charge]:
    """On a scan, a price one slip from what most spots of its line cost is that price."""
    if not any(spot.entry.row.sheet.page.is_ocr for spot in spots):
        return []
    lines = [spot.entry.parent or _leading_number(spot.entry) or spot.entry for spot in spots]
    prices: dict[object, Counter[Decimal]] = defaultdict(Counter)
    for line, spot in zip(lines, spots, strict=True):
        prices[line][spot.amount] += 1
    mended = []
    for line, spot in zip(lines, spots, strict=True):
        [(usual, count)] = prices[line].most_common(1)
        is_misread = 2 * count > prices[line].total() and is_one_slip_from(spot.amount, usual)
        mended.append(replace(spot, rate=usual, amount=usual) if is_misread else spot)
    return mended


def _leading_number(entry: ScheduleEntry) -> str | None:
    text = entry.row.cells[0].text
    return text if text.replace(".", "").isdigit() else None


def _aired(listed: list[Charge]) -> list[Charge]:
    """Where spots have times, one without did not air, unless OCR just missed its time."""
    is_timed = any(charge.entry.air_time for charge in listed)
    return [
        charge
        for charge in listed
        if charge.entry.length != 0
        and (
            charge.entry.air_time
            or not is_timed
            or (charge.entry.row.sheet.page.is_ocr and charge.entry.length)
        )
        and (charge.amount < 0 or not is_withdrawn(charge.entry))
    ]


def _own_charge(entry: ScheduleEntry) -> Charge | None:
    """What the row's own figures come to."""
    figures = entry.figures
    spots, rate, amount = figures.spots, figures.rate, figures.amount
    if spots is None and entry.grid:
        spots = sum(entry.grid.values())
    has_totals = entry.parent is None and entry.header and "amount" in entry.header.roles
    if spots is None and amount is None and has_totals:
        return None  # all of its spots were taken out, which leaves the totals blank
    if spots is None:
        is_counted = entry.days is not None and entry.days.is_counted
        weekly = figures.per_week or (sum(entry.days.marks) if entry.days and is_counted else None)
        spots = weekly and weekly * (entry.span.days // 7 + 1 if entry.dates else 1)
    if rate is None and entry.parent:
        rate = entry.parent.figures.rate
    if amount is None:
        return None if spots is None or rate is None else Charge(entry, spots, rate, spots * rate)
    if rate is None and spots:
        rate = exact_rate(amount, spots)
    return Charge(entry, spots, rate, amount)


def _week_charges(line: ScheduleLine) -> list[Charge]:
    """A line's weeks, less the spots taken out, and with those moved, repriced or made good."""
    charges = [charge for week in line.weeks if (charge := _own_charge(week))]
    added = []
    for change in line.changes:
        price = change.figures.rate or Decimal("0.00")
        if price >= 0 and not is_withdrawn(change):
            added.append(Charge(change, 1, price, price))
        if not is_makegood(change) and (week := _week_of(change, charges)):
            week.spots = (week.spots or 0) - 1
            week.amount -= week.rate or 0
            week.missed = tuple(day for other in line.changes for day in missed_days(other))
    return charges + added


def _week_of(change: ScheduleEntry, weeks: list[Charge]) -> Charge | None:
    day = change.dates[0] if change.dates else None
    return next(
        (w for w in weeks if day and w.spots and w.entry.dates[0] <= day <= w.entry.dates[-1]), None
    )


def _line_charges(line: ScheduleLine) -> list[Charge]:
    """Its weeks if they agree with its amount, else the line as it is printed."""
    own = _own_charge(line.entry)
    parts = _week_charges(line)
    if own is None:
        return parts
    first_week = (own.rate or 0) * (own.spots or 0)
    if 0 < first_week == own.amount - total(parts) < own.amount:  # printed on the line itself
        return [replace(own, amount=own.amount - total(parts)), *parts]
    is_earlier = parts and line.entry.dates and line.entry.dates[-1] < parts[0].entry.dates[0]
    if is_earlier and line.entry.figures.amount is None and line.weeks:
        return [own, *parts]
    if parts and line.entry.figures.amount in (None, total(parts)):
        return parts
    if own.spots is None and parts and (rate := parts[0].rate):
        own.spots, own.rate = exact_spots(own.amount, rate), rate
    return [own]


def _as_amount(charge: Charge) -> Charge:
    """Takes a lone price to be for all of the line's spots."""
    if not (charge.entry.figures.is_rate_or_amount and charge.spots and charge.rate):
        return charge
    return Charge(charge.entry, charge.spots, exact_rate(charge.rate, charge.spots), charge.rate)
