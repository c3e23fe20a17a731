"""Decides which of a document's priced rows are its line items, by what they add up to.

Rows of one shape stand or fall together. Summaries, payments, spots that did not air and second
copies each have a shape of their own, so no row is ever picked out alone to reach a total.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from deepform_dagster.extraction.line_items.charges import Charge, at_usual_prices, repriced
from deepform_dagster.extraction.line_items.remarks import is_withdrawn

MOST_SHAPES = 8  # that are tried both in and out
MOST_EXCEPTIONS = 2  # shapes that are not treated as usual; with more, any total could be reached


class RowShape(NamedTuple):
    table: frozenset[str]  # the roles of its columns
    is_spot: bool  # one that is listed as aired, and not a line that is ordered
    is_on_air: bool  # it has a time, days or a length
    has_length: bool
    has_money: bool  # and not only bare numbers
    is_priced_in_full: bool  # it has dates, spots and a rate
    is_credit: bool
    is_withdrawn: bool
    is_copy: bool  # of a row on an earlier page


class Selection(NamedTuple):
    candidates: list[tuple[RowShape, Charge]]
    shapes: set[RowShape]

    @property
    def charges(self) -> list[Charge]:
        return [charge for shape, charge in self.candidates if shape in self.shapes]


def selections(ordered: list[Charge], aired: list[Charge]) -> dict[Decimal, Selection]:
    """Gives the ways to take the rows, by what they add up to, with the likeliest first."""
    shaped = [*_shaped(aired, is_spot=True), *_shaped(ordered, is_spot=False)]
    shapes, charges = [shape for shape, _ in shaped], aired + ordered
    counts = Counter(shapes)
    lines = {charge.entry.line for charge in ordered}
    is_invoice = 2 * sum(bool(charge.entry.air_times) for charge in aired) >= len(lines)
    found: dict[Decimal, Selection] = {}
    mended = [*at_usual_prices(aired), *map(repriced, ordered)]
    for priced in [charges] if mended == charges else [charges, mended]:
        candidates = list(zip(shapes, priced, strict=True))
        sums: dict[RowShape, Decimal] = defaultdict(Decimal)
        for shape, charge in candidates:
            sums[shape] += charge.amount
        for is_spot in (is_invoice, not is_invoice):
            for chosen in _choices(counts, is_spot):
                total = sum(map(sums.__getitem__, chosen), Decimal("0.00"))
                found.setdefault(total, Selection(candidates, chosen))
    return found


def _choices(counts: Counter[RowShape], is_spot: bool) -> Iterator[set[RowShape]]:
    """Gives the usual shapes of aired spots or ordered lines, then those with exceptions."""
    usual = [s for s in counts if s.is_spot == is_spot and not (s.is_withdrawn and is_spot)]
    # Rows with little but an amount sum up the schedule, if it is printed.
    usual = [s for s in usual if s.is_priced_in_full or (s.is_on_air and s.has_money)] or usual
    if not usual:
        return
    main = max(usual, key=lambda s: (not s.is_copy, counts[s], s.has_length, s.is_on_air))
    others = [shape for shape, _ in counts.most_common(MOST_SHAPES) if shape != main]
    for count in range(MOST_EXCEPTIONS + 1):
        for exceptions in combinations(others, count):
            yield set(usual).symmetric_difference(exceptions)


def _shaped(charges: list[Charge], *, is_spot: bool) -> Iterator[tuple[RowShape, Charge]]:
    are_timed = is_spot and any(charge.entry.air_times for charge in charges)
    first_pages: dict[object, int] = {}
    for charge in charges:
        entry, line = charge.entry, charge.entry.line
        page = entry.row.sheet.page
        # Where spots have times, one without did not air, unless OCR just missed its time.
        is_untimed = are_timed and not entry.air_times and not (page.is_ocr and entry.length)
        said = (
            *entry.dates,
            *entry.air_times,
            *entry.grid.values(),
            line.slot,
            entry.row.cells[0].text,
        )
        shape = RowShape(
            entry.roles,
            is_spot,
            entry.is_on_air or line.is_on_air,
            bool(entry.length or line.length),
            entry.row.has_money,
            bool(
                (entry.dates or any(entry.grid.values()))
                and charge.spots
                and charge.rate is not None
            ),
            charge.amount < 0,
            is_untimed or entry.length == 0 or (charge.amount >= 0 and is_withdrawn(entry)),
            first_pages.setdefault((*said, charge.amount), page.number) < page.number,
        )
        yield shape, charge
