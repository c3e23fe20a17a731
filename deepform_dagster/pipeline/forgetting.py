"""Takes files out of the dataset, by removing them from the listing.

Their copies, readings and corrections are kept by hash, so a file that is listed again comes
back as it was.
"""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import Lake
from deepform_dagster.ledger.arrow import query
from deepform_dagster.pipeline.current import current_files
from deepform_dagster.pipeline.listing import listed_files
from deepform_dagster.pipeline.status import listed_with_hashes
from deepform_dagster.sources.file_ids import split_key
from deepform_dagster.sources.folder import path_as_text

# A folder that was moved and run again lists the same file twice, and the dataset shows it once.
_BY_ID = """
with named as (from files where file_id = (from given)),
copies as (
    select listed.key from listed, named
    where listed.key = named.key or (
        listed.changed_at is null
        and (listed.file_name, listed.sha256) = (named.file_name, named.sha256)
    )
)
select listed.* from listed, named
where listed.key in (from copies) and (not named.is_replaced or listed.sha256 = named.sha256)
"""
_BY_PLACE = """
from listed where exists (
    from given where place in (origin, source)
        or starts_with(source, rtrim(place, '/') || '/')
)
"""
_DESCRIBED = """
select source, count(distinct sha256) as contents from rows group by source
having arg_max(availability, listed_at) != 'unpacked' order by source
"""


def rows_named(lake: Lake, names: Sequence[str]) -> pa.Table:
    """Finds the rows of the listing for each `file_id`, file, folder or `s3://` prefix."""
    listed, files = listed_with_hashes(lake), current_files(lake)
    found = []
    for name in names:
        rows = query(_BY_PLACE, listed=listed, given=pa.table({"place": _places(name)}))
        if not len(rows):
            rows = query(_BY_ID, listed=listed, files=files, given=pa.table({"file_id": [name]}))
        if not len(rows):
            raise DeepformError(f"the dataset has no file with the id, path or folder {name!r}")
        found.append(rows)
    return pa.concat_tables(found)


def described(rows: pa.Table) -> list[str]:
    """Names each file that the rows hold. A ZIP is shown by its members."""
    return [
        row["source"] + (", with the files that it overwrote" if row["contents"] > 1 else "")
        for row in query(_DESCRIBED, rows=rows).to_pylist()
    ]


def forget(lake: Lake, rows: pa.Table) -> None:
    """Removes the rows that `rows_named` found. A member's ZIP goes too, to be unpacked anew."""
    zips = [split_key(key)[0] for key in rows["key"].to_pylist()]
    zipped = pa.table({"key": pa.array(zips, pa.string()), "version": rows["version"]})
    unwanted = pa.array({*_versions(rows).to_pylist(), *_versions(zipped).to_pylist()})
    listed_files(lake).remove(lambda listed: pc.is_in(_versions(listed), unwanted))


def _places(name: str) -> list[str]:
    """A folder need not still exist, and may have been run through a link."""
    if not name.strip():
        raise DeepformError("give the id, path or folder of the files to forget")
    path = Path(name).expanduser().absolute()
    return [name, *map(path_as_text, (path.resolve(), path.parent.resolve() / path.name))]


def _versions(listed: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(listed["key"], listed["version"].fill_null(""), " ")
