"""Writes one election year's release into a folder. The lake then makes it appear at once."""

import json
from pathlib import Path

from deepform_dagster.ledger.build import Ledger
from deepform_dagster.publishing.datapackage import describe_package
from deepform_dagster.publishing.dictionary import data_dictionary
from deepform_dagster.publishing.report import render_report
from deepform_dagster.publishing.summary import Coverage, coverage_of, model_versions
from deepform_dagster.schema.ledger import RELEASED_TABLES
from deepform_dagster.tables import write_table


def write_release(ledger: Ledger, year: str, folder: Path) -> Coverage:
    """The folder must be empty or absent."""
    ledger = ledger.of_year(year)
    coverage, models = coverage_of(ledger), model_versions(ledger)
    for table in RELEASED_TABLES:
        for extension in ("csv", "parquet"):
            write_table(getattr(ledger, table.name), folder / f"{table.name}.{extension}")
    (folder / "data-dictionary.md").write_text(data_dictionary(), "utf-8")
    (folder / "report.html").write_text(render_report(ledger, year, coverage, models), "utf-8")
    package = describe_package(folder, year, coverage, models)
    (folder / "datapackage.json").write_text(json.dumps(package, indent=2) + "\n", "utf-8")
    return coverage
