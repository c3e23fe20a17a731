"""The Frictionless descriptor of a release. It holds no time of day, so a rerun gives the same."""

import hashlib
from datetime import date
from importlib.metadata import version
from pathlib import Path

import pyarrow.compute as pc

from deepform_dagster.ledger.build import Ledger
from deepform_dagster.publishing.summary import FCC_NOTICE, coverage_of, model_versions
from deepform_dagster.schema.ledger import RELEASED_TABLES
from deepform_dagster.schema.table import ColumnType, Row, Table

_TYPES: dict[ColumnType, str] = {"text": "string", "money": "number"}
_KEYS = {"buys": ["buy_id"]}
_MEDIA_TYPES = {
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
    "html": "text/html",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "md": "text/markdown",
}


def describe_package(folder: Path, ledger: Ledger, year: str, released_on: date) -> Row:
    """Describes the release whose files are in the folder."""
    last_filed = pc.max(ledger.documents["filed_on"]).as_py()
    tables = [_file(folder / f"{table.name}.csv") | _table(table) for table in RELEASED_TABLES]
    others = [_file(path) for path in sorted(folder.glob("*.*")) if path.suffix != ".csv"]
    return {
        "name": f"deepform-political-tv-ads-{year}",
        "title": f"Political TV advertising, election year {year}",
        "description": f"Extracted from TV stations' political files. {FCC_NOTICE}",
        "sources": [
            {"title": "FCC Public Inspection Files", "path": "https://publicfiles.fcc.gov"},
        ],
        "created": f"{released_on}T00:00:00Z",
        "election_year": year,
        "last_filed": last_filed and last_filed.isoformat(),
        "deepform_version": version("deepform-dagster"),
        "model_version": ", ".join(model_versions(ledger)),
        "coverage": coverage_of(ledger)._asdict(),
        "resources": tables + others,
    }


def _file(path: Path) -> Row:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    extension = path.suffix[1:]
    return {
        "name": path.name,
        "type": "file",
        "path": path.name,
        "format": extension,
        "mediatype": _MEDIA_TYPES[extension],
        "bytes": path.stat().st_size,
        "hash": f"sha256:{digest}",
    }


def _table(table: Table) -> Row:
    fields = [
        {"name": c.name, "type": _TYPES.get(c.type, c.type), "description": c.description}
        for c in table.columns
    ]
    key = {"primaryKey": _KEYS[table.name]} if table.name in _KEYS else {}
    return {
        "name": table.name,
        "type": "table",
        "profile": "tabular-data-resource",
        "description": table.description,
        "encoding": "utf-8",
        "dialect": {"delimiter": ",", "doubleQuote": True},
        "schema": {"fields": fields, **key},
    }
