import os
import socket
import subprocess
from dataclasses import replace
from datetime import date, datetime, timedelta

import dagster as dg
import pytest

from deepform_dagster.models.model import shipped_model
from deepform_dagster.orchestration import automation
from deepform_dagster.orchestration.runs import COMMAND_TAG, runs_under_way
from deepform_dagster.pipeline import listing, reading
from deepform_dagster.pipeline.corrections import record
from deepform_dagster.pipeline.current import current
from deepform_dagster.pipeline.plan import config_of, day_ranges
from deepform_dagster.sources.fcc.times import EASTERN
from deepform_dagster.sources.opening import open_source
from deepform_dagster.workshop.evaluation import Report
from deepform_dagster.workshop.recipe import Trained
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest


@pytest.fixture
def instance():
    """Schedules and sensors need one that is stored."""
    with dg.instance_for_test() as opened:
        yield opened


@pytest.fixture
def tick(defs, instance):
    cursors = {}

    def evaluate(name):
        context = dg.build_sensor_context(
            instance, cursors.get(name), definitions=defs, resources=defs.resources
        )
        with context:
            outcome = defs.resolve_sensor_def(name).evaluate_tick(context)
        cursors[name] = outcome.cursor
        return outcome.run_requests

    return evaluate


def launch(execute, request, job=None):
    job, selection = job or request.job_name, request.asset_selection
    assert execute(job, None, request.run_config, request.tags, asset_selection=selection).success


def test_a_night_lists_recent_days_and_finishes_an_older_one(
    defs, instance, execute, fcc, lake, home
):
    fcc.upload(filing(1).pdf, "2020-05-01T09:00")
    fcc.upload(filing(2).pdf, "2020-10-09T23:30")
    listing.list_days(lake, open_source("fcc", home), [date(2020, 5, 1)])
    context = dg.build_schedule_context(
        instance,
        datetime(2020, 10, 10, 3, tzinfo=EASTERN),
        repository_def=defs.get_repository_def(),
        resources=defs.resources,
    )
    with context:
        requests = defs.resolve_schedule_def("nightly").evaluate_tick(context).run_requests
    assert [request.run_key for request in requests] == ["list 2020-10-07", "finish 2020-05-01"]
    for request in requests:
        launch(execute, request, "ingest")
    assert current(lake).documents["status"].to_pylist() == ["ok", "ok"]
    assert not [each for each in fcc.requests[1:] if "2020-05-01" in each.url]


def test_a_dropped_file_is_ingested_and_then_released(tick, execute, home):
    assert tick("drop_folder") == tick("refresh_releases") == []
    folder_with(home / "drop", 1)
    [request] = tick("drop_folder")
    assert tick("drop_folder")[0].run_key == request.run_key
    launch(execute, request, "ingest")
    assert tick("drop_folder") == []
    for job in ("link", "release"):
        [request] = tick("refresh_releases")
        assert request.job_name == job
        launch(execute, request)
    assert tick("refresh_releases") == []
    assert "order-1" in (home / "release/2020/documents.csv").read_text()


def test_a_new_champion_extracts_again_and_reads_nothing(
    tick, execute, instance, registry, lake, tmp_path
):
    ingest(lake, folder_with(tmp_path / "in", 1))
    assert tick("new_champion") == []
    readings = reading.STAGE.table(lake).version()
    model = replace(shipped_model(), file_count=1, folder=None)
    registry.set_champion(registry.register(Trained(model, Report({}, []), {}, {})))
    [request] = tick("new_champion")
    assert request.job_name == "reextract"
    launch(execute, request)
    recorded = instance.get_latest_data_version_record(dg.AssetKey("trained_model"))
    assert recorded.asset_materialization.tags["dagster/data_version"] == model.version
    assert current(lake).documents["model_version"].to_pylist() == [model.version]
    assert model.version != shipped_model().version
    assert reading.STAGE.table(lake).version() == readings
    assert tick("new_champion") == []


def test_what_was_fetched_before_a_block_is_read_without_asking_the_fcc(tick, execute, fcc, lake):
    uploads = [fcc.upload(filing(n).pdf, f"2020-10-01T0{n}:00") for n in (1, 2, 3)]
    for upload in uploads[1:]:
        fcc.fail(upload.download_id, 403)
    assert not execute("ingest", "2020-10-01", config_of("fcc_filings", source="fcc")).success
    asked = len(fcc.requests)
    [request] = tick("new_champion")
    launch(execute, request)
    assert current(lake).documents["status"].to_pylist().count("ok") == 1
    assert len(fcc.requests) == asked and tick("new_champion") == []


def test_changed_labels_ask_for_training_once(tick, home):
    assert tick("new_labels") == []
    folder_with(home / "labels" / "pdfs", 1)
    manifest = home / "labels" / "mine.csv"
    manifest.write_text("file_id,contract_num\norder-1,1\n")
    [first], [again] = tick("new_labels"), tick("new_labels")
    manifest.write_text("file_id,contract_num\norder-1,2\n")
    [changed] = tick("new_labels")
    assert first.run_key == again.run_key != changed.run_key
    config = {"path": str(manifest), "pdfs": str(home / "labels" / "pdfs")}
    assert changed.run_config["ops"]["label_manifest"]["config"] == config


def test_corrections_ask_for_training_after_a_pause(tick, lake, monkeypatch):
    record.append(lake, record.change("reviewer", [{"sha256": "0" * 64, "action": "accept"}]))
    assert tick("new_labels") == []
    monkeypatch.setattr(automation, "REVIEW_PAUSE", timedelta())
    assert [request.job_name for request in tick("new_labels")] == ["retrain"]


def test_the_run_of_a_killed_command_is_ended(instance):
    with subprocess.Popen(["true"]) as gone:
        pass
    runs = [
        instance.add_run(
            dg.DagsterRun(
                "ingest",
                status=dg.DagsterRunStatus.STARTED,
                tags={COMMAND_TAG: f"{socket.gethostname()} {process}"},
            )
        )
        for process in (os.getpid(), gone.pid)
    ]
    assert [run.run_id for run in runs_under_way(instance)] == [runs[0].run_id]
    assert instance.get_run_by_id(runs[1].run_id).is_failure


def test_days_are_grouped_into_short_consecutive_runs():
    days = [date(2020, 1, day) for day in (*range(1, 17), 20, 21, 30)]
    runs = [(run[0].day, run[-1].day) for run in day_ranges(days)]
    assert runs == [(1, 14), (15, 16), (20, 21), (30, 30)]
