"""Links sponsors across the whole lake and publishes each election year, where they changed."""

import hashlib
import json
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.ledger.build import Ledger, build_ledger
from deepform_dagster.ledger.files import describe_files
from deepform_dagster.ledger.overrides import read_overrides
from deepform_dagster.ledger.sponsors import link_sponsors
from deepform_dagster.pipeline import corrections, settings
from deepform_dagster.pipeline.current import Current, current, lake_version
from deepform_dagster.pipeline.stage import Progress, no_progress
from deepform_dagster.publishing.release import write_release
from deepform_dagster.schema.lake import BUILDS
from deepform_dagster.schema.ledger import OVERRIDES, SPONSORS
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
    return build_ledger(now.documents, now.line_items, now.listing, _link(lake, now))


def known_years(lake: Lake) -> list[str]:
    """The years that had files when the sponsors were last linked, and those published."""
    linked = _last_build(lake, SPONSORS.name).get("years", [])
    return sorted({*linked, *filter(is_year, lake.store.published(FOLDER))})


def is_year(name: str) -> bool:
    return name == "unknown" or (len(name) == 4 and name.isdecimal() and int(name) % 2 == 0)


def update_sponsors(lake: Lake) -> pa.Table:
    if are_sponsors_stale(lake):
        inputs = inputs_version(lake)
        now = current(lake, with_line_items=False)
        lake.table(SPONSORS).replace(_link(lake, now))
        found = describe_files(now.documents, now.listing)["election_year"].unique().to_pylist()
        _record(lake, SPONSORS.name, inputs, {"years": sorted(found)})
    return lake.table(SPONSORS).read()


def are_sponsors_stale(lake: Lake) -> bool:
    return _last_build(lake, SPONSORS.name).get("inputs") != inputs_version(lake)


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
    inputs = _release_inputs(lake)
    if stale := stale_years(lake, years):
        progress("Publishing years", 0, len(stale))
        now = current(lake)
        sponsors = lake.table(SPONSORS).read()
        if are_sponsors_stale(lake):  # files have arrived since
            sponsors = _link(lake, now)
            lake.table(SPONSORS).replace(sponsors)
            inputs = ""
        ledger = build_ledger(now.documents, now.line_items, now.listing, sponsors)
        for done, year in enumerate(stale, start=1):
            _record(lake, year, inputs, _publish(lake, ledger.of_year(year), year))
            progress("Publishing years", done, len(stale))
    return summaries(lake, years)


def summaries(lake: Lake, years: Sequence[str]) -> dict[str, Row]:
    builds = {year: _last_build(lake, year) for year in years}
    return {
        year: last["summary"] | {"path": lake.store.location(f"{FOLDER}/{year}")}
        for year, last in builds.items()
        if "summary" in last
    }


def _link(lake: Lake, now: Current) -> pa.Table:
    return link_sponsors(
        now.documents,
        now.listing,
        previous=lake.table(SPONSORS).read(),
        overrides=_overrides(lake),
        fec=fec_folder() if any(fec_folder().glob("*")) else None,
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


def _publish(lake: Lake, ledger: Ledger, year: str) -> Row:
    key = f"{FOLDER}/{year}"
    if not (ledger.files.num_rows or ledger.buys.num_rows):
        lake.store.unpublish(key)
        return {}
    content, last = _digest(ledger), _last_build(lake, year)
    if last.get("content") == content and _is_in_place(lake, year, last):
        return last
    with tempfile.TemporaryDirectory(dir=settings.cache_folder()) as scratch:
        folder = Path(scratch, year)
        folder.mkdir()
        coverage = write_release(ledger, year, folder)
        details = {
            "content": content,
            "files": sorted(path.name for path in folder.iterdir()),
            "package": sha256_of((folder / PACKAGE).read_bytes()),
            "summary": _summary(ledger, coverage._asdict()),
        }
        lake.store.publish(folder, key, last=PACKAGE)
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


def _digest(ledger: Ledger) -> str:
    digest = hashlib.sha256(_CODE_VERSION.encode())
    for field in fields(ledger):
        for batch in getattr(ledger, field.name).to_batches(50_000):
            digest.update(batch.serialize())
    return digest.hexdigest()


def _is_in_place(lake: Lake, year: str, build: Row) -> bool:
    package = lake.store.get_tagged(f"{FOLDER}/{year}/{PACKAGE}")
    return (package and sha256_of(package[0])) == build.get("package") and all(
        lake.store.exists(f"{FOLDER}/{year}/{name}") for name in build.get("files", [])
    )


def _release_inputs(lake: Lake) -> str:
    return f"{inputs_version(lake)} {lake.table(SPONSORS).version()}"


def _last_build(lake: Lake, name: str) -> Row:
    rows = lake.table(BUILDS).read({"name": [name]})[-1:].to_pylist()
    return json.loads(rows[0]["details"]) | {"inputs": rows[0]["inputs"]} if rows else {}


def _record(lake: Lake, name: str, inputs: str, details: Row) -> None:
    row = {"name": name, "inputs": inputs, "details": json.dumps(details)}
    lake.table(BUILDS).append(BUILDS.from_rows([row]))
