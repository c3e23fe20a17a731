"""The record of what was last built, from which inputs and by which code."""

import hashlib
import json
from functools import cache
from pathlib import Path

from deepform_dagster.lake.lake import Lake
from deepform_dagster.schema.lake import BUILDS
from deepform_dagster.schema.table import Row

PACKAGE_FOLDER = Path(__file__).parents[1]
# Stored readings and extractions have versions of their own, and the rest shapes no release.
_OTHER_CODE = {
    "cli",
    "orchestration",
    "review",
    "reading",
    "models",
    "samples",
    "training",
    "workshop",
}


@cache
def code_version() -> str:
    """Hashes the code that turns a lake into a release, so that any change makes releases stale."""
    digest = hashlib.sha256()
    for top in sorted(path for path in PACKAGE_FOLDER.iterdir() if path.name not in _OTHER_CODE):
        for path in [top, *sorted(top.rglob("[!.]*"))]:
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def last_builds(lake: Lake) -> dict[str, Row]:
    """Gives the details and the `inputs` of the last build of each name."""
    rows = {row["name"]: row for row in lake.table(BUILDS).read().to_pylist()}
    return {name: json.loads(r["details"]) | {"inputs": r["inputs"]} for name, r in rows.items()}


def record_build(lake: Lake, name: str, inputs: str, details: Row) -> None:
    builds = lake.table(BUILDS)
    builds.append(
        BUILDS.from_rows([{"name": name, "inputs": inputs, "details": json.dumps(details)}])
    )
    builds.keep_last_of_each("name")
