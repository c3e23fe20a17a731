"""What a generated document says, apart from how it looks."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from itertools import groupby
from random import Random
from typing import Any

from deepform_dagster.samples.words import any_of, digits, letters, organization
from deepform_dagster.schema.kinds import KINDS
from deepform_dagster.values import CENT, monday_of


@dataclass(frozen=True)
class SampleLine:
    program: str
    rate: Decimal
    air_dates: tuple[date, ...]  # one for each spot
    hour: int = 18
    length_seconds: int = 30

    @property
    def amount(self) -> Decimal:
        return (self.rate * len(self.air_dates)).quantize(CENT)

    def by_week(self) -> list["SampleLine"]:
        weeks = groupby(sorted(self.air_dates), monday_of)
        return [replace(self, air_dates=tuple(days)) for _, days in weeks]


@dataclass(frozen=True)
class SampleDocument:
    """One piece of paper about one buy. Change what matters with `dataclasses.replace`."""

    form: str  # a kind, or one of the other kind's: makegood, payment, letter, unrelated
    seed: int  # for what is incidental: addresses, staff, estimate numbers
    station: str | None  # None for a cable system, which has no call sign
    order_num: str  # the station's
    rep_num: str | None
    advertiser: str
    agency: str | None
    flight_from: date
    flight_to: date
    lines: tuple[SampleLine, ...]
    entered: date
    issued: date  # the day of this revision, invoice or credit
    commission: Decimal = Decimal("0.15")
    revision: int = 0
    invoice_num: str | None = None
    billing: tuple[date, date] | None = None
    credit: Decimal = Decimal(0)  # what a credit memo gives back
    struck_lines: tuple[SampleLine, ...] = ()  # cancelled, but still printed

    @property
    def kind(self) -> str:
        return self.form if self.form in KINDS else "other"

    @property
    def gross(self) -> Decimal:
        if self.form == "credit_memo":
            return -self.credit.quantize(CENT)
        return sum((line.amount for line in self.lines), Decimal("0.00"))

    @property
    def net(self) -> Decimal:
        return self.net_of(self.gross)

    @property
    def spots(self) -> int:
        return sum(len(line.air_dates) for line in self.lines)

    def net_of(self, gross: Decimal) -> Decimal:
        return (gross * (1 - self.commission)).quantize(CENT, ROUND_HALF_UP)

    def random(self, purpose: str) -> Random:
        """Gives random numbers that are the same in every document of a buy."""
        return Random(f"{self.seed} {purpose}")


def random_buy(seed: int, *, year: int | None = None, **fields: Any) -> SampleDocument:
    """Makes a station's contract. `fields` replace what was drawn; its lines fit its flight."""
    rng = Random(f"buy {seed}")
    year = year or rng.randint(2008, 2030)
    start, end = _flight(rng, year, fields)
    entered = start - timedelta(rng.choice([1, 2, 3, 4, 6, 12, 40, 120]))
    advertiser = organization(rng, rng.choice(["candidate_sponsor", "issue_sponsor"]), year)
    agency = organization(rng, "agency")
    if rng.random() < 0.35:
        advertiser, agency = advertiser.upper(), agency.upper()
    has_agency = fields.get("agency", rng.random() < 0.87)
    rep_num = rng.choice(["", "", "", "", "0", "ECR", "WOC"]) + digits(rng, 7, 8)
    buy = SampleDocument(
        form="contract",
        seed=seed,
        station=rng.choice("KW") + letters(rng, rng.choice([2, 3, 3, 3, 3, 3])),
        order_num=_order_number(rng),
        rep_num=rep_num if has_agency and rng.random() < 0.7 else None,
        advertiser=advertiser,
        agency=agency if has_agency else None,
        flight_from=start,
        flight_to=end,
        lines=random_lines(rng, start, end, rng.choice([1, 2, 3, 4, 5, 6, 8, 10, 14, 24])),
        entered=entered,
        issued=entered,
        commission=Decimal("0.15" if has_agency else 0),
    )
    return replace(buy, **fields)


def random_lines(rng: Random, start: date, end: date, count: int) -> tuple[SampleLine, ...]:
    days = [start + timedelta(offset) for offset in range((end - start).days + 1)]
    price_level = rng.choice([1, 5, 5, 5, 25, 25, 50])
    lines = []
    for _ in range(count):
        hour, program = any_of(rng, "program").split("|")
        weekdays = {day.weekday() for day in rng.sample(days, min(len(days), rng.randint(1, 4)))}
        air_dates = [day for day in days if day.weekday() in weekdays]
        if rng.random() < 0.6:
            week = monday_of(rng.choice(air_dates))
            air_dates = [day for day in air_dates if monday_of(day) == week]
        rate = price_level * rng.randint(4, 90) + Decimal(rng.choice(["0.00"] * 15 + ["0.50"]))
        length = rng.choice([30, 30, 30, 30, 15, 60])
        lines.append(SampleLine(program, rate, tuple(air_dates), int(hour), length))
    return tuple(lines)


def _flight(rng: Random, year: int, fields: dict[str, Any]) -> tuple[date, date]:
    length = timedelta(rng.choice([0, 2, 4, 6, 6, 6, 6, 9, 13, 13, 20, 27, 45]))
    start = date(year, 1, 6) + timedelta(rng.randrange(300))
    if aired := [day for line in fields.get("lines", ()) for day in line.air_dates]:
        start, length = min(aired), max(aired) - min(aired)
    elif "flight_to" in fields:
        start = fields["flight_to"] - length
    start = fields.get("flight_from", start)
    return start, fields.get("flight_to", start + length)


def _order_number(rng: Random) -> str:
    number = digits(rng, 5, 7)
    rarer = [digits(rng, 4, 4), digits(rng, 8, 10), letters(rng, 2) + number]
    rarer += [f"{digits(rng, count, count)}-{digits(rng, 4, 5)}" for count in (2, 4)]
    rarer.append(f"{digits(rng, 4, 4)}-00{rng.randint(1, 9)}")
    return rng.choice([*[number] * 12, *rarer])
