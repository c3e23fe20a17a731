"""The stations and cable systems that keep a public file, and their places."""

import json
import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from deepform_dagster.errors import DeepformError
from deepform_dagster.schema.table import Row
from deepform_dagster.sources.fcc.api import FccApi
from deepform_dagster.sources.source import SourceError
from deepform_dagster.tables import replacing

# The FCC has no list of these to ask for.
_SATELLITE_IDS = {"DBS": ("DIRECTV", "DISH"), "SDARS": ()}
_BROADCAST = ("TV", "AM", "FM")
_SUFFIX = re.compile(r"-(TV|DT|CD|CA|LD|LP|AM|FM)$")
_DETAILS = {"market": "nielsenDma", "network": "networkAfil", "state": "communityState"}


@dataclass(frozen=True)
class Station:
    service: str
    facility_id: str
    call_sign: str

    @classmethod
    def of(cls, service: str, facility_id: object, call_sign: str | None = None) -> "Station":
        """Names a station in one way, whether the feed or a list of stations gave it.

        Only the feed names a cable operator, so no cable system gets a name.
        """
        facility_id, call_sign = str(facility_id).strip(), (call_sign or "").strip().upper()
        if service == "CABLE":
            return cls(service, facility_id.zfill(6), "")
        if service in _SATELLITE_IDS:
            return cls(service, facility_id, facility_id)
        if service != "TV" and call_sign:  # WWL is both an AM and a TV station
            call_sign = f"{_SUFFIX.sub('', call_sign)}-{service}"
        return cls(service, facility_id, call_sign)

    @property
    def letters(self) -> str:
        return _SUFFIX.sub("", self.call_sign)

    def answers_to(self, name: str) -> bool:
        """Whether a user's name means this station. `WWL` is every band, and `WWL-AM` is one."""
        letters, *suffix = _SUFFIX.split(name.strip().upper())[:2]
        services = {each if each in ("AM", "FM") else "TV" for each in suffix}
        is_named = bool(letters) and letters in (self.facility_id, self.letters)
        return is_named and services <= {self.service}


class Directory:
    def __init__(self, api: FccApi, services: tuple[str, ...], cache_folder: Path) -> None:
        self._api = api
        self._services = services
        self._cache_folder = cache_folder
        self._is_search_down = False

    def listed(self, service: str) -> list[Station]:
        """Asks for a service's stations, with those off the air, which may hold old files."""
        if service in _SATELLITE_IDS:
            return [Station.of(service, name) for name in _SATELLITE_IDS[service]]
        if service == "CABLE":
            names = {str(row["psid"]): "" for row in self._api.cable_systems()}
        else:
            rows = self._api.facilities(service)
            names = {str(row["id"]): row.get("callSign") or "" for row in rows}
        self._keep(service, {key: name for key, name in names.items() if key.isdigit()})
        return self._kept(service)

    def named(self, name: str) -> list[Station]:
        """The stations with a facility id or a call sign, which several can share.

        The lists are long, so a walk over thousands of stations uses the copies that we kept.
        """
        if "CABLE" in self._services and re.fullmatch(r"0\d{5}", name):  # needs no list
            return [Station.of("CABLE", name)]
        services = [each for each in self._services if each != "CABLE" or name.isdigit()]
        for is_fresh in (False, True):
            found: list[Station] = []
            for service in services:
                stations = (not is_fresh and self._kept(service)) or self.listed(service)
                found += [station for station in stations if station.answers_to(name)]
                if found and name.isdigit():
                    break
            if found:
                return found
        raise DeepformError(
            f"the FCC lists no station {name!r} in {', '.join(self._services)} "
            "(see DEEPFORM_FCC_SERVICES)"
        )

    def describe(self, station: Station) -> Row:
        """The `LISTING` columns that come from the station."""
        can_be_searched = station.service in _BROADCAST and station.call_sign
        return {
            "facility_id": station.facility_id,
            "call_sign": station.call_sign or None,
            "service": station.service,
            **(self._details(station) if can_be_searched else {}),
        }

    def _kept(self, service: str) -> list[Station]:
        return [Station.of(service, key, name) for key, name in self._recall(service).items()]

    def _details(self, station: Station) -> Row:
        """Looks up market, network and state once. A failure leaves them blank."""
        details = self._recall(station.facility_id)
        if details.keys() >= _DETAILS.keys() or self._is_search_down:
            return details
        try:
            matches = self._api.search_facilities(station.letters, station.service)
        except SourceError as error:
            logging.getLogger(__name__).warning("Stations' places are left blank: %s", error)
            self._is_search_down = True
            return details
        for match in matches:
            if str(match.get("id")) == station.facility_id:
                details = {name: match.get(key) or None for name, key in _DETAILS.items()}
                self._keep(station.facility_id, details)
        return details

    def _keep(self, name: str, facts: Row) -> None:
        with replacing(self._path(name)) as file:
            file.write(json.dumps(facts).encode())

    def _recall(self, name: str) -> Row:
        with suppress(FileNotFoundError, ValueError):
            return dict(json.loads(self._path(name).read_text()))
        return {}

    def _path(self, name: str) -> Path:
        return self._cache_folder / f"{quote(name, safe='')}.json"
