"""The stages in a row, without Dagster."""

from datetime import UTC, date, datetime
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import pyarrow.parquet as pq

from deepform_dagster.lake.disk import DiskStore
from deepform_dagster.models.model import SHIPPED_FOLDER, stored_version
from deepform_dagster.pipeline import (
    download,
    extraction,
    listing,
    plan,
    reading,
    release,
    settings,
)
from deepform_dagster.pipeline.status import distinct, listed_with_hashes
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import render
from deepform_dagster.sources.opening import open_source

DAY = date(2020, 10, 1)


@cache
def filing(number, year=2020):
    return render(random_buy(1_000_000 + number, year=year), file_id=f"order-{number}")


def folder_with(folder, *numbers):
    folder.mkdir(parents=True, exist_ok=True)
    for number in numbers:
        (folder / f"order-{number}.pdf").write_bytes(filing(number).pdf)
    return folder


def ingest(lake, source, day=DAY, model=SHIPPED_FOLDER):
    """How many files each stage worked on."""
    opened = partial(open_source, home=settings.home())
    listing.list_days(lake, opened(str(source)), [day])
    fetched = download.download_files(lake, listing.listed_files(lake).read({"day": [day]}), opened)
    sha256s = distinct(listed_with_hashes(lake, [day])["sha256"])
    read = reading.read_files(lake, sha256s)
    extracted = extraction.extract_stored(lake, sha256s, model)
    return SimpleNamespace(fetched=fetched.done, read=read.done, extracted=extracted.done)


def unfinished_days(lake):
    due = plan.to_finish(lake, stored_version(SHIPPED_FOLDER), datetime.now(UTC))
    return [day for work in due for day in work.keys]


def publish(lake):
    release.update_sponsors(lake)
    release.update_releases(lake, release.known_years(lake))
    return release.summaries(lake, release.known_years(lake))


def released(root):
    """The content of every file that a reader of the releases can see."""
    folder = Path(root, "release")
    return {name: (folder / name).read_bytes() for name in DiskStore(folder).files("")}


def released_rows(home, name, year="2020"):
    return pq.read_table(home / "release" / year / f"{name}.parquet").to_pylist()
