import json
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.errors import DeepformError
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.schema.states import STATES
from deepform_dagster.sources.fcc import api, folder_paths
from deepform_dagster.sources.fcc.connection import ATTEMPTS
from deepform_dagster.sources.fcc.times import eastern_day
from deepform_dagster.sources.file_ids import file_ids
from deepform_dagster.sources.opening import open_source
from deepform_dagster.sources.source import SourceError
from deepform_dagster_tests.sources.helpers import fetch, names, walked

DAY, NEXT_DAY = date(2020, 10, 1), date(2020, 10, 2)
NOON = "2020-10-01T12:00"
PDF = b"%PDF-1.4\n1 0 obj\nendobj\n%%EOF\n"


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(api, "PAGE_SIZE", 3)


def upload_many(fcc, count):
    return [fcc.upload(PDF, f"2020-10-01T10:{minute:02}") for minute in range(count)]


def test_a_row_keeps_the_metadata_from_the_feed_and_from_the_folder_walk(fcc, source):
    upload = fcc.upload(PDF, "2020-10-01T23:30", name="Order #7")
    expected = {
        "key": f"fcc/{upload.file_id}",
        "version": upload.download_id,
        "source": f"{fcc.url}/download/{upload.download_id}.pdf",
        "file_name": "Order #7.pdf",
        "availability": "available",
        "call_sign": "KAAA-TV",
        "facility_id": "1001",
        "service": "TV",
        "market": "MARKET 1001",
        "state": "MO",
        "network": "NBC",
        "folder_path": "Political Files/2020/Federal/US House/Jane Roe",
        "folder_year": 2020,
        "category": "Federal",
        "office": "US House",
        "folder_office": "us_house",
        "folder_state": None,
        "folder_district": None,
        "buyer": "Jane Roe",
        "uploaded_at": datetime(2020, 10, 2, 3, 30, tzinfo=UTC),
        "changed_at": datetime(2020, 10, 2, 3, 30, tzinfo=UTC),
    }
    assert LISTING.from_rows(source.list_files(DAY)).to_pylist() == [expected]
    assert walked(source, "kaaa") == [expected]
    assert eastern_day(expected["uploaded_at"]) == DAY
    assert file_ids([expected["key"]]) == {expected["key"]: upload.file_id}


def test_only_political_files_of_tv_and_cable_are_listed(fcc, source):
    fcc.upload(PDF, NOON, name="tv", extension="PDF")
    fcc.upload(PDF, NOON, name="cable", station="Cable")
    fcc.upload(b"PK", NOON, name="word", extension="docx")
    fcc.upload(PDF, NOON, name="odd", extension="pdf_")
    fcc.upload(PDF, NOON, name="radio", station="KFMM")
    fcc.upload(PDF, NOON, name="satellite", station="DIRECTV")
    fcc.upload(PDF, NOON, name="jobs", folder="Equal Employment Opportunity Records/2020")
    assert {row["file_name"]: row["availability"] for row in source.list_files(DAY)} == {
        "tv.PDF": "available",
        "cable.pdf": "available",
        "odd.pdf_": "available",
        "word.docx": "available",
    }


@pytest.mark.parametrize(
    ("setting", "value", "expected"),
    [
        ("YEARS", "2019, 2018", ["old.pdf"]),
        ("SERVICES", "cable", ["cable.pdf"]),
        ("STATIONS", "kaaa,002460", ["cable.pdf", "old.pdf"]),
        ("WORDS", "invoice receipt", ["Sept_INVOICES.pdf"]),
    ],
)
def test_filters(fcc, tmp_path, monkeypatch, setting, value, expected):
    fcc.upload(PDF, NOON, name="old", folder="Political Files/2019/Local/Pat Doe")
    fcc.upload(PDF, NOON, name="cable", station="Cable")
    fcc.upload(PDF, NOON, name="Sept_INVOICES", station="WBBB")
    monkeypatch.setenv(f"DEEPFORM_FCC_{setting}", value)
    source = open_source("fcc", tmp_path)
    assert names(source.list_files(DAY)) == expected
    stations = [each for service in source.filters.services for each in source.stations(service)]
    year = 2019 if setting == "YEARS" else 2020
    assert names(row for station in stations for row in walked(source, station, year)) == expected


@pytest.mark.parametrize(
    ("station", "expected"),
    [
        ("WBBB", ["WBBB", "1002", "TV", "MO"]),
        ("WBBB-AM", ["WBBB-AM", "3001", "AM", "MO"]),
        ("KFMM", ["KFMM-FM", "2001", "FM", "MO"]),
        ("Cable", [None, "002460", "CABLE", None]),
        ("DIRECTV", ["DIRECTV", "DIRECTV", "DBS", None]),
    ],
)
def test_the_feed_and_the_walk_agree_in_every_service(
    fcc, tmp_path, monkeypatch, station, expected
):
    monkeypatch.setenv("DEEPFORM_FCC_SERVICES", "satellite, Radio, cable, tv")
    fcc.upload(PDF, NOON, station=station)
    source = open_source("fcc", tmp_path)
    [row] = source.list_files(DAY)
    assert [row.get(name) for name in ("call_sign", "facility_id", "service", "state")] == expected
    assert source.filters.services[0] == "TV"
    assert row["facility_id"] in source.stations(row["service"])
    assert walked(source, row["facility_id"]) == [row]


@pytest.mark.parametrize(
    ("name", "expected"), [("wbbb", ["AM", "TV"]), ("WBBB-TV", ["TV"]), ("WBBB-AM", ["AM"])]
)
def test_a_band_tells_stations_with_one_call_sign_apart(fcc, tmp_path, monkeypatch, name, expected):
    monkeypatch.setenv("DEEPFORM_FCC_SERVICES", "tv,radio")
    monkeypatch.setenv("DEEPFORM_FCC_STATIONS", name)
    for station in ("WBBB", "WBBB-AM"):
        fcc.upload(PDF, NOON, station=station)
    source = open_source("fcc", tmp_path)
    for rows in (source.list_files(DAY), walked(source, name)):
        assert sorted(row["service"] for row in rows) == expected


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("YEARS", "20"),
        ("SERVICES", "podcast"),
        ("INTERVAL", "-1"),
        ("URL", "localhost:80"),
        ("CONTACT", "a\nHost: b"),
    ],
)
def test_a_wrong_setting_is_named(fcc, tmp_path, monkeypatch, setting, value):
    monkeypatch.setenv(f"DEEPFORM_FCC_{setting}", value)
    with pytest.raises(DeepformError, match=f"DEEPFORM_FCC_{setting} must be"):
        open_source("fcc", tmp_path)


@pytest.mark.parametrize(
    ("status", "changes", "expected"),
    [
        ("delete", {}, {"availability": "withdrawn"}),
        ("purge", {}, {"availability": "withdrawn"}),
        ("rename", {"name": "Invoice"}, {"availability": "available", "file_name": "Invoice.pdf"}),
        ("move", {"folder": "Political Files/2022/State/Lee"}, {"folder_year": 2022}),
        ("move", {"folder": "Basic Info"}, {"availability": "withdrawn"}),
    ],
)
def test_a_later_event_changes_the_row_but_not_the_version(fcc, source, status, changes, expected):
    fcc.change(fcc.upload(PDF, NOON), status, "2020-10-02T08:00", **changes)
    [before], [after] = source.list_files(DAY), source.list_files(NEXT_DAY)
    assert expected.items() <= after.items()
    assert (after["key"], after["version"]) == (before["key"], before["version"])
    assert after["changed_at"] > before["changed_at"]
    assert after["uploaded_at"] is None


def test_the_last_event_of_a_day_wins_even_within_one_second(fcc, source):
    fcc.change(fcc.upload(PDF, NOON), "delete", NOON)
    assert [row["availability"] for row in source.list_files(DAY)] == ["withdrawn"]


def test_a_missing_download_id_is_looked_up(fcc, source):
    fcc.upload(PDF, NOON)
    del fcc.events[0]["file_manager_id"]
    assert fetch(source, source.list_files(DAY)[0]) == PDF


@pytest.mark.parametrize("status_of_nothing", [None, 200, 404, 500])
@pytest.mark.parametrize("count", [0, 6, 7])
def test_every_page_is_read_however_the_feed_ends(
    fcc, source, small_pages, status_of_nothing, count
):
    fcc.status_of_nothing = status_of_nothing
    upload_many(fcc, count)
    assert len(source.list_files(DAY)) == count


def test_faults_partway_through_a_day_lose_nothing(fcc, source, small_pages):
    upload_many(fcc, 7)
    fcc.fail("offset=3", 503, "cut_off", "short", "html")
    assert len(source.list_files(DAY)) == 7


@pytest.mark.parametrize(
    "fault",
    [
        503,
        404,
        "html",
        (200, {}, b'{"status": "success", "statusMessage": "EntityId is missing."}'),
        (200, {}, b'{"status": "error", "message": "Timeout", "history": []}'),
        (200, {}, b'{"status": "success", "history": [{"fileId": "renamed"}]}'),
    ],
)
def test_a_day_with_an_unread_page_is_an_error(fcc, source, small_pages, fault):
    upload_many(fcc, 7)
    fcc.fail("history", None, None, *[fault] * 2 * ATTEMPTS)
    with pytest.raises(SourceError):
        source.list_files(DAY)


def test_a_day_whose_later_pages_always_fail_is_read_whole(fcc, source, small_pages):
    upload_many(fcc, 7)
    fcc.fail("offset=6", *[503] * ATTEMPTS)
    assert len(source.list_files(DAY)) == 7


def test_a_cap_on_paging_is_seen_through(fcc, source, small_pages, monkeypatch):
    monkeypatch.setattr(api, "SUSPECTED_PAGING_CAP", 6)
    fcc.paging_cap = 6
    upload_many(fcc, 8)
    assert len(source.list_files(DAY)) == 8


def test_a_feed_that_repeats_itself_is_an_error(fcc, source, small_pages):
    fcc.ignores_offset = True
    upload_many(fcc, 4)
    with pytest.raises(SourceError, match="same page"):
        source.list_files(DAY)


def test_markets_are_asked_for_once_and_no_filing_waits_on_them(fcc, tmp_path):
    upload_many(fcc, 2)
    fcc.fail("facility/search", *[503] * ATTEMPTS)
    markets = [open_source("fcc", tmp_path).list_files(DAY)[1].get("market") for _ in range(3)]
    assert markets == [None, "MARKET 1001", "MARKET 1001"]
    assert len(fcc.asked("facility/search")) == ATTEMPTS + 1


@pytest.mark.parametrize(
    ("path", "office", "buyer"),
    [
        ("Federal/President/Jane Roe/Orders/KAAA", "President", "Jane Roe"),
        ("Federal/President", "President", None),
        ("Federal/US Senate/Invoices/Roe for Senate", "US Senate", "Roe for Senate"),
        ("Non-Candidate Issue Ads/State House/Signed NAB", None, "State House"),
        ("State/JANE ROE FOR NM STATE SENATE", None, "JANE ROE FOR NM STATE SENATE"),
        ("State/STATE REPRESENTATIVE/Pat Doe/Pat Doe", "STATE REPRESENTATIVE", "Pat Doe"),
        ("Local/Mayor/Candidate Agreement Form", "Mayor", None),
    ],
)
def test_office_and_buyer_come_from_the_path(path, office, buyer):
    described = folder_paths.describe(f"Political Files/2020/{path}")
    assert (described["office"], described["buyer"]) == (office, buyer)


def test_recorded_history_rows(fcc, source, shared):
    recorded = json.loads((shared / "fcc-samples" / "file-history_wwlp_2026.json").read_text())
    fcc.events = recorded["history"][::-1]
    rows = source.list_files(date(2026, 7, 21))
    states = sorted(row["availability"] for row in rows)
    assert states == ["available"] * 3 + ["withdrawn"] * 4
    assert {(row["call_sign"], row["office"]) for row in rows} == {("WWLP", "US House")}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Federal/US Senate/Texas/Jane Roe", ["us_senate", "TX", None, "Jane Roe"]),
        ("Federal/US Senate/Texas", ["us_senate", "TX", None, None]),
        ("Federal/US House/TX-07/Roe/Invoices", ["us_house", "TX", "07", "Roe"]),
        ("Federal/US House/nj02/Roe", ["us_house", "NJ", "02", "Roe"]),
        ("Federal/US House/West Virginia/2nd District/Roe", ["us_house", "WV", "02", "Roe"]),
        ("Federal/US House/Montana/At-Large/Roe", ["us_house", "MT", "00", "Roe"]),
        ("Federal/US House/Al/Orders", ["us_house", None, None, "Al"]),
        ("Federal/US Senate/Texas Forever", ["us_senate", None, None, "Texas Forever"]),
        ("State/Missouri/Governor/Doe", ["governor", "MO", None, "Doe"]),
        ("State/Lt Governor/Doe", ["state", None, None, "Doe"]),
        ("State/Texas Senate/District 12/Doe", ["state", "TX", None, "Doe"]),
        ("Local/Washington County/Sheriff/Doe", ["local", None, None, "Doe"]),
        ("Non-Candidate Issue Ads/US Senate/Maine/Roe PAC", ["us_senate", "ME", None, "Roe PAC"]),
        ("Non-Candidate Issue Ads/Yes on 1", [None, None, None, "Yes on 1"]),
    ],
)
def test_the_race_is_kept_apart_from_the_buyer(path, expected):
    described = folder_paths.describe(f"Political Files/2020/{path}")
    columns = ["folder_office", "folder_state", "folder_district", "buyer"]
    assert [described[name] for name in columns] == expected


@given(st.lists(st.sampled_from(["Federal", "US House", "TX", "7", "2020", "Orders"]) | st.text()))
def test_any_path_fits_the_listing(levels):
    [row] = LISTING.from_rows([folder_paths.describe("/".join(levels))]).to_pylist()
    assert row["folder_state"] in (None, *STATES)
    assert row["folder_district"] is None or len(row["folder_district"]) == 2
