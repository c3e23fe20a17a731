"""A document as the counting rules see it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache

import pyarrow as pa

from deepform_dagster.ledger.counting.numbers import number_key
from deepform_dagster.schema.kinds import BILLS, ORDERS

Period = tuple[date, date]

LONGEST_FLIGHT_DAYS = 400
LONGEST_HIATUS_DAYS = 180
ELECTION_CYCLE_DAYS = 730
_CALL_SIGN = re.compile(r"[KW][A-Z]{2,3}")
_SERVICE_SUFFIX = re.compile(r"[- ](?:TV|DT|CD|LD|LP|CA)\b")
_BAND = re.compile(r"[- ](?:AM|FM)$")
_RADIO = " radio"  # after a call sign, which a TV station may share


@dataclass(slots=True, eq=False)
class Entry:
    """One document's values. It is never changed, though not frozen, which is much slower."""

    row: int
    file_id: str
    first_page: int
    sha256: str | None
    kind: str | None
    station: str | None
    contract_num: str | None
    linked_num: str | None
    invoice_num: str | None
    estimate_num: str | None
    product: str | None
    agency: str | None
    flight_from: date | None
    flight_to: date | None
    billing_from: date | None
    billing_to: date | None
    total: Decimal | None
    """Its gross, else what stands in for that: see `is_summed` and `is_net_only`."""
    net_amount: Decimal | None
    revision_num: str | None
    revision_date: date | None
    has_missing_pages: bool | None
    is_scanned: bool | None
    needs_review: bool | None
    status: str | None
    sponsor_id: str | None
    # The next four are those of the station or cable system that filed it at the FCC.
    call_sign: str | None
    facility_id: str | None
    service: str | None
    buyer: str | None
    licensee: str | None
    """The call sign of the licensed station that it was resolved to."""
    uploaded_at: datetime | None
    filed_on: date | None
    withdrawn_on: date | None
    is_withdrawn: bool
    election_year: str
    dated_year: str | None
    is_bundled: bool
    is_summed: bool
    is_net_only: bool
    has_lines: bool
    has_spots: bool
    """A line item gives a length or speaks of airtime, or every line gives a time of day."""
    has_stations: bool
    """Its line items name more than one station."""
    lines_amount: Decimal | None

    is_purchase: bool = field(init=False)
    is_credit: bool = field(init=False)
    number: str = field(init=False)
    """`contract_num` as a key, as `link` is `linked_num`."""
    link: str = field(init=False)
    revision: int | None = field(init=False)
    flight: Period | None = field(init=False)
    billing: Period | None = field(init=False)
    period: Period | None = field(init=False)
    """The days that its total is for: on a bill, those of the flight that it covers."""
    places: frozenset[str] = field(init=False)
    """Every name for where it aired. Documents that share one are from one station."""

    def __post_init__(self) -> None:
        is_bill = self.kind in BILLS
        self.is_purchase = self.status != "error" and (is_bill or self.kind in ORDERS)
        self.is_credit = self.kind == "credit_memo" or (self.total or 0) < 0
        self.number, self.link = number_key(self.contract_num), number_key(self.linked_num)
        self.revision = _revision(self.revision_num)
        self.flight = flight = _period(self.flight_from, self.flight_to)
        # Half of a billing period says less than a flight.
        has_billing = is_bill and (bool(self.billing_from and self.billing_to) or not flight)
        self.billing = billing = (
            _period(self.billing_from, self.billing_to) if has_billing else None
        )
        self.period = billing or flight
        if flight and billing and not days_apart(flight, billing):
            self.period = _period(max(flight[0], billing[0]), min(flight[1], billing[1]))
        self.places = _places(
            self.station, self.call_sign or self.licensee, self.facility_id, self.service
        )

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
    def lines_add_up(self) -> bool:
        """Whether its lines come to its total, which a person may have corrected."""
        return bool(self.lines_amount and abs(self.lines_amount) == abs(self.total or 0))

    @property
    def may_be_agencys(self) -> bool:
        """It is an order that may come from the buyer's side, whatever kind it was read as."""
        is_unlike_contract = self.is_net_only or not self.number
        return self.kind == "rep_order" or (self.kind in ORDERS and is_unlike_contract)

    @property
    def is_radio(self) -> bool:
        return any(place.endswith(_RADIO) for place in self.places)

    @property
    def is_filed_by_group(self) -> bool:
        """Whether its filer is a cable system or a radio station, which are sold in groups."""
        return self.service not in (None, "TV")


COLUMNS = [each.name for each in fields(Entry) if each.init]


def entries_in(table: pa.Table) -> Iterator[Entry]:
    for batch in table.select(COLUMNS).to_batches(20_000):
        yield from map(Entry, *map(_shared_values, batch.columns))


def _shared_values(column: pa.Array) -> list[object]:
    """Converts each distinct value once, which halves the time and the memory."""
    encoded = column.dictionary_encode(null_encoding="encode")
    values = encoded.dictionary.to_pylist()
    return [values[index] for index in encoded.indices.to_numpy().tolist()]


@lru_cache(maxsize=1024)
def _revision(printed: str | None) -> int | None:
    number = (printed or "").strip()
    return int(number) if number.isdecimal() and len(number) < 10 else None


@lru_cache(maxsize=65536)
def station_code(printed: str | None) -> str:
    return _SERVICE_SUFFIX.sub("", (printed or "").upper()).strip()


@lru_cache(maxsize=65536)
def call_signs(printed: str | None) -> frozenset[str]:
    """Lists the call signs among a printed station's codes, without their bands."""
    codes = (_BAND.sub("", code.strip()) for code in station_code(printed).split("+"))
    return frozenset(filter(_CALL_SIGN.fullmatch, codes))


@lru_cache(maxsize=65536)
def names_a_station(places: frozenset[str]) -> bool:
    """Tells a call sign or a facility from a channel code, which several stations may have."""
    return any(place.startswith("#") or call_signs(place.removesuffix(_RADIO)) for place in places)


@lru_cache(maxsize=65536)
def stems(places: frozenset[str]) -> tuple[str, ...]:
    """Drops each place's first letter, in which a station and its channels differ: WSEE, ESEE."""
    return tuple(sorted({place[1:] for place in places}))


@lru_cache(maxsize=65536)
def _places(
    station: str | None, call_sign: str | None, facility_id: str | None, service: str | None
) -> frozenset[str]:
    codes = [code.strip() for code in station_code(station).split("+")]
    # On a cable system's files the call sign is the operator's name, which its systems share.
    codes += [station_code(call_sign)] if call_signs(call_sign) else []
    is_radio = service in ("AM", "FM") or any(map(_BAND.search, codes))
    names = [_BAND.sub("", code) + _RADIO if is_radio else code for code in codes if code]
    return frozenset([*names, f"#{facility_id}"] if facility_id else names)


def span(periods: Iterable[Period | None]) -> Period | None:
    known = [period for period in periods if period]
    if len(known) < 2:
        return known[0] if known else None
    starts, ends = zip(*known, strict=True)
    return min(starts), max(ends)


def days_apart(one: Period | None, other: Period | None) -> int:
    """Counts the days between two periods: 0 if they overlap, or one is unknown."""
    if not (one and other):
        return 0
    return max((one[0] - other[1]).days, (other[0] - one[1]).days, 0)


@lru_cache(maxsize=65536)
def _period(start: date | None, end: date | None) -> Period | None:
    """Makes a period, unless a misread date has reversed it or stretched it over years."""
    start, end = start or end, end or start
    if start and end and 0 <= (end - start).days <= LONGEST_FLIGHT_DAYS:
        return start, end
    return None
