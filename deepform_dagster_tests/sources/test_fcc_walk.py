import csv
import json

import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import listing
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.sources.fcc.connection import ATTEMPTS
from deepform_dagster.sources.opening import open_source
from deepform_dagster.sources.source import SourceError
from deepform_dagster_tests.sources.helpers import names, walked

NOON = "2020-10-01T12:00"
PDF = b"%PDF-1.4\n1 0 obj\nendobj\n%%EOF\n"
YEAR = "Political Files/2020"


@pytest.fixture
def lake(tmp_path):
    return Lake.at(tmp_path)


def reply(**envelope):
    return 200, {}, json.dumps(envelope).encode()


def is_walked(lake, source, year=2020):
    return not listing.unwalked_stations(lake, source, ["1001"], year)


def test_the_walk_reaches_every_depth_and_skips_empty_folders(fcc, source):
    fcc.upload(PDF, NOON, name="deep", folder=f"{YEAR}/State/Lee/Orders/KAAA")
    fcc.upload(PDF, "2022-01-05T09:00", name="late", folder=YEAR)
    assert source.stations("TV") == ["1001", "1002", "1003"]
    assert names(walked(source, "1001")) == ["deep.pdf", "late.pdf"]
    assert len(fcc.asked("folder/id")) == 5


def test_an_election_takes_the_year_before_and_the_start_of_the_year_after(fcc, source):
    for name, at in {
        "midterm": "2018-10-01",
        "primary": "2019-11-01",
        "general": "2020-10-01",
        "invoice": "2021-01-12",
        "mayor": "2021-10-01",
    }.items():
        fcc.upload(PDF, at, name=name, folder=f"Political Files/{at[:4]}/Federal")
    assert names(walked(source, "1001")) == ["general.pdf", "invoice.pdf", "primary.pdf"]
    assert names(walked(source, "1001", 2021)) == ["invoice.pdf", "mayor.pdf"]


@pytest.mark.parametrize("status_of_nothing", [None, 200, 404])
@pytest.mark.parametrize("omits_empty_folders", [False, True])
def test_a_station_with_no_folder_is_walked_at_once(
    fcc, source, lake, status_of_nothing, omits_empty_folders
):
    fcc.status_of_nothing, fcc.omits_empty_folders = status_of_nothing, omits_empty_folders
    assert not listing.walk_station(lake, source, "KAAA", 2020)
    assert len(fcc.asked("folder/path")) == 3
    assert is_walked(lake, source)
    assert listing.walks(lake).read()["call_sign"].to_pylist() == ["KAAA-TV"]


@pytest.mark.parametrize("endpoint", ["folder/path", "folder/id"])
@pytest.mark.parametrize(
    "fault",
    [
        reply(status="error", statusCode=500),
        reply(status="error"),
        reply(status="error", statusCode=400, statusMessage="EntityId is missing."),
        reply(status="success", statusCode=200, statusMessage="EntityId is missing."),
        reply(status="error", message="Entity not found"),
        reply(),
    ],
)
def test_an_error_does_not_pass_for_an_empty_folder(fcc, source, lake, endpoint, fault):
    fcc.upload(PDF, NOON)
    fcc.fail(endpoint, *[fault] * ATTEMPTS)
    with pytest.raises(SourceError):
        listing.walk_station(lake, source, "1001", 2020)
    assert not is_walked(lake, source)
    assert listing.walk_station(lake, source, "1001", 2020).num_rows == 1


@pytest.mark.parametrize("folder", [YEAR, f"{YEAR}/Federal"])
def test_a_walk_short_of_the_count_keeps_its_files_and_is_not_done(fcc, source, lake, folder):
    fcc.upload(PDF, NOON)
    fcc.file_counts[folder] = 1893
    with pytest.raises(SourceError, match="counts 1,893 files but lists 1"):
        listing.walk_station(lake, source, "1001", 2020)
    assert listing.listed_files(lake).read().num_rows == 1
    assert not is_walked(lake, source)


@pytest.mark.parametrize("good_replies", [0, 1])
def test_a_reply_with_no_folder_is_held_to_its_parents_count(fcc, source, good_replies):
    fcc.upload(PDF, NOON)
    fcc.fail("folder/id", *[None] * good_replies, reply(status="success"))
    [walk] = source.walk("1001", 2020)
    assert walk.faults == [f"{YEAR} counts 1 files but lists 0"]


def test_an_empty_folder_may_come_with_no_folder_key(fcc, source):
    fcc.fail("folder/path", reply(status="success", folder=[{"entity_folder_id": "ab"}]))
    fcc.fail("folder/id", reply(status="success"))
    assert walked(source, "1001") == []


def test_a_folder_wrongly_counted_as_empty_is_entered_after_all(fcc, source):
    fcc.upload(PDF, NOON)
    fcc.file_counts[f"{YEAR}/Federal"] = 0
    assert len(walked(source, "1001")) == 1


def test_a_folder_that_fails_hides_no_other(fcc, source):
    for name in ("Federal", "State"):
        fcc.upload(PDF, NOON, name=name, folder=f"{YEAR}/{name}")
    fcc.fail(f"{YEAR}/Federal".encode().hex(), *[503] * ATTEMPTS)
    [walk] = source.walk("1001", 2020)
    assert (names(walk.files), len(walk.faults)) == (["State.pdf"], 1)


def test_a_walk_for_some_words_does_not_stand_for_a_whole_one(fcc, lake, tmp_path, monkeypatch):
    everything = open_source("fcc", tmp_path)
    monkeypatch.setenv("DEEPFORM_FCC_WORDS", "invoice")
    invoices = open_source("fcc", tmp_path)
    listing.walk_station(lake, invoices, "1001", 2020)
    assert (is_walked(lake, invoices), is_walked(lake, everything)) == (True, False)


def test_only_the_walk_of_an_election_under_way_runs_out(fcc, source, lake, monkeypatch):
    years = 2020, listing.today().year
    for year in years:
        listing.walk_station(lake, source, "1001", year)
    assert [is_walked(lake, source, year) for year in years] == [True, True]
    monkeypatch.setattr(listing, "WALK_LASTS", listing.timedelta())
    assert [is_walked(lake, source, year) for year in years] == [True, False]


def test_a_walk_over_many_stations_asks_for_their_list_once(fcc, tmp_path):
    for station in open_source("fcc", tmp_path).stations("TV"):
        walked(open_source("fcc", tmp_path), station)  # each in a run of its own
    assert len(fcc.asked("tv/facility/getall")) == 1


@pytest.mark.parametrize(
    ("station", "name"), [("KAAA-TV", "KAAA"), ("KAAA-TV", "1001"), ("Cable", "002460")]
)
def test_a_station_is_found_without_the_list_of_cable_systems(fcc, source, station, name):
    fcc.upload(PDF, NOON, station=station)
    assert len(walked(source, name)) == 1
    assert not fcc.asked("cable/getall")


@pytest.mark.parametrize("name", ["KZZZ", "WBBB-AM", "-TV"])
def test_an_unknown_station_is_named(source, name):
    with pytest.raises(DeepformError, match=f"no station '{name}' in TV, CABLE"):
        walked(source, name)


def test_recorded_folder_rows(fcc, source, shared):
    samples = shared / "fcc-samples"
    with (samples / "folder-files_missouri_2019.csv").open(encoding="utf-8") as lines:
        files = list(csv.DictReader(lines))
    fcc.fail("folder/path", (200, {}, (samples / "folder-path_komu_2019.json").read_bytes()))
    fcc.fail("folder/id", reply(status="success", folder={"files": files, "subfolders": []}))
    rows = LISTING.from_rows(walked(source, "1001", 2018)).to_pylist()
    assert len(rows) == len(files)
    assert {row["file_name"].rpartition(".")[2] for row in rows} == {"pdf", "PDF", "docx", "xlsx"}
