"""The stations and cable systems that keep a public file, and their markets and networks."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from deepform_dagster.errors import DeepformError
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.fcc.api import FccApi
from deepform_dagster.sources.fcc.settings import station_key
from deepform_dagster.sources.source import SourceError


@dataclass(frozen=True)
class Station:
    facility_id: str
    call_sign: str
    service: str

    @property
    def names(self) -> tuple[str, str]:
        return self.facility_id, self.call_sign


class Directory:
    def __init__(self, api: FccApi, services: frozenset[str], cache_folder: Path) -> None:
        self._api = api
        self._services = services
        self._cache_folder = cache_folder
        self._is_search_down = False

    @cached_property
    def stations(self) -> list[Station]:
        """Includes those no longer on the air, which may hold a past election's files."""
        stations = []
        if "TV" in self._services:
            stations += [
                Station(str(row["id"]), row.get("callSign") or "", "TV")
                for row in self._api.tv_facilities()
            ]
        if "CABLE" in self._services:
            stations += [
                Station(str(row["psid"]).zfill(6), "", "CABLE") for row in self._api.cable_systems()
            ]
        return [station for station in dict.fromkeys(stations) if station.facility_id.isdigit()]

    def named(self, name: str) -> list[Station]:
        """By facility id, or by call sign, which several facilities can share."""
        key = station_key(name)
        found = [station for station in self.stations if key in map(station_key, station.names)]
        if not found:
            raise DeepformError(f"the FCC lists no station {name!r}")
        return found

    def describe(self, station: Station) -> Row:
        """The `LISTING` columns that come from the station."""
        has_market = station.service == "TV" and station.call_sign
        return {
            "facility_id": station.facility_id,
            "call_sign": station.call_sign or None,
            "service": station.service,
            **(self._market_and_network(station) if has_market else {}),
        }

    def _market_and_network(self, station: Station) -> Row:
        """Costs a request a station, so it is kept. No filing waits on it."""
        path = self._cache_folder / f"{quote(station.facility_id, safe='')}.json"
        with suppress(FileNotFoundError, json.JSONDecodeError):
            return dict(json.loads(path.read_text()))
        if self._is_search_down:
            return {}
        try:
            matches = self._api.search_tv_facilities(station.call_sign)
        except SourceError as error:
            logging.getLogger(__name__).warning("Markets and networks are left blank: %s", error)
            self._is_search_down = True
            return {}
        match = next((row for row in matches if str(row.get("id")) == station.facility_id), None)
        if not match:
            return {}
        details = {"market": match.get("nielsenDma"), "network": match.get("networkAfil")}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(details))
        return details
