"""After any fault, a rerun gives the release that an undisturbed run gives."""

import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from deepform_dagster import samples
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.lake.store import StorageError
from deepform_dagster.pipeline import extraction, reading, stage
from deepform_dagster.pipeline.current import current
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest, publish, released

WRITES = [
    "listed_files/*.parquet",
    "listed_files/manifest.json",
    "pdfs/*/*.pdf",
    "downloads/manifest.json",
    "tokens/*.parquet",
    "readings/manifest.json",
    "line_items/*.parquet",
    "extractions/manifest.json",
    "sponsors/manifest.json",
    "builds/manifest.json",
    "buy_ids/manifest.json",
    "publishing/2020/buys.csv",
    "release/2020/buys.csv",
]


@pytest.fixture
def folder(tmp_path):
    return folder_with(tmp_path / "in", 1, 2, 3)


@pytest.fixture
def undisturbed(folder, tmp_path):
    lake = Lake.at(tmp_path / "undisturbed")
    ingest(lake, folder)
    publish(lake)
    return released(tmp_path / "undisturbed")


def test_runs_killed_at_every_stage(lake, home, folder, undisturbed):
    ingest(lake, folder / "order-1.pdf")
    publish(lake)
    script = "deepform_dagster_tests.pipeline.killed_runs"
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-m", script, folder, *WRITES], check=True, cwd=root)
    assert ingest(lake, folder).read == 0
    publish(lake)
    assert released(home) == undisturbed
    assert not list(home.glob("release/**/.*")) and not (home / "replaced").exists()
    assert not (home / "cache/publishing").exists()


def test_a_disk_that_is_full_at_every_stage(lake, home, folder, undisturbed, monkeypatch):
    replace = Path.replace
    for part in WRITES:

        def fail_or_replace(self, target, part=part):
            if Path(target).match(part):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return replace(self, target)

        with monkeypatch.context() as patch, pytest.raises(StorageError, match="No space left"):
            patch.setattr(Path, "replace", fail_or_replace)
            ingest(lake, folder)
            publish(lake)
        assert "2020/datapackage.json" not in released(home)
        assert not list(home.rglob("*.partial"))
    publish(lake)
    assert released(home) == undisturbed


def test_an_s3_outage_at_every_stage(s3, folder, undisturbed):
    lake = Lake.at("s3://bucket")
    for part in ("listed_files", "pdfs", "tokens", "extractions", "sponsors", "release/2020"):
        s3.fails_from = part
        with pytest.raises(StorageError, match="cannot reach"):
            ingest(lake, folder)
            publish(lake)
        s3.heal()
    publish(lake)
    prefix = "bucket/release/"
    in_s3 = {k.removeprefix(prefix): data for k, data in s3.objects.items() if k.startswith(prefix)}
    assert in_s3 == undisturbed


def test_two_runs_on_one_partition(lake, home, folder, undisturbed):
    def run(_):
        ingest(lake, folder)
        publish(lake)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, range(2)))
    publish(lake)
    assert released(home) == undisturbed


def read_or_die(file):
    return die() if file[0] == sha256_of(filing(2).pdf) else READ(file)


def extract_or_die(model_folder, file):
    return die() if file[0] == sha256_of(filing(2).pdf) else EXTRACT(model_folder, file)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


READ, EXTRACT = reading._read, extraction._extract


@pytest.mark.parametrize(
    ("module", "name", "fatal"),
    [(reading, "_read", read_or_die), (extraction, "_extract", extract_or_die)],
)
def test_a_killed_worker(lake, home, folder, undisturbed, monkeypatch, module, name, fatal):
    with monkeypatch.context() as patch:
        patch.setattr(module, name, fatal)
        ingest(lake, folder)
    assert current(lake).documents["status"].to_pylist() == ["ok", "error", "ok"]
    assert ingest(lake, folder).extracted == 1
    publish(lake)
    assert released(home) == undisturbed


def test_a_file_that_always_kills_its_worker_is_rested(lake, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_read", read_or_die)
    folder = folder_with(tmp_path / "in", 2)
    reads = [ingest(lake, folder).read for _ in range(stage.FAILURES_BEFORE_REST + 1)]
    assert reads == [1] * stage.FAILURES_BEFORE_REST + [0]


def read_without_a_program(file):
    raise FileNotFoundError("tesseract is not installed")


def test_a_fault_of_the_machine_is_tried_again_however_often_it_happened(lake, monkeypatch):
    file = samples.FOLDER / "bridges-kxqw-order.pdf"
    with monkeypatch.context() as patch:
        patch.setattr(reading, "_read", read_without_a_program)
        for _ in range(stage.FAILURES_BEFORE_REST + 1):
            ingest(lake, file)
    assert current(lake).documents["error"].to_pylist() == ["tesseract is not installed"]
    ingest(lake, file)
    assert current(lake).documents["status"].to_pylist() == ["ok"]


def test_a_fault_during_a_second_reading_keeps_the_first(lake, folder, monkeypatch):
    ingest(lake, folder)
    before = current(lake).documents
    monkeypatch.setattr(reading, "READER_VERSION", "next")
    monkeypatch.setattr(reading, "_read", read_without_a_program)
    assert ingest(lake, folder).read == 3
    assert current(lake).documents == before


def test_an_interrupted_step_keeps_what_it_had_done(lake, folder, monkeypatch):
    def interrupt(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(stage, "BATCH_FILES", 2)
    sha256s = stage.text_column([lake.put_pdf(path.read_bytes()) for path in folder.iterdir()])
    with pytest.raises(KeyboardInterrupt):
        reading.read_files(lake, sha256s, interrupt)
    assert reading.read_files(lake, sha256s).done == 1
