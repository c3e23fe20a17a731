"""Gives each document its station's place, from the FCC's listing, its table and the page."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from deepform_dagster.ledger.arrow import query
from deepform_dagster.ledger.distinct import distinct_rows
from deepform_dagster.ledger.places.facilities import (
    RADIO,
    Facilities,
    Place,
    call_sign_of,
    network_named,
)
from deepform_dagster.ledger.places.markets import main_states, one_spelling
from deepform_dagster.ledger.places.page_evidence import PageEvidence, printed_codes
from deepform_dagster.ledger.references import References
from deepform_dagster.schema.places import PLACES

_PAGE_COLUMNS = ("station", "station_clues", "kind", "is_scanned")
_LICENSED = ("TV", *RADIO, None)  # cable and satellite systems are not in the facility table


class _Sighting(NamedTuple):
    page: PageEvidence
    filer: Place | None


def locate(documents: pa.Table, references: References) -> pa.Table:
    """Gives PLACES for documents, which may have their listing's columns or only `station`."""
    facilities = references.facilities
    rows, order = distinct_rows(documents, [*_PAGE_COLUMNS, *Place._fields])
    sightings = [
        _Sighting(
            PageEvidence(station, clues, kind, is_scanned, facilities),
            _filer(Place(*listed), facilities) if any(listed) else None,
        )
        for station, clues, kind, is_scanned, *listed in rows
    ]
    found = _with_known_channels(sightings, [_station(*sighting) for sighting in sightings])
    places = _with_markets(sightings, found)
    located = PLACES.from_rows(place._asdict() for place in places).take(order)
    return _shared_within_files(documents, located)


def _filer(listed: Place, facilities: Facilities) -> Place:
    """The station whose public file holds the document. The table fills what the listing lacks."""
    known = Place()
    if listed.service in _LICENSED:
        known = facilities.with_id(listed.facility_id) or known
        service = listed.service or known.service or "TV"
        listed = listed._replace(
            call_sign=listed.call_sign and call_sign_of(listed.call_sign.upper(), service)
        )
        if not known.call_sign and not listed.facility_id:
            called = facilities.called(listed.letters)
            known = next((place for place in called if place.service == service), known)
    listed = listed._replace(
        market=one_spelling(listed.market, listed.state), network=network_named(listed.network)
    )
    return Place(*(own or other for own, other in zip(listed, known, strict=True)))


def _station(page: PageEvidence, filer: Place | None) -> Place | None:
    """Sister stations file each other's orders, so a page that names one wins over the listing."""
    if not filer:
        return page.resolve()
    letters = [letters for letters, _ in printed_codes(page.station)]
    if filer.letters in letters or not filer.market or filer.service not in _LICENSED:
        return filer
    printed = page.resolve()
    is_sister = printed and printed.market == filer.market and printed.service == filer.service
    is_meant = printed and (printed.letters in letters or page.carriers() == [printed])
    return printed if is_sister and is_meant else filer


def _with_known_channels(
    sightings: Sequence[_Sighting], found: Sequence[Place | None]
) -> list[Place | None]:
    """Settles a channel code that fits two stations by the other documents.

    One of the two may have been found under the same code, or with the same letterhead.
    """
    known = defaultdict(set)
    for (page, _), place in zip(sightings, found, strict=True):
        for sign in _signs(page) if place else ():
            known[sign].add(place and place.call_sign)

    def settled(page: PageEvidence) -> Place | None:
        seen = set().union(*(known.get(sign, ()) for sign in _signs(page)))
        carriers = [place for place in page.carriers() if place.call_sign in seen]
        return carriers[0] if len(carriers) == 1 else None

    return [place or settled(page) for (page, _), place in zip(sightings, found, strict=True)]


def _signs(page: PageEvidence) -> list[str]:
    return [page.code[0], *(page.said("studio", "remit") if page.is_stations_own else ())]


def _with_markets(sightings: Sequence[_Sighting], found: Sequence[Place | None]) -> list[Place]:
    """A station that the FCC gives no market takes the one on which its pages agree."""
    printed: dict[Place, set[str | None]] = defaultdict(set)
    for (page, _), place in zip(sightings, found, strict=True):
        if place and place.facility_id and not place.market:
            printed[place] |= {page.market_in(place.state)} - {None}
    agreed = {
        place: _in_market(place, markets.pop())
        for place, markets in printed.items()
        if len(markets) == 1
    }
    return [
        agreed.get(place, place) if place else _unnamed(page)
        for (page, _), place in zip(sightings, found, strict=True)
    ]


def _unnamed(page: PageEvidence) -> Place:
    """An agency's or a cable system's order can print its market and no station."""
    return _in_market(Place(), page.market_in(None)) if page.facilities.table else Place()


def _in_market(place: Place, market: str | None) -> Place:
    states = main_states(market, None)
    return place._replace(
        market=market, state=place.state or (min(states) if len(states) == 1 else None)
    )


def _shared_within_files(documents: pa.Table, located: pa.Table) -> pa.Table:
    """A form that names no station is at the one station that the rest of its file names."""
    if not {"file_id", "kind"} <= set(documents.column_names):
        return located
    rows = pa.table(
        {
            "row": pa.arange(0, len(documents)),
            "file_id": documents["file_id"],
            "kind": documents["kind"],
            "call_sign": located["call_sign"],
        }
    )
    sources = query(
        """
        SELECT if(
            call_sign IS NULL AND kind IN ('disclosure', 'other')
                AND min(call_sign) OVER file = max(call_sign) OVER file,
            min(row) FILTER (call_sign IS NOT NULL) OVER file, row
        ) AS source
        FROM rows WINDOW file AS (PARTITION BY file_id) ORDER BY row
        """,
        rows=rows,
    )
    return located.take(sources["source"])
