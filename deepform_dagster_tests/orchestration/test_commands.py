"""`deepform run`, `backfill`, `train` and `promote`."""

import csv
import re
import shutil
import signal
import subprocess
import sys

import dagster as dg
import pytest
from typer.testing import CliRunner

from deepform_dagster import samples
from deepform_dagster.cli import app
from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.orchestration import runner
from deepform_dagster.pipeline import listing, plan, reading
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest, publish, released
from deepform_dagster_tests.pipeline.test_faults import read_without_a_program
from deepform_dagster_tests.pipeline.test_release import spoil_releases
from deepform_dagster_tests.sources.fcc_server import FACILITIES

MAIN = "from deepform_dagster.cli import main; main()"
DIE_AT_READING = """
import signal
from deepform_dagster.cli import main
from deepform_dagster.pipeline import reading
reading.read_files = lambda *_: signal.raise_signal(signal.SIGKILL)
main()
"""


SAY_WHAT_IS_LOADED = """
import atexit, sys
from deepform_dagster.cli import main
atexit.register(lambda: print("Loaded:", *{"dagster", "mlflow", "pandas"} & set(sys.modules)))
main()
"""


def deepform(*arguments, exit_code=0, typed=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)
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
    assert "2020: 3 files (1 failed)" in output and str(home / "release/2020") in output
    assert re.search(r"Skipped 1 file: .*empty.* \(empty.pdf\)", output)
    assert "Buys changed: 2 new; the total rose by $" in output
    assert "`deepform stations` and `deepform fec`" in output
    assert "0 listed, 0 read, 0 extracted" in deepform("run", folder)

    folder_with(folder, 3)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "_read", read_without_a_program)
        assert "tesseract is not installed" in deepform("run", folder, exit_code=1)
    assert "0 listed, 1 read, 1 extracted" in deepform("run", folder)
    assert [row["file_id"] for row in documents(home)] == ["empty", "order-1", "order-2", "order-3"]
    assert "enabled: false" in (home / "dagster/dagster.yaml").read_text()


def test_a_run_with_nothing_new_loads_neither_dagster_nor_mlflow(registry, tmp_path):
    deepform("run", folder_with(tmp_path / "in", 1))
    command = [sys.executable, "-c", SAY_WHAT_IS_LOADED, "run", tmp_path / "in"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    assert "Buys changed: none." in lines and lines[-1] == "Loaded:"


def test_one_run_mends_whatever_can_be_made_again(registry, home, tmp_path, caplog):
    folder = folder_with(tmp_path / "in", 1, 2)
    deepform("run", folder)
    whole = released(home)
    for patterns in (
        ["documents/*", "tokens/*", "pdfs/*/*"],
        ["line_items/*", "sponsors/*.parquet", "buy_ids/*.parquet", "builds/*.parquet"],
        ["readings/*.parquet", "extractions/*.parquet", "*/manifest.json"],
    ):
        for path in (path for pattern in patterns for path in home.glob(f"lake/{pattern}")):
            path.write_bytes(path.read_bytes()[:40])
        shutil.rmtree(home / "release")
        deepform("run", folder)
        assert released(home) == whole
    assert "is damaged. What it held will be worked out again." in caplog.text


def test_a_refused_release_exits_1_until_it_passes(registry, home, tmp_path, monkeypatch):
    folder = folder_with(tmp_path / "in", 1)
    deepform("run", folder)
    before = released(home)
    with monkeypatch.context() as patch:
        spoil_releases(patch, "sponsors", lambda rows: rows[:0])
        for _ in range(2):
            output = deepform("run", folder_with(folder, 2), exit_code=1)
            assert "2020: `amount` in sponsors does not add up" in output
    assert released(home) == before
    assert "Buys changed: 1 new" in deepform("run", folder)


def test_forget_lists_and_asks_and_then_publishes(registry, home, tmp_path):
    for name, number in (("in", 1), ("wrong", 2)):
        deepform("run", folder_with(tmp_path / name, number))
    assert "wrong/order-2.pdf" in deepform("forget", tmp_path / "wrong", typed="n\n", exit_code=1)
    assert len(documents(home)) == 2
    assert "Buys changed: 1 removed" in deepform("forget", tmp_path / "wrong", typed="y\n")
    assert [row["file_id"] for row in documents(home)] == ["order-1"]
    deepform("forget", "order-1", "--yes")
    assert released(home) == {}
    assert "1 listed, 0 read" in deepform("run", tmp_path / "wrong")


def test_a_damaged_history_is_named_with_a_remedy_that_works(registry, home, tmp_path):
    deepform("run", folder_with(tmp_path / "in", 1))
    for number, name in enumerate(["history/runs.db", "history/runs/index.db"], start=2):
        (home / "dagster" / name).write_bytes(b"damaged" * 999)
        with pytest.raises(DeepformError, match=f"{name} is damaged: delete it"):
            deepform("run", folder_with(tmp_path / "in", number))
        (home / "dagster" / name).unlink()
        deepform("run", tmp_path / "in")
        assert len(documents(home)) == number


@pytest.mark.parametrize("text", ["\0", "nux", "nux: 7"])
def test_damaged_dagster_settings_are_named(registry, home, tmp_path, text):
    (home / "dagster").mkdir()
    (home / "dagster" / "dagster.yaml").write_text(text)
    with pytest.raises(DeepformError, match=r"dagster.yaml is not valid .* delete it"):
        deepform("run", folder_with(tmp_path / "in", 1))


@pytest.mark.skipif(sys.platform != "linux", reason="macOS does not enforce the limit")
def test_a_low_memory_limit_gets_one_line(home):
    command = ["sh", "-c", 'ulimit -v 700000; exec "$0" -c "$1" run', sys.executable]
    result = subprocess.run([*command, MAIN], capture_output=True, text=True)
    assert result.stderr == "deepform: out of memory: `ulimit -v` allows only 683 MB\n"


def test_an_overwritten_buy_is_named_in_the_summary_and_by_forget(registry, home, tmp_path):
    path = folder_with(tmp_path / "in") / "order.pdf"
    for number in (1, 2):
        path.write_bytes(filing(number).pdf)
        output = deepform("run", path.parent)
    assert f"still counted: order~{sha256_of(filing(1).pdf)[:8]}." in output
    assert "with the files that it overwrote" in deepform("forget", path, typed="n", exit_code=1)


@pytest.mark.parametrize(("forbidden", "requests"), [(1, 3), (3, 2)])
def test_one_forbidden_file_alone_in_its_day_is_no_block(registry, home, fcc, forbidden, requests):
    uploads = [fcc.upload(filing(n).pdf, f"2020-0{n}-01T09:00") for n in (1, 2, 3)]
    fcc.forbidden = {upload.download_id for upload in uploads[:forbidden]}
    assert "refused us" in deepform("backfill", "--year", "2020", "--station", "KAAA", exit_code=1)
    assert len(fcc.asked("/download/")) == requests
    assert len(fcc.downloads) == len(uploads) - forbidden


def test_a_block_ends_in_a_release_of_what_was_fetched(registry, home, fcc):
    uploads = [fcc.upload(filing(n).pdf, f"2020-10-01T0{n}:00") for n in (1, 2, 3)]
    fcc.upload(filing(4).pdf, "2020-10-20T09:00")
    for upload in uploads[1:]:
        fcc.fail(upload.download_id, 403)
    output = deepform("backfill", "--from", "2020-10-01", "--to", "2020-10-20", exit_code=1)
    assert "403" in output and uploads[2].download_id in fcc.requests[-1].url
    assert [row["file_id"] for row in documents(home) if row["buy_id"]] == [uploads[0].file_id]


def test_a_long_backfill_publishes_as_it_goes(registry, home, fcc, monkeypatch):
    first = fcc.upload(filing(1).pdf, "2020-10-01T09:00")
    fcc.upload(filing(2).pdf, "2020-10-02T09:00")
    read_files, seen = reading.read_files, []

    def note_the_release(*arguments):
        seen.append([row["file_id"] for row in documents(home)] if released(home) else [])
        return read_files(*arguments)

    monkeypatch.setattr(reading, "read_files", note_the_release)
    monkeypatch.setattr(plan, "DAYS_PER_RUN", 1)
    monkeypatch.setattr(runner, "SECONDS_BETWEEN_RELEASES", 0)
    deepform("backfill", "--from", "2020-10-01", "--to", "2020-10-02")
    assert seen == [[], [first.file_id]] and len(documents(home)) == 2


def test_a_killed_command_is_finished_by_the_next(registry, home, tmp_path):
    folder = folder_with(tmp_path / "in", 1, 2)
    command = [sys.executable, "-c", DIE_AT_READING, "run", folder]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert released(home) == {}
    deepform("run", folder)
    undisturbed = Lake.at(tmp_path / "undisturbed")
    ingest(undisturbed, folder, listing.today())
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


def test_ctrl_c_ends_the_command_and_is_not_retried(registry, home, tmp_path, monkeypatch):
    calls = []

    def interrupt(*_):
        calls.append(1)
        raise dg.DagsterExecutionInterruptedError  # what Dagster turns the signal into

    monkeypatch.setattr(reading, "read_files", interrupt)
    deepform("run", folder_with(tmp_path / "in", 1), exit_code=130)
    assert len(calls) == 1 and released(home) == {}


def test_a_day_or_station_that_cannot_be_listed_holds_up_no_other(registry, home, fcc):
    lost = fcc.upload(filing(1).pdf, "2020-10-01T09:00")
    later = fcc.upload(filing(2).pdf, "2020-10-02T09:00")
    other = fcc.upload(filing(3).pdf, "2020-03-05T09:00", station="WBBB")
    fcc.fail("startDate=2020-10-01", *[503] * 50)
    output = deepform("backfill", "--from", "2020-10-01", "--to", "2020-10-02", exit_code=1)
    assert "Incomplete: could not list 2020-10-01: " in output
    assert [row["file_id"] for row in documents(home)] == [later.file_id]
    fcc.fail(f"entityId={FACILITIES[lost.station]}", *[503] * 50)
    assert "could not walk" in deepform("backfill", "--year", "2020", exit_code=1)
    assert {row["file_id"] for row in documents(home)} == {later.file_id, other.file_id}


def test_a_home_that_dagster_would_misread_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPFORM_HOME", str(tmp_path / "why?"))
    with pytest.raises(DeepformError, match="set DEEPFORM_HOME"):
        deepform("run")
    assert not list(tmp_path.iterdir())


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
