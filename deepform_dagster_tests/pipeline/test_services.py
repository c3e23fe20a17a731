"""From the FCC's listing to buys, for the services in which one order is filed many times."""

import pytest

from deepform_dagster.models.model import SHIPPED_FOLDER
from deepform_dagster.pipeline import download, extraction, listing, reading, settings
from deepform_dagster.pipeline.status import distinct, listed_with_hashes
from deepform_dagster.sources.opening import open_source
from deepform_dagster_tests.pipeline.helpers import DAY, filing, ingest, publish, released_rows


def upload_copies(fcc, *stations):
    """One order, with other bytes at each station."""
    for number, station in enumerate(stations):
        fcc.upload(filing(1).pdf + b"\n" * number, f"{DAY}T09:0{number}", station=station)


def walk_all(lake, home):
    source = open_source("fcc", home)
    for service in source.filters.services:
        for station in source.stations(service):
            listing.walk_station(lake, source, station, 2020)
    download.download_files(lake, listing.listed_files(lake).read(), lambda _: source)
    sha256s = distinct(listed_with_hashes(lake)["sha256"])
    reading.read_files(lake, sha256s)
    extraction.extract_stored(lake, sha256s, SHIPPED_FOLDER)


@pytest.mark.parametrize("stations", [("Cable", "Cable 2", "Cable 3"), ("KFMM", "WBBB-AM")])
def test_an_order_filed_in_many_places_is_one_buy_by_feed_or_by_walk(
    lake, home, fcc, tmp_path, monkeypatch, stations
):
    monkeypatch.setenv("DEEPFORM_FCC_SERVICES", "tv,cable,radio")
    upload_copies(fcc, *stations)
    ingest(lake, "fcc")
    publish(lake)
    [buy] = released_rows(home, "buys")
    assert buy["amount"] == filing(1).label.values["gross_amount"]

    monkeypatch.setenv("DEEPFORM_HOME", str(other := tmp_path / "walked"))
    walk_all(settings.open_lake(), other)
    publish(settings.open_lake())
    assert released_rows(other, "buys") == [buy]
    walked = {row["facility_id"]: row for row in released_rows(other, "stations")}
    assert (walked["1003"]["call_sign"], walked["1003"]["amount"]) == ("KEEE", 0)
