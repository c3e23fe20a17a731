"""The licensed stations, looked up by call sign, id or city."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.places.markets import market_named, one_spelling, states_reached
from deepform_dagster.schema.places import FACILITIES
from deepform_dagster.values import comparable

RADIO = ("AM", "FM")
_FULL_POWER = {"DT": "TV", "DTV": "TV", "DTS": "TV", "DD": "TV", "TV": "TV", "AM": "AM", "FM": "FM"}
_LOW_POWER = {
    **dict.fromkeys(["DC", "DCA", "CA", "LD", "LPD", "TX", "LPT", "LPA"], "TV"),
    "FL": "FM",
}
_NOT_ON_AIR = "VOID|CAN|DEL|^$|^CP"  # void, cancelled, deleted, or not built yet
_NETWORKS = {
    r"MY ?(NETWORK|TV).*|MNT": "MyNetworkTV",
    r"(THE )?CW( TELEVISION)? NETWORK": "CW",
    r"IND(\.|EPENDENT)?": "Independent",
    r"TRINITY BROADCASTING.*": "TBN",
    r"PUBLIC BROADCASTING.*": "PBS",
    r"NONE|N/A": "",
}


class Place(NamedTuple):
    """The values of PLACE_COLUMNS."""

    call_sign: str | None = None
    facility_id: str | None = None
    service: str | None = None
    market: str | None = None
    state: str | None = None
    network: str | None = None

    @property
    def letters(self) -> str:
        return letters_of(self.call_sign)


def letters_of(call_sign: str | None) -> str:
    return (call_sign or "").partition("-")[0]


def call_sign_of(licensed: str, service: str) -> str:
    """Without `-TV` or `-LD`, and with a radio station's band."""
    return letters_of(licensed) + (f"-{service}" if service in RADIO else "")


def network_named(text: str | None) -> str | None:
    """One spelling for the networks that the FCC's table spells in several ways."""
    text = (text or "").upper().strip()
    known = (name for pattern, name in _NETWORKS.items() if re.fullmatch(pattern, text))
    return next(known, text.title() if text.isalpha() and len(text) > 4 else text) or None


def facilities_from(rows: pa.Table) -> pa.Table:
    """FACILITIES from the file's rows, with full-power stations first."""
    rows = rows.filter(pc.invert(pc.match_substring_regex(rows["status"], _NOT_ON_AIR)))
    services = _FULL_POWER | _LOW_POWER
    stations = [
        {
            "call_sign": call_sign_of(row["call_sign"], services[row["service_code"]]),
            "facility_id": row["facility_id"],
            "service": services[row["service_code"]],
            "market": _market(row["market"], row["state"]),
            "state": row["state"] or None,
            "network": network_named(row["network"]) if row["network"] else None,
            "city": row["city"] or None,
            "is_low_power": row["service_code"] in _LOW_POWER,
        }
        for row in rows.filter(pc.field("service_code").isin(list(services))).to_pylist()
    ]
    markets = _markets_of_cities((s["city"], s["state"], s["market"]) for s in stations)
    for station in stations:
        city = comparable(station["city"]), station["state"]
        station["market"] = station["market"] or markets.get(city)
    return FACILITIES.from_rows(sorted(stations, key=lambda station: station["is_low_power"]))


def _market(name: str, state: str) -> str | None:
    """A few rows give a market on the other side of the country."""
    market = one_spelling(name, state) if name else None
    reached = states_reached(market, None)
    return market if not reached or state in reached else None


def _markets_of_cities(
    stations: Iterable[tuple[str | None, str | None, str | None]],
) -> dict[tuple[str, str | None], str]:
    """The table gives a market only to full-power TV. Others in the same city share it."""
    markets = defaultdict(set)
    for city, state, market in stations:
        if city and market:
            markets[comparable(city), state].add(market)
    return {city: found.pop() for city, found in markets.items() if len(found) == 1}


class Facilities:
    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._neighbors: dict[str, list[Place]] = {}

    @cached_property
    def _places(self) -> list[Place]:
        return list(map(Place, *self.table.select(Place._fields).to_pydict().values()))

    @cached_property
    def _by_letters(self) -> dict[str, list[Place]]:
        found = defaultdict(list)
        for place in self._places:
            found[place.letters].append(place)
        return dict(found)

    @cached_property
    def _by_id(self) -> dict[str | None, Place]:
        return {place.facility_id: place for place in self._places}

    @cached_property
    def _city_markets(self) -> dict[tuple[str, str | None], str]:
        known = self.table.filter(pc.field("market").is_valid())
        columns = known.select(["city", "state", "market"]).to_pydict().values()
        return _markets_of_cities(zip(*columns, strict=True))

    def called(self, letters: str) -> list[Place]:
        """The TV and radio stations that share these call letters."""
        return self._by_letters.get(letters, [])

    def spelled_like(self, letters: str, service: str) -> list[Place]:
        """The stations whose call sign is one letter away, or has one more in front."""
        if letters not in self._neighbors:
            near = {first + letters for first in "KW"} | {
                letters[:at] + letter + letters[at + 1 :]
                for at in range(len(letters))
                for letter in ascii_uppercase
            }
            self._neighbors[letters] = [p for c in sorted(near - {letters}) for p in self.called(c)]
        return [place for place in self._neighbors[letters] if place.service == service]

    def with_id(self, facility_id: str | None) -> Place | None:
        return self._by_id.get(facility_id and facility_id.lstrip("0"))

    def market_of_city(self, city: str, state: str) -> str | None:
        return self._city_markets.get((comparable(city), state)) or market_named(city, state)
