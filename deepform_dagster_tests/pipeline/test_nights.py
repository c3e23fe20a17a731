"""Night after night, the release equals one made from scratch."""

import shutil
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq

from deepform_dagster.lake.lake import Lake
from deepform_dagster.models.model import SHIPPED_FOLDER
from deepform_dagster.pipeline import (
    copies,
    corrections,
    extraction,
    line_items,
    reading,
    release,
    stage,
)
from deepform_dagster.pipeline.corrections.changes import Changes, Fix
from deepform_dagster.pipeline.corrections.overlay import load_files
from deepform_dagster.pipeline.current import current
from deepform_dagster.pipeline.status import distinct, listed_with_hashes
from deepform_dagster.publishing import release as publishing
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import render
from deepform_dagster.samples.history import history
from deepform_dagster_tests.pipeline.helpers import DAY, ingest, publish, released

# What no code can work out again. Ids are among it because they are meant to last.
GIVEN = ["pdfs", "listed_files", "downloads", "corrections", "reviewed_documents"]
GIVEN += ["sponsors", "buy_ids"]
EXTRACT = extraction._extract
SEED = 0


def extract_with_no_first_line(model_folder, file):
    tables, looks = EXTRACT(model_folder, file)
    return tables | {"line_items": tables["line_items"][1:]}, looks


def in_this_process(function, items, jobs):
    return ((item, function(item)) for item in items)


def extract_all(lake):
    sha256s = distinct(listed_with_hashes(lake)["sha256"])
    reading.read_files(lake, sha256s)
    extraction.extract_stored(lake, sha256s, SHIPPED_FOLDER)


def from_scratch(home, root):
    for name in GIVEN:
        if (home / "lake" / name).exists():
            shutil.copytree(home / "lake" / name, root / "lake" / name)
    lake = Lake.at(root)
    extract_all(lake)
    publish(lake)
    return released(root)


def filings():
    buys = [random_buy(1_000_000 + 10 * SEED + number, year=2020) for number in range(3)]
    papers = [paper for buy in buys for paper in history(replace(buy, lines=buy.lines[:4]))]
    pdfs = [render(paper).pdf for paper in papers]
    return pdfs + pdfs[:2]


def test_any_run_of_nights(lake, home, fcc, tmp_path, monkeypatch):
    rng, uploads, pdfs = Random(SEED), [], filings()
    monkeypatch.setattr(publishing, "BATCH_ROWS", 7)
    monkeypatch.setattr(copies, "map_files", in_this_process)  # workers take too long to start
    fcc.upload(b"PK", f"{DAY}T08:00", extension="docx")

    def some_document():
        return rng.choice([row for row in current(lake).documents.to_pylist() if row["advertiser"]])

    def withdraw(day):
        fcc.change(uploads.pop(0), "delete", f"{day}T20:00")

    def move(day):
        fcc.change(uploads.pop(0), "move", f"{day}T20:00", folder="Political Files/2016/State")

    def correct(_):
        row = some_document()
        [file] = load_files(lake, corrections.table(lake).read(), [row["sha256"]]).values()
        fix = rng.choice([{"gross_amount": Fix(Decimal(77))}, {"flight_from": Fix(DAY)}])
        with Changes(lake, "Ana") as changes:
            changes.set_values(file, row["file_id"], file.documents[0], fix)

    def override(_):
        release.overrides_file().write_text(
            f'advertiser,sponsor\n"{some_document()["advertiser"]}",Roe'
        )

    def new_model(_):
        monkeypatch.setattr(extraction, "EXTRACTOR_VERSION", "next")
        monkeypatch.setattr(extraction, "_extract", extract_with_no_first_line)
        extract_all(lake)

    rng.shuffle(pdfs)
    events = [None, *rng.sample([withdraw, move, correct, override, new_model], 5)]
    for night, event in enumerate(events):
        day, before = DAY + timedelta(night), released(home)
        for pdf in pdfs[night :: len(events)]:
            folder = f"Political Files/{rng.choice([2020, 2020, 2022])}/Federal"
            uploads.append(fcc.upload(pdf, f"{day}T09:00", folder=folder))
        with monkeypatch.context() as in_small_parts:
            in_small_parts.setattr(stage, "BATCH_FILES", 2)
            in_small_parts.setattr(line_items, "RUN_BYTES", 0)
            in_small_parts.setattr(line_items, "PART_FILES", 2)
            if event:
                event(day)
            ingest(lake, "fcc", day)
            publish(lake)
        assert before != released(home) == from_scratch(home, tmp_path / f"night-{night}")

    stored = pa.concat_tables(current(lake).line_items).sort_by("file_id").to_pylist()
    assert len(stored) > publishing.BATCH_ROWS
    for year in (home / "release").glob("[!.]*"):
        file_ids = pq.read_table(year / "documents.parquet")["file_id"].to_pylist()
        expected = [row for row in stored if row["file_id"] in file_ids]
        assert pq.read_table(year / "line_items.parquet").to_pylist() == expected
