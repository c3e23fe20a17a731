"""Links sponsors across the whole lake and publishes each election year, where they changed."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock

from deepform_dagster.errors import DeepformError
from deepform_dagster.garbage import without_garbage_collection
from deepform_dagster.lake.disk import DiskStore
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.lake.store import StorageError
from deepform_dagster.ledger.build import Ledger, build_ledger
from deepform_dagster.ledger.files import possible_years
from deepform_dagster.ledger.overrides import read_overrides
from deepform_dagster.ledger.references import References
from deepform_dagster.ledger.sponsors import link_sponsors
from deepform_dagster.pipeline import corrections, settings
from deepform_dagster.pipeline.current import Current, current, lake_version
from deepform_dagster.pipeline.stage import Progress, no_progress
from deepform_dagster.publishing.release import Parts, content_hash, write_release
from deepform_dagster.schema.lake import BUILDS
from deepform_dagster.schema.sponsors import OVERRIDES, SPELLINGS
from deepform_dagster.schema.table import Row
from deepform_dagster.values import comparable

FOLDER = "release"
PACKAGE = "datapackage.json"
_CODE_VERSION = version("deepform-dagster")


def overrides_file() -> Path:
    return settings.home() / "sponsor-overrides.csv"


def fec_folder() -> Path:
    return settings.home() / "fec"


def inputs_version(lake: Lake) -> str:
    """Changes whenever a release may."""
    files = [path for path in (overrides_file(), *sorted(fec_folder().rglob("*"))) if path.exists()]
    stamps = [f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files]
    return sha256_of(repr([_CODE_VERSION, lake_version(lake), stamps]).encode())


def build(lake: Lake) -> Ledger:
    """The ledger that the next release would hold. Writes nothing."""
    now = current(lake)
    return _count(now, _link(lake, now))


def known_years(lake: Lake) -> list[str]:
    """The years that could have files when the sponsors were last linked, and those published."""
    linked = _last_build(lake, SPELLINGS.name).get("years", [])
    built = filter(is_year, lake.table(BUILDS).read(columns=["name"])["name"].unique().to_pylist())
    return sorted({*linked, *(year for year in built if _last_build(lake, year).get("files"))})


def is_year(name: str) -> bool:
    return name == "unknown" or (len(name) == 4 and name.isdecimal() and int(name) % 2 == 0)


def update_sponsors(lake: Lake) -> pa.Table:
    if are_sponsors_stale(lake):
        inputs = inputs_version(lake)
        now = current(lake)
        lake.table(SPELLINGS).replace(_link(lake, now))
        _record(lake, SPELLINGS.name, inputs, {"years": possible_years(now.documents, now.listing)})
    return lake.table(SPELLINGS).read()


def are_sponsors_stale(lake: Lake) -> bool:
    return _last_build(lake, SPELLINGS.name).get("inputs") != inputs_version(lake)


def stale_years(lake: Lake, years: Sequence[str]) -> list[str]:
    inputs = _release_inputs(lake)
    builds = {year: _last_build(lake, year) for year in years}
    return [
        year
        for year, last in builds.items()
        if last.get("inputs") != inputs or not _is_in_place(lake, year, last)
    ]


def update_releases(
    lake: Lake, years: Sequence[str], progress: Progress = no_progress
) -> dict[str, Row]:
    """What each year's release holds. A year with no files has none, and is taken down."""
    with _scratch_folder() as scratch:
        inputs = _release_inputs(lake)
        if stale := stale_years(lake, years):
            progress("Publishing years", 0, len(stale))
            now = current(lake)
            sponsors = lake.table(SPELLINGS).read()
            if are_sponsors_stale(lake):  # files have arrived since
                sponsors = _link(lake, now)
                lake.table(SPELLINGS).replace(sponsors)
                inputs = ""
            ledger = _count(now, sponsors)
            files = ledger.files_with_lines.filter(pc.field("election_year").isin(stale))
            line_items = now.line_items.by_year(files, scratch / "line_items.arrow")
            for done, year in enumerate(stale, start=1):
                parts = partial(line_items.of_year, year)
                _record(
                    lake, year, inputs, _publish(lake, ledger.of_year(year), parts, scratch / year)
                )
                progress("Publishing years", done, len(stale))
    return summaries(lake, years)


def summaries(lake: Lake, years: Sequence[str]) -> dict[str, Row]:
    builds = {year: _last_build(lake, year) for year in years}
    return {
        year: last["summary"] | {"path": lake.store.location(f"{FOLDER}/{year}")}
        for year, last in builds.items()
        if "summary" in last
    }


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
    except OSError as error:
        raise StorageError(f"cannot prepare the release in {folder}: {error}") from error


@without_garbage_collection()
def _count(now: Current, sponsors: pa.Table) -> Ledger:
    return build_ledger(now.documents, now.line_items, now.listing, sponsors)


@without_garbage_collection()
def _link(lake: Lake, now: Current) -> pa.Table:
    return link_sponsors(
        now.documents,
        now.listing,
        previous=lake.table(SPELLINGS).read(),
        overrides=_overrides(lake),
        references=References.in_home(settings.home()),
    )


def _overrides(lake: Lake) -> pa.Table:
    """For a spelling that both decide, the review page wins over the file."""
    reviewed = corrections.sponsor_overrides(lake)
    if not overrides_file().exists():
        return reviewed
    decided = set(map(comparable, reviewed["advertiser"].to_pylist()))
    filed = read_overrides(overrides_file()).to_pylist()
    kept = OVERRIDES.from_rows(row for row in filed if comparable(row["advertiser"]) not in decided)
    return pa.concat_tables([kept, reviewed])


def _publish(lake: Lake, ledger: Ledger, line_items: Parts, folder: Path) -> Row:
    """`folder` is named for the year, and is where the files are written first."""
    year = folder.name
    key = f"{FOLDER}/{year}"
    if not (ledger.files.num_rows or ledger.buys.num_rows):
        for name in _last_build(lake, year).get("files", []):
            lake.store.delete(f"{key}/{name}")
        return {}
    content, last = f"{_CODE_VERSION} {content_hash(ledger, line_items)}", _last_build(lake, year)
    if last.get("content") == content and _is_in_place(lake, year, last):
        return last
    try:
        coverage = write_release(ledger, line_items, year, folder)
    except DeepformError as error:  # such as a full disk, which is worth another try
        raise StorageError(str(error)) from error
    names = sorted(DiskStore(folder).files(""), key=lambda name: (name == PACKAGE, name))
    details = {
        "content": content,
        "files": names,
        "package": sha256_of((folder / PACKAGE).read_bytes()),
        "summary": _summary(ledger, coverage._asdict()),
    }
    lake.store.put_files(folder, names, key)
    return details


def _summary(ledger: Ledger, coverage: Row) -> Row:
    documents = ledger.documents
    causes = Counter(documents["error"].drop_null().to_pylist())
    return coverage | {
        "documents": documents.num_rows - causes.total(),
        "buys": ledger.buys.num_rows,
        "causes": dict(causes.most_common(10)),
        "totals_agree": all(
            pc.sum(ledger.buys[name], min_count=0) == pc.sum(ledger.spending[name], min_count=0)
            for name in ("ordered_amount", "invoiced_amount")
        ),
    }


def _is_in_place(lake: Lake, year: str, build: Row) -> bool:
    package = lake.store.get_tagged(f"{FOLDER}/{year}/{PACKAGE}")
    return (package and sha256_of(package[0])) == build.get("package") and all(
        lake.store.exists(f"{FOLDER}/{year}/{name}") for name in build.get("files", [])
    )


def _release_inputs(lake: Lake) -> str:
    return f"{inputs_version(lake)} {lake.table(SPELLINGS).version()}"


def _last_build(lake: Lake, name: str) -> Row:
    rows = lake.table(BUILDS).read({"name": [name]})[-1:].to_pylist()
    return json.loads(rows[0]["details"]) | {"inputs": rows[0]["inputs"]} if rows else {}


def _record(lake: Lake, name: str, inputs: str, details: Row) -> None:
    row = {"name": name, "inputs": inputs, "details": json.dumps(details)}
    lake.table(BUILDS).append(BUILDS.from_rows([row]))
