"""A document as the counting rules see it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache

import pyarrow as pa

from deepform_dagster.values import comparable

ORDERS = ("contract", "rep_order")
BILLS = ("invoice", "credit_memo")

Period = tuple[date, date]

_LONGEST_FLIGHT_DAYS = 400
_CALL_SIGN = re.compile(r"[KW][A-Z]{2,3}")
_SERVICE_SUFFIX = re.compile(r"[- ](?:TV|DT|CD|LD|LP|CA)\b")
# Stations put the name of the rep's system, or zeros, in front of the rep's number.
_PREFIX = re.compile(r"^(?:[a-z]{2,4}(?=\d{6,}$))?0*")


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
    has_lines: bool
    lines_add_up: bool
    row: int

    @property
    def is_purchase(self) -> bool:
        return self.status != "error" and self.kind in ORDERS + BILLS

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
    def station_num(self) -> str | None:
        """The station's number for the buy, as printed."""
        if self.kind == "rep_order":
            return self.linked_num
        return self.contract_num

    @property
    def rep_num(self) -> str | None:
        return self.contract_num if self.kind == "rep_order" else self.linked_num

    @property
    def revision(self) -> int | None:
        number = (self.revision_num or "").strip()
        return int(number) if number.isdecimal() and len(number) < 10 else None

    @property
    def flight(self) -> Period | None:
        return _period(self.flight_from, self.flight_to)

    @property
    def period(self) -> Period | None:
        """The days that its amount is for: on a bill, those of the flight that it covers."""
        flight, billing = self.flight, _period(self.billing_from, self.billing_to)
        if self.kind not in BILLS or not billing:
            return flight
        if flight and flight[0] <= billing[1] and billing[0] <= flight[1]:
            return max(flight[0], billing[0]), min(flight[1], billing[1])
        return billing

    @property
    def places(self) -> frozenset[str]:
        """Every name for where it aired. Documents that share one are from one station."""
        return _places(self.station, self.call_sign, self.facility_id)


def read_entries(table: pa.Table) -> Iterator[Entry]:
    for batch in table.select(Entry.__slots__).to_batches(20_000):
        yield from map(Entry, *map(_shared_values, batch.columns))


def _shared_values(column: pa.Array) -> list[object]:
    """Converts each distinct value once, which halves the time and the memory."""
    encoded = column.dictionary_encode(null_encoding="encode")
    values = encoded.dictionary.to_pylist()
    return [values[index] for index in encoded.indices.to_numpy().tolist()]


@lru_cache(maxsize=4096)
def number_key(printed: str | None) -> str:
    """Equal for spellings of one order number. Empty for placeholders such as `0` or `TBD`."""
    key = _PREFIX.sub("", comparable(printed))
    return key if any(map(str.isdigit, key)) else ""


@lru_cache(maxsize=65536)
def station_code(printed: str | None) -> str:
    return _SERVICE_SUFFIX.sub("", (printed or "").upper()).strip()


def names_a_station(places: frozenset[str]) -> bool:
    """False for a channel code such as ESEE, which could belong to several stations."""
    return any(place.startswith("#") or _CALL_SIGN.fullmatch(place) for place in places)


def span(periods: Sequence[Period | None]) -> Period | None:
    known = [period for period in periods if period]
    if not known:
        return None
    return min(start for start, _ in known), max(end for _, end in known)


@lru_cache(maxsize=65536)
def _places(station: str | None, call_sign: str | None, facility_id: str | None) -> frozenset[str]:
    codes = station_code(station).split("+")
    # On a cable system's files the call sign is the operator's name, which its systems share.
    if _CALL_SIGN.fullmatch(station_code(call_sign)):
        codes.append(station_code(call_sign))
    if facility_id:
        codes.append(f"#{facility_id}")
    return frozenset(code.strip() for code in codes if code.strip())


def _period(start: date | None, end: date | None) -> Period | None:
    """None where a misread date has reversed the period or stretched it over years."""
    start, end = start or end, end or start
    if start and end and 0 <= (end - start).days <= _LONGEST_FLIGHT_DAYS:
        return start, end
    return None
