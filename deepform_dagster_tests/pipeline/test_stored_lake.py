"""Every later version must open, whole, the lake that the first format wrote.

Until that format is released, `python -m deepform_dagster_tests.pipeline.test_stored_lake` writes
it again. Afterwards a new format adds an archive of its own, and this one stays.
"""

import json
import os
import tempfile
import zipfile
from contextlib import chdir
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq

from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import corrections, labels, reading, release, training
from deepform_dagster.pipeline.corrections.changes import Changes, Fix
from deepform_dagster.pipeline.corrections.overlay import load_files
from deepform_dagster.pipeline.current import current
from deepform_dagster.reading.token_table import TOKENS
from deepform_dagster.schema import corrections as correction_tables
from deepform_dagster.schema import labels as label_tables
from deepform_dagster.schema import lake as lake_tables
from deepform_dagster.schema.sponsors import SPELLINGS
from deepform_dagster.schema.table import Table
from deepform_dagster.workshop.labels.manifests import label_record
from deepform_dagster_tests.lake.s3_server import S3Server
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest, publish

ARCHIVE = Path(__file__).with_name("lake-format-1.zip")
CORRECTED_AMOUNT = Decimal("1234.56")


def test_the_first_format_opens_whole(home):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(home)
    lake = Lake.at(home)

    modules = (lake_tables, label_tables, correction_tables)
    declared = [value for module in modules for value in vars(module).values()]
    tables = {table.name: table for table in (*declared, SPELLINGS) if isinstance(table, Table)}
    for manifest in (home / "lake").rglob("manifest.json"):
        name, *partition = manifest.parent.relative_to(home / "lake").parts
        stored = sum(shard["rows"] for shard in json.loads(manifest.read_text())["shards"])
        assert lake.table(tables[name], partition="".join(partition)).read().num_rows == stored > 0

    now = current(lake)
    documents = {row["file_id"]: row for row in now.documents.to_pylist()}
    assert {name: row["status"] for name, row in documents.items()} == {
        "empty": "error",
        "order-1": "ok",
        "order-2": "ok",
    }
    assert documents["order-1"]["gross_amount"] == CORRECTED_AMOUNT
    assert sum(map(len, now.line_items)) > 0
    words = 0
    for name in ("order-1", "order-2"):
        assert lake.get_pdf(documents[name]["sha256"]).startswith(b"%PDF")
        words += sum(
            len(page.words) for page in reading.load_pages(lake, documents[name]["sha256"])
        )
    assert words == pq.read_table(home / "lake" / "tokens", schema=TOKENS).num_rows
    assert [each.label.file_id for each in training.training_examples(lake)] == [
        "order-1",
        "order-2",
    ]

    sponsors = lake.table(SPELLINGS).read()["sponsor_id"].to_pylist()
    assert publish(lake)["2020"]["buys"] == 2
    assert set(release.build(lake).buys["sponsor_id"].to_pylist()) <= set(sponsors)


def write_archive():
    """From an S3 source and relative paths, so that it holds no path of the machine."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), S3Server() as s3:
        os.environ |= s3.environment | {"DEEPFORM_HOME": scratch}
        s3.objects |= {f"filings/order-{number}.pdf": filing(number).pdf for number in (1, 2)}
        s3.objects["filings/empty.pdf"] = b""
        lake = Lake.at(scratch)
        ingest(lake, "s3://filings")

        sha256 = lake.put_pdf(filing(1).pdf)
        file = load_files(lake, corrections.table(lake).read(), [sha256])[sha256]
        with Changes(lake, "reviewer") as changes:
            fixes = {"gross_amount": Fix(CORRECTED_AMOUNT)}
            changes.set_values(file, "order-1", file.documents[0], fixes)

        source = labels.LabelSource("example", "labels.jsonl", str(folder_with(Path("pdfs"), 2)))
        Path(source.path).write_text(json.dumps(label_record(filing(2).label)))
        labels.store_labels(lake, source, labels.read_manifest(source).labels)
        labels.read_labelled_files(lake, source.name)
        training.update_vocabulary(lake)
        training.update_labeled_tokens(lake, source.name)
        publish(lake)

        with zipfile.ZipFile(ARCHIVE, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path("lake").rglob("[!.]*.*")):
                archive.write(path)


if __name__ == "__main__":
    write_archive()
