"""The whole lake as it stands: each file, with its documents and line items as corrected."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster import samples
from deepform_dagster.extraction.filing import error_row
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.ledger.files import query
from deepform_dagster.pipeline import corrections, download, extraction, reading
from deepform_dagster.pipeline.listing import listed_files
from deepform_dagster.pipeline.status import listed_with_hashes
from deepform_dagster.schema.documents import DOCUMENTS, LINE_ITEMS
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.sources.file_ids import file_ids

_SAMPLES = "/".join(["", *samples.FOLDER.parts[-3:], ""])  # wherever the package is installed

_FILES = """
with events as (
    select *,
        row_number() over (
            partition by key order by coalesce(changed_at, listed_at) desc, listed_at desc
        ) as age,
        min(uploaded_at) over (partition by key) as first_uploaded_at
    from listed
),
contents as (  -- each content that a file has had
    select key, sha256, error, batch,
        row_number() over (partition by key order by min(age)) > 1 as is_replaced
    from events where availability = 'available' group by key, sha256, error, batch
),
files as (
    select events.* exclude (sha256, error, batch) replace (
            first_uploaded_at as uploaded_at,
            -- A station replaces a filing; in a folder, a name may just have been used again.
            if(is_replaced and changed_at is not null, 'withdrawn', availability) as availability
        ),
        contents.sha256, contents.batch, coalesce(is_replaced, false) as is_replaced,
        case
            when contents.key is not null then contents.error
            when events.availability = 'withdrawn' then 'withdrawn before it could be downloaded'
            else 'not a PDF: only PDF uploads are read'
        end as error
    from events left join contents on events.key = contents.key
    -- An unreadable content that was replaced, such as a half-copied file, is forgotten.
    where age = 1 and (is_replaced is not true or contents.batch is not null)
)
select * from files
-- A folder that was copied or moved and then run again brings no new files.
qualify changed_at is not null or origin = min(origin) over (
    partition by file_name, coalesce(sha256, key), is_replaced, changed_at is null
)
"""


class Current(NamedTuple):
    listing: pa.Table
    documents: pa.Table
    line_items: pa.Table


def lake_version(lake: Lake) -> str:
    """Changes whenever `current` may, and costs a few small reads."""
    stages = (download.STAGE, reading.STAGE, extraction.STAGE)
    tables = [listed_files(lake), corrections.table(lake), *(stage.table(lake) for stage in stages)]
    return sha256_of(" ".join(table.version() for table in tables).encode())


def current(lake: Lake, with_line_items: bool = True) -> Current:
    """A file that failed has an error row. One that is not yet done is only in the listing."""
    files = current_files(lake)
    extracted = files.select(["sha256", "batch"]).rename_columns(["input", "output"])
    stored = pa.concat_tables(extraction.stored_rows(lake, "documents", extracted))
    documents = _for_each_file(stored, files, ["file_id", "source"])
    failed = files.filter(files["error"].is_valid()).select(
        ["file_id", "source", "sha256", "error"]
    )
    errors = DOCUMENTS.from_rows(error_row(row["error"]) | row for row in failed.to_pylist())
    documents = pa.concat_tables([documents, errors]).sort_by("file_id")
    line_items = LINE_ITEMS.arrow.empty_table()
    if with_line_items:
        stored = pa.concat_tables(extraction.stored_rows(lake, "line_items", extracted))
        line_items = _for_each_file(stored, files, ["file_id"]).select(LINE_ITEMS.names)
    return Current(files, *corrections.apply(lake, documents, line_items))


def current_files(lake: Lake) -> pa.Table:
    """One row per `file_id`, in its order, with the latest that its source said of it.

    An earlier content of a file is kept too, as `<id>~<start of its hash>`.
    """
    listed = _without_samples(listed_with_hashes(lake))
    readings = reading.STAGE.outcomes(lake, listed["sha256"])
    extractions = extraction.STAGE.outcomes(lake, listed["sha256"])
    error = pc.coalesce(listed["download_error"], readings["error"], extractions["error"])
    batch = pc.if_else(readings["output"].is_valid(), extractions["output"], None)
    error = pc.if_else(batch.is_valid(), None, error)
    listed = listed.append_column("error", error).append_column("batch", batch)
    files = query(_FILES, listed=listed)
    keys = [
        re.sub(r"(?i)(\.pdf)?$", rf"~{row['sha256'][:8]}\1", row["key"], count=1)
        if row["is_replaced"]
        else row["key"]
        for row in files.select(["key", "sha256", "is_replaced"]).to_pylist()
    ]
    ids = file_ids(keys)
    files = files.select([*LISTING.names, "sha256", "batch", "error"])
    files = files.add_column(0, "file_id", pa.array([ids[key] for key in keys], pa.string()))
    return files.sort_by("file_id")


def _without_samples(listed: pa.Table) -> pa.Table:
    """The bundled samples are invented, so they leave the dataset when real files arrive."""
    is_real = pc.invert(pc.match_substring(listed["key"], _SAMPLES))
    return listed.filter(is_real) if pc.any(is_real).as_py() else listed


def _for_each_file(stored: pa.Table, files: pa.Table, columns: list[str]) -> pa.Table:
    """Repeats rows stored by hash for each file with that hash, and fills in the file's columns."""
    runs = pc.value_counts(stored["sha256"])
    counts = runs.field("counts").to_numpy()
    starts = np.cumsum(counts) - counts
    run_of_file = pc.index_in(files["sha256"], runs.field("values"))
    files = files.filter(run_of_file.is_valid())
    run = run_of_file.drop_null().to_numpy()
    owners = np.repeat(np.arange(len(run)), counts[run])
    firsts = np.cumsum(counts[run]) - counts[run]
    rows = stored.take(starts[run][owners] + np.arange(len(owners)) - firsts[owners])
    for name in columns:
        rows = rows.set_column(rows.schema.get_field_index(name), name, files[name].take(owners))
    return rows
