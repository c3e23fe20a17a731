from contextlib import suppress

import dagster as dg
import pyarrow as pa
import pytest

from deepform_dagster.orchestration import reports
from deepform_dagster.orchestration.build import build_definitions
from deepform_dagster.orchestration.jobs import config_of
from deepform_dagster.orchestration.partitions import range_tags
from deepform_dagster.pipeline import listing
from deepform_dagster.pipeline.current import current
from deepform_dagster.sources.opening import open_source
from deepform_dagster_tests.pipeline.helpers import DAY, filing, folder_with, ingest, released
from deepform_dagster_tests.pipeline.test_release import spoil_releases

NO_REFERENCES = {"facility_table has_rows", "fec_tables has_rows"}


def facts(result, asset):
    events = result.get_asset_materialization_events()
    [*_, last] = (e for e in events if e.asset_key == dg.AssetKey(asset))
    return {name: entry.value for name, entry in last.materialization.metadata.items()}


def failed_checks(result):
    checks = result.get_asset_check_evaluations()
    assert checks
    return {f"{c.asset_key.to_user_string()} {c.check_name}" for c in checks if not c.passed}


def failure(result):
    [event] = result.get_step_failure_events()
    assert not [each for each in result.all_events if each.is_step_up_for_retry]
    return event.step_failure_data.user_failure_data.description


def test_every_asset_is_described_and_retried_and_no_schedule_starts_by_itself():
    defs = build_definitions()
    dg.Definitions.validate_loadable(defs)
    for asset in defs.assets:
        assert all(spec.description for spec in asset.specs)
        assert asset.op.retry_policy and asset.op.pool
    assert {each.default_status for each in defs.schedules} == {dg.DefaultScheduleStatus.STOPPED}


def test_the_samples_go_from_listing_to_release_with_no_config(execute, home):
    result = execute("ingest", "2020-10-01")
    assert result.success and not failed_checks(result)
    assert facts(result, "ocr_pages")["pages_by_ocr"] > 0
    assert not (home / "searchable").exists()
    result = execute("release", "2020")
    assert result.success and failed_checks(result) == NO_REFERENCES
    assert facts(result, "ad_dataset")["holds"]["buys"] > 0
    assert (home / "release/2020/documents.parquet").is_file()
    assert execute("make_searchable", "2020-10-01").success
    assert len(list((home / "searchable").glob("*.pdf"))) == 1


def test_a_range_of_days_is_one_run_that_records_each_day(execute, instance, fcc, lake):
    fcc.upload(filing(1).pdf, "2020-10-01T09:00")
    fcc.upload(filing(2).pdf, "2020-10-03T09:00")
    days = ["2020-10-01", "2020-10-02", "2020-10-03"]
    result = execute("ingest", None, config_of("fcc_filings", source="fcc"), range_tags(days))
    made = [event.materialization for event in result.get_asset_materialization_events()]
    for asset in ("fcc_filings", "filing_pdfs", "ocr_pages", "extracted_documents"):
        own = [each for each in made if each.asset_key == dg.AssetKey(asset)]
        for count in ("files", "new" if asset == "fcc_filings" else "done_in_this_run"):
            counts = {each.partition: each.metadata[count].value for each in own}
            assert counts == dict(zip(days, [1, 0, 1], strict=True))
    assert instance.get_materialized_partitions(dg.AssetKey("token_parquet")) == set(days)
    assert current(lake).documents["status"].to_pylist() == ["ok", "ok"]


def test_a_station_walk_feeds_the_daily_listing(execute, instance, fcc, lake, home):
    fcc.upload(filing(1).pdf, "2020-10-01T09:00")
    assert execute("list_stations").success
    stations = instance.get_dynamic_partitions("stations")
    assert facts(execute("walk_station", "1001"), "station_filings")["new"] == 1
    unwalked = listing.unwalked_stations(lake, open_source("fcc", home), stations, 2020)
    assert unwalked == [s for s in stations if s != "1001"]
    assert execute("catch_up", "2020-10-01").success
    assert current(lake).documents["status"].to_pylist() == ["ok"]


def test_a_block_stops_the_run_without_a_retry_and_keeps_what_was_fetched(execute, fcc):
    uploads = [fcc.upload(filing(n).pdf, f"2020-10-01T0{n}:00") for n in (1, 2)]
    fcc.fail(uploads[1].download_id, 403)
    config = config_of("fcc_filings", source="fcc")
    assert "403" in failure(execute("ingest", "2020-10-01", config))
    fcc.heal()
    assert execute("ingest", "2020-10-01", config).success
    assert list(fcc.downloads.values()) == [1, 1]


@pytest.mark.parametrize(
    ("job", "key", "config", "message"),
    [
        ("ingest", None, None, "needs a partition"),
        ("ingest", "2020-10-01", config_of("fcc_filings", source="nowhere"), "no such file"),
        ("release", "2021", None, "not an election year"),
        ("train", "mine", config_of("label_manifest", path="nowhere.csv"), "nowhere.csv"),
        ("train", "../mine", config_of("label_manifest", path="x.csv"), "letters, digits"),
    ],
)
def test_a_wrong_key_or_path_is_refused_before_any_write(execute, home, job, key, config, message):
    description = failure(execute(job, key, config))
    assert message in description and "\n" not in description
    assert not (home / "lake").exists()


@pytest.mark.parametrize("key", ["2011-01-01", "2999-01-01", "2020-13-01", "2020-1-1", "today"])
def test_a_wrong_day_is_refused_before_any_write(execute, home, key):
    with suppress(ValueError, dg.DagsterError):  # Dagster refuses some before there is a run
        assert f"'{key}' is not a day" in failure(execute("ingest", key))
    assert not (home / "lake").exists()


def test_a_release_that_fails_a_check_fails_its_run(
    execute, instance, lake, home, tmp_path, monkeypatch
):
    ingest(lake, folder_with(tmp_path / "in", 1))
    spoil_releases(monkeypatch, "stations", lambda rows: rows[:0])
    result = execute("release", "2020")
    assert failed_checks(result) - NO_REFERENCES == {"release/stations totals_agree"}
    assert "not published" in failure(result)
    assert not instance.get_materialized_partitions(dg.AssetKey("ad_dataset"))
    assert released(home) == {}


def test_the_release_can_be_selected_by_its_own_name(execute, lake, home, tmp_path):
    ingest(lake, folder_with(tmp_path / "in", 1))
    result = execute("release", "2020", asset_selection=[dg.AssetKey("ad_dataset")])
    assert facts(result, "ad_dataset")["changed"]["new"] == 1
    assert "2020/buys.csv" in released(home)


def test_the_reference_tables_are_counted_and_versioned(execute, instance, home):
    def version():
        record = instance.get_latest_data_version_record(dg.AssetKey("fec_tables"))
        return record.asset_materialization.tags["dagster/data_version"]

    assert failed_checks(execute("link")) == NO_REFERENCES
    empty = version()
    (home / "fec").mkdir()
    (home / "fec/cm.txt").write_text("C00000001|FRIENDS OF ROE|||||IA||P|H|DEM|Q|||\n")
    (home / "fec/cn.txt").write_text("H0IA00001|ROE, JO|DEM|2020|IA|H|01|C|C|C00000001|||||\n")
    result = execute("link")
    assert failed_checks(result) == {"facility_table has_rows"}
    assert facts(result, "fec_tables")["dagster/row_count"] == 1 and version() != empty


def test_checks_fail_for_files_that_are_waiting(execute, lake, home, tmp_path):
    folder = folder_with(tmp_path / "in", 1, 2)
    listing.list_days(lake, open_source(str(folder), home), [DAY])
    assert failed_checks(execute("release", "unknown")) - NO_REFERENCES == {
        "ad_dataset nothing_waiting"
    }
    (folder / "order-2.pdf").unlink()
    assert failed_checks(execute("catch_up", "2020-10-01")) == {"filing_pdfs nothing_to_retry"}


def test_the_schema_check_names_each_fault():
    schema = pa.schema([("page", pa.int32()), ("token", pa.string()), ("x0", pa.float32())])
    table = pa.table({"page": ["1"], "token": pa.array([None], pa.string())})
    result = reports.schema_check([table], schema, ["token"])
    assert not result.passed
    assert result.metadata["faults"].value == "page is not int32; token has blanks; x0 is not float"


def test_the_s3_resource_holds_the_lake_and_the_source(s3, registry, instance, monkeypatch):
    monkeypatch.setenv("DEEPFORM_LAKE", "s3://bucket/deepform")
    monkeypatch.setenv("DEEPFORM_SOURCE", "s3://bucket/inbox")
    s3.objects["bucket/inbox/order.pdf"] = filing(1).pdf
    for job, key in (("ingest", "2020-10-01"), ("release", "2020")):
        job_def = build_definitions().resolve_job_def(job)
        job_def.execute_in_process(instance=instance, tags={"dagster/partition": key})
    assert (
        b"s3://bucket/inbox/order.pdf" in s3.objects["bucket/deepform/release/2020/documents.csv"]
    )
