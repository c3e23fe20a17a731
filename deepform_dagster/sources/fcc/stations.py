"""The stations and cable systems that keep a public file, and their markets and networks."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from deepform_dagster.errors import DeepformError
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.fcc.api import FccApi
from deepform_dagster.sources.fcc.settings import station_key
from deepform_dagster.sources.source import SourceError
from deepform_dagster.tables import replacing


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

    def stations(self) -> list[Station]:
        """Asks the FCC. Includes those off the air, which may hold a past election's files."""
        return [station for service in self._services for station in self._listed(service)]

    def named(self, name: str) -> list[Station]:
        """By facility id, or by call sign, which several facilities can share.

        The lists are long, so a walk over thousands of stations uses the copies that we kept.
        """
        key = station_key(name)
        services = [each for each in self._services if each == "TV" or key.isdigit()]
        for stations_of in (self._kept, self._listed):
            stations = (station for service in services for station in stations_of(service))
            if found := [each for each in stations if key in map(station_key, each.names)]:
                return found
        raise DeepformError(f"the FCC lists no station {name!r}")

    def describe(self, station: Station) -> Row:
        """The `LISTING` columns that come from the station."""
        has_market = station.service == "TV" and station.call_sign
        return {
            "facility_id": station.facility_id,
            "call_sign": station.call_sign or None,
            "service": station.service,
            **(self._market_and_network(station) if has_market else {}),
        }

    def _listed(self, service: str) -> list[Station]:
        if service == "TV":
            names = {str(row["id"]): row.get("callSign") or "" for row in self._api.tv_facilities()}
        else:
            names = {str(row["psid"]).zfill(6): "" for row in self._api.cable_systems()}
        self._keep(service, {key: name for key, name in names.items() if key.isdigit()})
        return self._kept(service)

    def _kept(self, service: str) -> list[Station]:
        return [Station(key, name, service) for key, name in self._recall(service).items()]

    def _market_and_network(self, station: Station) -> Row:
        """Costs a request a station, so it is kept. No filing waits on it."""
        if details := self._recall(station.facility_id):
            return details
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
        self._keep(station.facility_id, details)
        return details

    def _keep(self, name: str, facts: Row) -> None:
        with replacing(self._path(name)) as file:
            file.write(json.dumps(facts).encode())

    def _recall(self, name: str) -> Row:
        with suppress(FileNotFoundError):
            return dict(json.loads(self._path(name).read_text()))
        return {}

    def _path(self, name: str) -> Path:
        return self._cache_folder / f"{quote(name, safe='')}.json"
