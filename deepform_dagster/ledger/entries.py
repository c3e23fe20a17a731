"""A document as the counting rules see it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache

import pyarrow as pa

from deepform_dagster.ledger.numbers import number_key
from deepform_dagster.schema.kinds import BILLS, ORDERS

Period = tuple[date, date]

LONGEST_FLIGHT_DAYS = 400
_CALL_SIGN = re.compile(r"[KW][A-Z]{2,3}")
_SERVICE_SUFFIX = re.compile(r"[- ](?:TV|DT|CD|LD|LP|CA)\b")


@dataclass(slots=True, eq=False)
class Entry:
    file_id: str
    first_page: int
    sha256: str | None
    kind: str | None
    station: str | None
    contract_num: str | None
    linked_num: str | None
    invoice_num: str | None
    agency: str | None
    flight_from: date | None
    flight_to: date | None
    billing_from: date | None
    billing_to: date | None
    gross_amount: Decimal | None
    net_amount: Decimal | None
    revision_num: str | None
    revision_date: date | None
    has_missing_pages: bool | None
    is_scanned: bool | None
    needs_review: bool | None
    status: str | None
    sponsor_id: str | None
    call_sign: str | None
    facility_id: str | None
    market: str | None
    buyer: str | None
    uploaded_at: datetime | None
    is_withdrawn: bool
    election_year: str
    is_bundled: bool
    has_lines: bool
    lines_amount: Decimal | None
    """What its line items come to, if all of them have usable dates."""
    row: int

    is_purchase: bool = field(init=False)
    is_summed: bool = field(init=False)
    """It is whole, but no total was found, so `gross_amount` is that of its line items."""
    number: str = field(init=False)
    link: str = field(init=False)
    """`contract_num` and `linked_num`, as keys."""
    flight: Period | None = field(init=False)
    places: frozenset[str] = field(init=False)
    """Every name for where it aired. Documents that share one are from one station."""

    def __post_init__(self) -> None:
        self.is_purchase = self.status != "error" and self.kind in ORDERS + BILLS
        is_whole = not (self.is_scanned or self.has_missing_pages)
        self.is_summed = self.gross_amount is None and bool(self.lines_amount) and is_whole
        if self.is_summed:
            self.gross_amount = self.lines_amount
        self.number, self.link = number_key(self.contract_num), number_key(self.linked_num)
        self.flight = _period(self.flight_from, self.flight_to)
        self.places = _places(self.station, self.call_sign, self.facility_id)

    @property
    def content(self) -> str:
        """The same for every copy of its file."""
        return self.sha256 or self.file_id

    @property
    def document(self) -> tuple[str, int]:
        return self.content, self.first_page

    @property
    def citation(self) -> str:
        return f"{self.file_id}#{self.first_page}"

    @property
    def station_number(self) -> str:
        return self.link if self.kind == "rep_order" else self.number

    @property
    def rep_number(self) -> str:
        return self.number if self.kind == "rep_order" else self.link

    @property
    def is_credit(self) -> bool:
        return self.kind == "credit_memo" or (self.gross_amount or 0) < 0

    @property
    def revision(self) -> int | None:
        number = (self.revision_num or "").strip()
        return int(number) if number.isdecimal() and len(number) < 10 else None

    @property
    def lines_add_up(self) -> bool:
        """Checked here, not taken from extraction, because a person may have corrected it."""
        return bool(self.lines_amount and abs(self.lines_amount) == abs(self.gross_amount or 0))

    @property
    def billing(self) -> Period | None:
        return _period(self.billing_from, self.billing_to) if self.kind in BILLS else None

    @property
    def period(self) -> Period | None:
        """The days that its amount is for: on a bill, those of the flight that it covers."""
        flight, billing = self.flight, self.billing
        if flight and billing and not days_apart(flight, billing):
            return max(flight[0], billing[0]), min(flight[1], billing[1])
        return billing or flight


COLUMNS = [each.name for each in fields(Entry) if each.init]


def read_entries(table: pa.Table) -> Iterator[Entry]:
    for batch in table.select(COLUMNS).to_batches(20_000):
        yield from map(Entry, *map(_shared_values, batch.columns))


def _shared_values(column: pa.Array) -> list[object]:
    """Converts each distinct value once, which halves the time and the memory."""
    encoded = column.dictionary_encode(null_encoding="encode")
    values = encoded.dictionary.to_pylist()
    return [values[index] for index in encoded.indices.to_numpy().tolist()]


@lru_cache(maxsize=65536)
def station_code(printed: str | None) -> str:
    return _SERVICE_SUFFIX.sub("", (printed or "").upper()).strip()


@lru_cache(maxsize=65536)
def names_a_station(places: frozenset[str]) -> bool:
    """False for a channel code such as ESEE, which could belong to several stations."""
    return any(place.startswith("#") or _CALL_SIGN.fullmatch(place) for place in places)


@lru_cache(maxsize=65536)
def stems(places: frozenset[str]) -> tuple[str, ...]:
    """Shared by a station and its channels, whose codes change its first letter: WSEE, ESEE."""
    return tuple(sorted({place[1:] for place in places}))


@lru_cache(maxsize=65536)
def _places(station: str | None, call_sign: str | None, facility_id: str | None) -> frozenset[str]:
    codes = station_code(station).split("+")
    # On a cable system's files the call sign is the operator's name, which its systems share.
    if _CALL_SIGN.fullmatch(station_code(call_sign)):
        codes.append(station_code(call_sign))
    if facility_id:
        codes.append(f"#{facility_id}")
    return frozenset(code.strip() for code in codes if code.strip())


def span(periods: Iterable[Period | None]) -> Period | None:
    known = [period for period in periods if period]
    if not known:
        return None
    starts, ends = zip(*known, strict=True)
    return min(starts), max(ends)


def days_apart(one: Period | None, other: Period | None) -> int:
    """0 if they overlap, or may."""
    if not (one and other):
        return 0
    return max((one[0] - other[1]).days, (other[0] - one[1]).days, 0)


@lru_cache(maxsize=65536)
def _period(start: date | None, end: date | None) -> Period | None:
    """None where a misread date has reversed the period or stretched it over years."""
    start, end = start or end, end or start
    if start and end and 0 <= (end - start).days <= LONGEST_FLIGHT_DAYS:
        return start, end
    return None
