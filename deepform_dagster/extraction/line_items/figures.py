"""Which of a row's numbers are its spots, rate and amount: by caption, checked by arithmetic."""

from dataclasses import dataclass
from decimal import Decimal

from deepform_dagster.extraction.line_items.captions import COUNT_ROLES, MONEY_ROLES, NOT_PRICES
from deepform_dagster.extraction.line_items.cells import ScheduleCell
from deepform_dagster.reading.page import Page
from deepform_dagster.values import CENT, YEARS

MAX_SPOTS = 9999  # on one line; a larger number is a code
MAX_DOLLARS = 10**8
MAX_PRICES = 6  # tried against each other in one row


@dataclass(slots=True)
class Figures:
    spots: int | None = None
    per_week: int | None = None
    weeks: int | None = None
    rate: Decimal | None = None
    amount: Decimal | None = None
    is_rate_or_amount: bool = False  # `rate` is under a caption, such as Cost, that means either

    @property
    def multiplies(self) -> bool:
        spots, rate = self.spots, self.rate
        return spots is not None and rate is not None and spots * rate == self.amount

    def repeat(self, weeks: int) -> None:
        """Makes one week's figures those of so many weeks."""
        self.per_week, self.spots = self.spots, self.spots and self.spots * weeks
        self.amount = self.amount and self.amount * weeks


def exact_rate(amount: Decimal, spots: int) -> Decimal | None:
    return (amount / spots).quantize(CENT) if spots and not amount * 100 % spots else None


def exact_spots(amount: Decimal, rate: Decimal) -> int | None:
    spots, rest = divmod(amount, rate)
    return int(spots) if not rest and 0 <= spots <= MAX_SPOTS else None


def read_figures(cells: list[ScheduleCell], counted: int | None, page: Page) -> Figures:
    """Reads a row's figures. `counted` is the spots in its grid or days, if it has those."""
    prices: list[ScheduleCell] = []
    numbers: list[ScheduleCell] = []
    dropped = Decimal(0)
    for cell in cells:
        if cell.kind == "money":
            if cell.role == "dropped":
                dropped = abs(cell.value)
            elif cell.role not in NOT_PRICES and (cell.role in MONEY_ROLES or cell.value):
                prices.append(cell)
        elif cell.kind == "number" and cell.text != "00":  # the cents of a rate that wrapped
            is_small = bool(prices) and 0 < cell.value < prices[0].value
            if cell.role == "amount" and (cell.value == counted or is_small):  # Total, of spots
                cell.role = "spots"
            elif cell.text[-1] in "kK":  # 3/WK
                cell.role = "per_week"
            numbers.append(cell)
    taken = {cell.role for cell in prices}
    prices += [cell for cell in numbers if cell.role in MONEY_ROLES and cell.role not in taken]
    prices = [cell for cell in prices[-MAX_PRICES:] if abs(cell.value) < MAX_DOLLARS]
    numbers = [cell for cell in numbers if cell.value <= MAX_SPOTS]
    figures = _by_caption(prices, numbers)
    if len(prices) > 1 and not figures.multiplies:
        counts = [cell.value for cell in numbers if cell.role not in ("line", "length", "grid")]
        if page.is_ocr:
            _repair(figures, counted, {c.role: float(page.confidences[c.word]) for c in prices})
        if not figures.multiplies:
            _by_arithmetic(figures, prices, [figures.spots, counted, *reversed(counts)])
    if figures.spots in YEARS and not (figures.amount and figures.multiplies):
        figures.spots = None
    _take_out(figures, dropped)
    return figures


def _take_out(figures: Figures, dropped: Decimal) -> None:
    """Allows for dropped spots, and for a negative amount: spots taken out, or a rebate on each."""
    rate, amount = figures.rate, figures.amount
    if rate and amount and dropped:
        figures.spots, figures.amount = exact_spots(amount - dropped, rate), amount - dropped
    elif rate and amount and amount < 0 < rate:
        figures.spots = figures.spots or exact_spots(-amount, rate)
        figures.rate = exact_rate(amount, figures.spots or 0)


def _dollars(cell: ScheduleCell) -> Decimal:
    return Decimal(cell.value).quantize(CENT)


def _by_caption(prices: list[ScheduleCell], numbers: list[ScheduleCell]) -> Figures:
    # Where a revision prints the old value beside the new, the new one comes last.
    counts = {cell.role: cell.value for cell in numbers if cell.role in COUNT_ROLES}
    money = {cell.role: _dollars(cell) for cell in prices}
    figures = Figures(counts.get("spots"), counts.get("per_week"), counts.get("weeks"))
    figures.rate, figures.amount = money.get("rate"), money.get("amount")
    if figures.spots is None and figures.per_week is not None and figures.weeks is not None:
        figures.spots = figures.per_week * figures.weeks
    if figures.rate is None and figures.amount is None and len(prices) == 1:
        figures.rate, figures.is_rate_or_amount = _dollars(prices[0]), True
    elif figures.rate is None:
        figures.rate = money.get("price")
    elif figures.amount is None:
        figures.amount = money.get("price")
    return figures


def _by_arithmetic(figures: Figures, prices: list[ScheduleCell], counts: list[int | None]) -> None:
    """Takes two prices and a count that multiply out, whatever captions they stand under."""
    pairs = [(a, b) for a in prices for b in reversed(prices) if a is not b and a.value]
    for count in filter(None, counts):
        for each, whole in pairs:
            if each.value * count == whole.value and figures.amount in (None, whole.value):
                figures.spots, figures.is_rate_or_amount = count, False
                figures.rate, figures.amount = _dollars(each), _dollars(whole)
                return
    last = prices[-1]  # can be the amount, under a caption that is not known
    is_amount = figures.amount is None and last.role == "unknown" and last.word == last.phrase
    rate, amount = figures.rate, _dollars(last) if is_amount else figures.amount
    spots = exact_spots(amount, rate) if rate and amount is not None else None
    if figures.spots is None and spots is not None:
        figures.spots, figures.amount = spots, amount


def is_one_slip_from(printed: Decimal, meant: Decimal) -> bool:
    """Tells whether one digit was misread, lost or gained, as a dollar sign read as 5 is."""
    short, long = sorted((f"{printed:.2f}", f"{meant:.2f}"), key=len)
    if len(short) == len(long):
        return sum(a != b for a, b in zip(short, long, strict=True)) == 1
    return meant * 100 == printed or any(
        long[:i] + long[i + 1 :] == short for i in range(len(long))
    )


def _repair(figures: Figures, counted: int | None, confidences: dict[str, float]) -> None:
    """Mends the one misread figure of three from the other two."""
    rate, amount = figures.rate, figures.amount
    if not rate or not amount or amount < 0 or figures.spots == 0:
        return
    figures.spots = spots = (
        figures.spots or exact_spots(amount, rate) or counted or figures.per_week
    )
    if not spots or figures.multiplies:
        return
    implied_rate = exact_rate(amount, spots)
    can_mend_rate = implied_rate is not None and is_one_slip_from(rate, implied_rate)
    doubts_amount = confidences.get("amount", 1) < confidences.get("rate", 1) or not can_mend_rate
    is_count_confirmed = spots in (counted, figures.per_week)
    implied_spots = exact_spots(amount, rate)
    if implied_spots and implied_spots < 100 and not is_count_confirmed:
        figures.spots = implied_spots
    elif implied_spots and spots < implied_spots < 10 * spots:
        return  # no slip: the amount takes in further weeks, printed below
    elif is_one_slip_from(amount, rate * spots) and doubts_amount:
        figures.amount = rate * spots
    elif can_mend_rate:
        figures.rate = implied_rate
