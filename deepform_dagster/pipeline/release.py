"""Links sponsors across the whole lake and publishes each election year, where they changed."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock

from deepform_dagster.errors import DeepformError
from deepform_dagster.garbage import without_garbage_collection
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.lake.store import StorageError
from deepform_dagster.ledger.arrow import conformed
from deepform_dagster.ledger.build import Ledger, build_ledger
from deepform_dagster.ledger.files import possible_years
from deepform_dagster.ledger.overrides import read_overrides, unmatched_overrides
from deepform_dagster.ledger.references import References
from deepform_dagster.ledger.sponsors import link_sponsors
from deepform_dagster.pipeline import corrections, gate, listing, settings
from deepform_dagster.pipeline.builds import code_version, last_builds, record_build
from deepform_dagster.pipeline.current import Current, current, lake_version
from deepform_dagster.pipeline.line_items import LineItems
from deepform_dagster.pipeline.release_folder import FOLDER, ReleaseFolder
from deepform_dagster.pipeline.release_summary import differences, summary_of
from deepform_dagster.pipeline.stage import Progress, no_progress
from deepform_dagster.publishing.release import Parts, content_hash, write_release
from deepform_dagster.schema.ledger import (
    BUY_IDS,
    LISTED_STATIONS,
    RELEASED_DOCUMENTS,
    UNKNOWN_YEAR,
)
from deepform_dagster.schema.sponsors import OVERRIDES, SPELLINGS
from deepform_dagster.schema.table import Row
from deepform_dagster.values import comparable, election_year


def overrides_file() -> Path:
    return settings.home() / "sponsor-overrides.csv"


def references() -> References:
    return References.in_home(settings.home())


def files_version(paths: Sequence[Path]) -> str:
    facts = {path: path.stat() for path in paths if path.exists()}
    return sha256_of(repr([(p.name, f.st_size, f.st_mtime_ns) for p, f in facts.items()]).encode())


def inputs_version(lake: Lake) -> str:
    """Gives a text that changes whenever a release may."""
    files = files_version([overrides_file(), *references().files()])
    state = [code_version(), lake_version(lake), listing.walks(lake).version(), files]
    return sha256_of(repr(state).encode())


def build(lake: Lake) -> Ledger:
    """Builds the ledger that the next release would hold, and writes nothing."""
    now, tables = current(lake), references()
    return _count(lake, now, _link(lake, now, tables), tables)


def known_years(lake: Lake) -> list[str]:
    """Lists the years that may have files, and those that have a release."""
    builds = last_builds(lake)
    built = (name for name, last in builds.items() if last.get("files") or not last["inputs"])
    return sorted({*builds.get(SPELLINGS.name, {}).get("years", []), *filter(is_year, built)})


def is_year(name: str) -> bool:
    return name == UNKNOWN_YEAR or (len(name) == 4 and name.isdecimal() and int(name) % 2 == 0)


def update_sponsors(lake: Lake) -> pa.Table:
    spellings = lake.table(SPELLINGS).read()
    if are_sponsors_stale(lake):
        inputs, now = inputs_version(lake), current(lake)
        spellings = _link(lake, now, references())
        lake.table(SPELLINGS).replace(spellings)
        details = {
            "years": possible_years(now.documents, now.listing),
            "unmatched": unmatched_overrides(_filed_overrides(), spellings),
        }
        record_build(lake, SPELLINGS.name, _with_spellings(lake, inputs), details)
    return spellings


def unmatched(lake: Lake) -> list[str]:
    """Lists the spellings in the overrides file that no document had at the last linking."""
    return list(last_builds(lake).get(SPELLINGS.name, {}).get("unmatched", []))


def are_sponsors_stale(lake: Lake) -> bool:
    linked_from = last_builds(lake).get(SPELLINGS.name, {}).get("inputs")
    return linked_from != _with_spellings(lake, inputs_version(lake))


def stale_years(lake: Lake, years: Sequence[str]) -> list[str]:
    inputs = _with_spellings(lake, inputs_version(lake))
    return [
        folder.year
        for folder in _folders(lake, years)
        if folder.last_build.get("inputs") != inputs or not folder.is_intact()
    ]


def update_releases(
    lake: Lake, years: Sequence[str], progress: Progress = no_progress
) -> dict[str, Row | None]:
    """Publishes the stale years that pass the gate, and takes down any that has no files.

    Returns how the buys of each year changed.
    """
    changed: dict[str, Row | None] = {}
    refused: dict[str, list[gate.Check]] = {}
    with _scratch_folder() as scratch:
        if not (stale := stale_years(lake, years)):
            return {}
        progress("Publishing years", 0, len(stale))
        inputs, files, ledger, line_items = _count_for_release(lake)
        for year in set(ledger.years) - set(known_years(lake)):
            record_build(lake, year, "", {})  # so that it is known, and stale
        needed = ledger.files_with_lines.filter(pc.field("election_year").isin(stale))
        with line_items.by_year(needed, scratch / "sorting") as lines_of:
            for done, folder in enumerate(_folders(lake, stale), start=1):
                year = folder.year
                try:
                    if gate.loses_files(files, ledger, folder):
                        raise gate.RefusedError({year: [gate.ACCOUNTED_FOR]})
                    lines = partial(lines_of, year)
                    details, changed[year] = _publish(
                        ledger.of_year(year), files, lines, folder, scratch / year
                    )
                    record_build(lake, year, inputs, details)
                except gate.RefusedError as error:
                    refused |= error.failed
                progress("Publishing years", done, len(stale))
    if refused:
        raise gate.RefusedError(refused)
    return changed


def summaries(lake: Lake, years: Sequence[str]) -> dict[str, Row]:
    return {
        each.year: each.last_build["summary"]
        | {"path": lake.store.location(f"{FOLDER}/{each.year}")}
        for each in _folders(lake, years)
        if "summary" in each.last_build
    }


def _folders(lake: Lake, years: Sequence[str]) -> list[ReleaseFolder]:
    builds = last_builds(lake)
    return [ReleaseFolder(lake, year, builds.get(year, {})) for year in years]


def _with_spellings(lake: Lake, inputs: str) -> str:
    return f"{inputs} {lake.table(SPELLINGS).version()}"


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """Releases take turns, so an older one cannot end last, and a killed one's files can go."""
    folder = settings.cache_folder() / "publishing"
    try:
        with FileLock(folder.with_suffix(".lock")):
            shutil.rmtree(folder, ignore_errors=True)
            try:
                folder.mkdir()
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except (OSError, duckdb.IOException) as error:
        raise StorageError(f"cannot prepare the release in {folder}: {error}") from error


def _count_for_release(lake: Lake) -> tuple[str, pa.Table, Ledger, LineItems]:
    """Gives the version of the inputs, the listing, the ledger and the line items."""
    inputs, tables = _with_spellings(lake, inputs_version(lake)), references()
    now, spellings = current(lake), lake.table(SPELLINGS).read()
    if are_sponsors_stale(lake):  # files have arrived since, so this release will not be the last
        inputs, spellings = "", _link(lake, now, tables)
    ledger = _count(lake, now, spellings, tables)
    lake.table(BUY_IDS).replace(ledger.buy_ids)
    return (
        inputs,
        now.listing.select(["file_id", "file_name", "sha256", "batch", "error"]),
        ledger,
        now.line_items,
    )


@without_garbage_collection()
def _count(lake: Lake, now: Current, spellings: pa.Table, tables: References) -> Ledger:
    walks = listing.walks(lake).read()
    years = [str(election_year(year)) for year in walks["year"].to_pylist()]
    stations = conformed(walks, LISTED_STATIONS, election_year=pa.array(years, pa.string()))
    return build_ledger(
        now.documents, now.line_items, now.listing, spellings, tables, stations, _buy_ids(lake)
    )


def _buy_ids(lake: Lake) -> pa.Table:
    """Loads the ids given so far. A lake without that record has them in its releases."""
    if len(ids := lake.table(BUY_IDS).read()):
        return ids
    folders = _folders(lake, known_years(lake))
    found = (each.read(RELEASED_DOCUMENTS, ["buy_id", "sha256", "first_page"]) for each in folders)
    return pa.concat_tables([ids, *(conformed(t.drop_null(), BUY_IDS) for t in found if t)])


@without_garbage_collection()
def _link(lake: Lake, now: Current, tables: References) -> pa.Table:
    """For a spelling that both decide, the review page wins over the overrides file."""
    reviewed = corrections.sponsor_overrides(lake)
    decided = set(map(comparable, reviewed["advertiser"].to_pylist()))
    filed = _filed_overrides().to_pylist()
    kept = OVERRIDES.from_rows(row for row in filed if comparable(row["advertiser"]) not in decided)
    return link_sponsors(
        now.documents,
        now.listing,
        previous=lake.table(SPELLINGS).read(),
        overrides=pa.concat_tables([kept, reviewed]),
        references=tables,
    )


def _filed_overrides() -> pa.Table:
    return (
        read_overrides(overrides_file()) if overrides_file().exists() else OVERRIDES.from_rows([])
    )


def _publish(
    ledger: Ledger, files: pa.Table, lines: Parts, folder: ReleaseFolder, scratch: Path
) -> tuple[Row, Row | None]:
    """Returns the details of the build, and how its buys differ from the last one's."""
    if not (ledger.files.num_rows or ledger.buys.num_rows):
        changed = differences(ledger, folder)
        folder.take_down()
        return {}, changed
    content = f"{code_version()} {content_hash(ledger, lines)}"
    if folder.last_build.get("content") == content and folder.is_intact():
        return folder.last_build, {}
    try:
        coverage = write_release(ledger, lines, folder.year, scratch, listing.today())
    except DeepformError as error:  # such as a full disk, which is worth another try
        raise StorageError(str(error)) from error
    if failed := gate.failed_checks(scratch):
        raise gate.RefusedError({folder.year: failed})
    details, changed = (
        {"content": content, "summary": summary_of(ledger, coverage, files)},
        differences(ledger, folder),
    )
    return details | folder.replace(scratch), changed
