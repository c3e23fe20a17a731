"""The whole lake as it stands: each file, with its documents and line items as corrected."""

import re
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster import samples
from deepform_dagster.extraction.filing import error_row
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.ledger.arrow import query
from deepform_dagster.pipeline import corrections, download, extraction, reading
from deepform_dagster.pipeline.line_items import LineItems
from deepform_dagster.pipeline.listing import listed_files
from deepform_dagster.pipeline.status import listed_with_hashes
from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.schema.doubts import Doubt, doubt_columns, doubts_in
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
contents as (  -- each content that a file has had, from the latest back
    select key, sha256, error, batch, min(day) as first_day,
        row_number() over later > 1 as is_replaced, lag(min(day)) over later as replaced_on
    from events where availability = 'available' group by key, sha256, error, batch
    window later as (partition by key order by min(age))
),
files as (
    select events.* exclude (sha256, error, batch) replace (
            first_uploaded_at as uploaded_at,
            -- A station replaces a filing; in a folder, a name may just have been used again.
            if(is_replaced and changed_at is not null, 'withdrawn', availability) as availability
        ),
        contents.sha256, contents.batch, coalesce(is_replaced, false) as is_replaced,
        coalesce(first_day, day) as first_day, coalesce(replaced_on, day) as last_day,
        case
            when contents.key is not null then contents.error
            when events.availability = 'withdrawn' then 'withdrawn before it could be downloaded'
            else 'not a PDF: only PDF uploads are read'
        end as error
    from events left join contents on events.key = contents.key
    -- An unreadable content that was replaced, such as a half-copied file, is forgotten.
    where age = 1 and (is_replaced is not true or contents.batch is not null)
        and events.availability != 'unpacked'  -- a ZIP, whose members are listed themselves
)
select *,
    if(changed_at is null, min(first_day) over copies, first_day) as filed_on,
    if(availability = 'withdrawn', last_day, null) as withdrawn_on
from files
-- A folder that was copied or moved and then run again brings no new files. Of a file that we
-- did not keep, such as a Word file, only the error and the size that starts its version are known.
window copies as (
    partition by file_name, coalesce(sha256, error || split_part(version, '-', 1), key),
        is_replaced, changed_at is null
)
qualify changed_at is not null or origin = min(origin) over copies
"""

# Such a document still counts, but it may have been put into the folder by mistake.
_OVERWRITTEN = """
with held as (from documents join files using (file_id) where changed_at is null)
select row from held earlier
where is_replaced and gross_amount is not null
    and not exists (from held where not is_replaced and sha256 = earlier.sha256)
    and not exists (
        from held
        where not is_replaced and key = earlier.key and contract_num = earlier.contract_num
    )
"""


class Current(NamedTuple):
    listing: pa.Table
    documents: pa.Table
    line_items: LineItems


def lake_version(lake: Lake) -> str:
    """Gives a text that changes whenever `current` may, for the cost of a few small reads."""
    stages = (download.STAGE, reading.STAGE, extraction.STAGE)
    tables = [listed_files(lake), corrections.table(lake), *(stage.table(lake) for stage in stages)]
    return sha256_of(" ".join(table.version() for table in tables).encode())


def current(lake: Lake) -> Current:
    """Loads the lake. A failed file has an error row, and one not yet done is only listed."""
    files = current_files(lake)
    documents, reread = corrections.apply(lake, _documents(lake, files))
    pa.default_memory_pool().release_unused()  # or linking and counting could not use it
    return Current(files, documents, LineItems(lake, files, reread))


def _documents(lake: Lake, files: pa.Table) -> pa.Table:
    documents = extraction.for_each_file(
        pa.concat_tables(extraction.rows_of_files(lake, "documents", files)),
        files,
        ["file_id", "source"],
    )
    failed = files.select(["file_id", "source", "sha256", "error"]).filter(
        files["error"].is_valid()
    )
    errors = DOCUMENTS.from_rows(error_row(row["error"]) | row for row in failed.to_pylist())
    documents = pa.concat_tables([_with_overwritten(documents, files), errors])
    return documents.sort_by([("file_id", "ascending"), ("first_page", "ascending")])


def _with_overwritten(documents: pa.Table, files: pa.Table) -> pa.Table:
    """Adds a doubt to each document whose file in a folder was overwritten by another buy."""
    if not pc.any(files["is_replaced"]).as_py():
        return documents
    numbers = pa.arange(0, len(documents))
    found = query(
        _OVERWRITTEN,
        documents=documents.select(["file_id", "contract_num", "gross_amount"]).append_column(
            "row", numbers
        ),
        files=files.select(["file_id", "key", "sha256", "is_replaced", "changed_at"]),
    )
    is_found = pc.is_in(numbers, found["row"].combine_chunks())
    doubted = DOCUMENTS.from_rows(
        row | doubt_columns([*doubts_in(row["doubts"]), Doubt("overwritten")])
        for row in documents.filter(is_found).to_pylist()
    )
    return pa.concat_tables([documents.filter(pc.invert(is_found)), doubted])


def current_files(lake: Lake) -> pa.Table:
    """Gives one row per `file_id`, in its order, with the latest that its source said of it.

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
    files = files.select(
        [*LISTING.names, "sha256", "batch", "error", "is_replaced", "filed_on", "withdrawn_on"]
    )
    files = files.add_column(0, "file_id", pa.array([ids[key] for key in keys], pa.string()))
    return files.sort_by("file_id")


def _without_samples(listed: pa.Table) -> pa.Table:
    """The bundled samples are invented, so they leave the dataset when real files arrive."""
    is_real = pc.invert(pc.match_substring(listed["key"], _SAMPLES))
    return listed.filter(is_real) if pc.any(is_real).as_py() else listed
