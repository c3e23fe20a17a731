"""`deepform run`, `backfill`, `train` and `promote`."""

import csv
import os
import signal
import subprocess
import sys
import time

import dagster as dg
import pytest
from typer.testing import CliRunner

from deepform_dagster import samples
from deepform_dagster.cli import app
from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import reading
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest, publish, released
from deepform_dagster_tests.pipeline.test_faults import read_without_a_program


def deepform(*arguments, exit_code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code
    return result.output


def documents(home):
    with (home / "release/2020/documents.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_run_does_only_what_is_new(registry, home, tmp_path, monkeypatch):
    folder = folder_with(tmp_path / "in", 1, 2)
    (folder / "empty.pdf").touch()
    output = deepform("run", folder)
    assert "3 listed, 3 read, 2 extracted" in output
    assert "2020: 2 files (0 failed)" in output and str(home / "release/2020") in output
    assert "unknown: 1 file (1 failed)" in output and "empty" in output
    assert "0 listed, 0 read, 0 extracted" in deepform("run", folder)

    folder_with(folder, 3)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "_read", read_without_a_program)
        assert "tesseract is not installed" in deepform("run", folder, exit_code=1)
    assert "0 listed, 1 read, 1 extracted" in deepform("run", folder)
    assert [row["file_id"] for row in documents(home)] == ["order-1", "order-2", "order-3"]
    assert "enabled: false" in (home / "dagster/dagster.yaml").read_text()


def test_a_killed_command_is_finished_by_the_next(registry, home, tmp_path):
    folder = folder_with(tmp_path / "in", *range(8))
    command = [sys.executable, "-c", "from deepform_dagster.cli import main; main()", "run", folder]
    with subprocess.Popen(command) as process:
        while not (home / "lake/downloads/manifest.json").exists() and process.poll() is None:
            time.sleep(0.02)
        os.kill(process.pid, signal.SIGKILL)
    assert released(home) == {}
    deepform("run", folder)
    undisturbed = Lake.at(tmp_path / "undisturbed")
    ingest(undisturbed, folder)
    publish(undisturbed)
    assert released(home) == released(tmp_path / "undisturbed")
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        statuses = [run.status.value for run in instance.get_runs(ascending=True)]
    assert statuses == ["FAILURE", "SUCCESS", "SUCCESS", "SUCCESS"]


def test_backfills_by_day_and_by_station(registry, home, fcc):
    first = fcc.upload(filing(1).pdf, "2020-10-01T09:00")
    second = fcc.upload(filing(2).pdf, "2020-03-05T09:00", station="WBBB")
    assert "1 listed" in deepform("backfill", "--from", "2020-09-30", "--to", "2020-10-02")
    assert [row["file_id"] for row in documents(home)] == [first.file_id]
    deepform("backfill", "--year", "2020")
    assert {row["file_id"] for row in documents(home)} == {first.file_id, second.file_id}
    assert list(fcc.downloads.values()) == [1, 1]


def test_a_model_of_the_samples_is_champion_only_by_hand(registry):
    quick = ["--set", "generated_filings=0", "--set", "rounds=5"]
    output = deepform("train", samples.LABELS, "--pdfs", samples.FOLDER, *quick)
    assert "Registered version 2" in output and "The champion stays" in output
    for name, number in (("2", 2), ("shipped", 1)):
        deepform("promote", name)
        assert registry.champion().number == number


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nowhere"], "no such file or folder"),
        (["run", "."], "no PDF files"),
        (["backfill", "--from", "2020-02-30"], "not a day"),
        (["backfill", "--from", "2020-02-02", "--to", "2020-02-01"], "after the last"),
        (["backfill", "--year", "20"], "no folders for the year"),
        (["backfill"], "give either"),
        (["train", "nowhere.csv"], "nowhere.csv"),
        (["train", samples.LABELS, "--pdfs", "nowhere"], "no such folder"),
        (["train", samples.LABELS, "--model", "oracle"], "no model 'oracle'"),
        (["train", samples.LABELS, "--set", "speed=9"], "setting 'speed'"),
    ],
)
def test_a_mistake_is_refused_before_any_write(fcc, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DeepformError, match=message):
        deepform(*arguments)
    assert not list(tmp_path.iterdir())
