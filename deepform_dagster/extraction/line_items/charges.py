"""What each ordered line and aired spot costs."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from deepform_dagster.extraction.line_items.entries import ScheduleEntry
from deepform_dagster.extraction.line_items.figures import exact_rate, exact_spots, is_one_slip_from
from deepform_dagster.extraction.line_items.lines import ScheduleLine
from deepform_dagster.extraction.line_items.remarks import is_makegood, is_withdrawn, missed_days

NEARBY_SPOTS = 30


@dataclass(slots=True)
class Charge:
    """Spots that cost money, before they are spread over weeks."""

    entry: ScheduleEntry
    spots: int | None
    rate: Decimal | None
    amount: Decimal
    missed: tuple[date, ...] = ()  # days on which its line lost a spot


def spot_charge(entry: ScheduleEntry) -> Charge:
    """Prices an aired spot, or each of a row's times. Without a price it has its line's rate."""
    figures = entry.figures
    prices = (figures.amount, figures.rate, entry.line.figures.rate)
    price = next((price for price in prices if price is not None), None)
    spots = 1 if figures.amount is not None else len(entry.air_times) or 1
    return Charge(entry, spots, price, spots * (price or Decimal("0.00")))


def line_charges(line: ScheduleLine) -> list[Charge]:
    """Prices a line by its weeks if they agree with its amount, else as it is printed."""
    own, parts = _own_charge(line.entry), _week_charges(line)
    if own:
        own.missed = tuple(line.preempted)
    if own is None or not parts:
        return [own] if own else parts
    printed, total = line.entry.figures.amount, sum(part.amount for part in parts)
    uncounted = [week for week in line.weeks if printed != total and not _own_charge(week)]
    rate = uncounted[0].figures.rate if len(uncounted) == 1 else None
    if printed and rate and (lost := exact_spots(printed - total, rate)):  # by OCR
        return [*parts, Charge(uncounted[0], lost, rate, lost * rate)]
    first_week = (own.rate or 0) * (own.spots or 0)
    is_earlier = line.weeks and line.entry.dates and line.entry.dates[-1] < line.weeks[0].dates[0]
    if 0 < first_week == own.amount - total or (is_earlier and printed is None):
        return [replace(own, amount=Decimal(first_week)), *parts]  # its first week is on its row
    return parts if printed in (None, total) else [own]


def repriced(charge: Charge) -> Charge:
    """Takes a lone price to be for all of a line's spots, and a minus on a scan to be a speck."""
    entry, spots, rate = charge.entry, charge.spots, charge.rate
    if entry.figures.is_rate_or_amount and spots and rate:
        return Charge(entry, spots, exact_rate(rate, spots), rate)
    if rate and rate < 0 and entry.row.sheet.page.is_ocr:
        return Charge(entry, spots, -rate, -charge.amount)
    return charge


def at_usual_prices(spots: list[Charge]) -> list[Charge]:
    """Mends each scanned price that is unread, or one slip from what other spots cost."""
    if not any(spot.entry.row.sheet.page.is_ocr for spot in spots):
        return spots
    lines = [spot.entry.parent or spot.entry.row.cells[0].text for spot in spots]
    prices: dict[object, Counter[Decimal]] = defaultdict(Counter)
    for line, spot in zip(lines, spots, strict=True):
        prices[line][spot.amount] += spot.rate is not None
    signed = {spot.amount for spot in spots if "$" in spot.entry.row.text}
    mended = []
    for place, (line, spot) in enumerate(zip(lines, spots, strict=True)):
        [(usual, count)] = prices[line].most_common(1)
        if spot.rate is None:
            usual = _price_of_alike(spots, place)
        elif 2 * count <= prices[line].total() or not is_one_slip_from(spot.amount, usual):
            usual = Decimal(str(spot.amount)[1:])  # as if its dollar sign were read as a digit
            if spot.amount in signed or usual not in signed:
                usual = spot.amount
        mended.append(spot if usual == spot.amount else Charge(spot.entry, 1, usual, usual))
    return mended


def _price_of_alike(spots: list[Charge], place: int) -> Decimal:
    """Gives the price of the spot that has most of this one's cells, and of those the nearest."""
    unread, first = spots[place], max(place - NEARBY_SPOTS + 1, 0)
    texts = {cell.text for cell in unread.entry.row.cells if cell.role not in ("date", "days")}
    others = (
        (sum(cell.text in texts for cell in spot.entry.row.cells), -abs(index - place), spot.amount)
        for index, spot in enumerate(spots[first : place + NEARBY_SPOTS], first)
        if spot.rate is not None
    )
    return max(others, default=(0, 0, unread.amount))[2]


def _own_charge(entry: ScheduleEntry) -> Charge | None:
    """Prices a row by its own figures."""
    figures = entry.figures
    spots, rate, amount = figures.spots, figures.rate, figures.amount
    if spots is None and entry.grid:
        spots = sum(filter(None, entry.grid.values()))
    has_totals = entry.parent is None and "amount" in entry.roles
    if spots is None and amount is None and has_totals:
        return None  # all of its spots were taken out, which leaves the totals blank
    if spots is None:
        is_counted = entry.days is not None and entry.days.is_counted
        weekly = figures.per_week or (sum(entry.days.marks) if entry.days and is_counted else None)
        spots = weekly and weekly * (entry.span.days // 7 + 1 if entry.dates else 1)
    if spots is None and figures.is_rate_or_amount:  # a count whose caption is not known
        cells = entry.row.cells[1:]
        counts = [c.value for c in cells if c.kind == "number" and c.role in ("", "unknown")]
        spots = counts[0] if len(counts) == 1 and counts[0] < 100 else None
    if rate is None:
        rate = entry.line.figures.rate
    if amount is None:
        return None if spots is None or rate is None else Charge(entry, spots, rate, spots * rate)
    if rate is None and spots:
        rate = exact_rate(amount, spots)
    return Charge(entry, spots, rate, amount)


def _week_charges(line: ScheduleLine) -> list[Charge]:
    """Prices a line's weeks, less spots taken out, and with those moved or made good."""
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
