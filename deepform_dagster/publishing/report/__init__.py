"""The report: a release to explore in a browser, from disk or from any static host."""

from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from deepform_dagster.ledger.build import Ledger
from deepform_dagster.publishing.report import parts
from deepform_dagster.publishing.summary import FCC_NOTICE, coverage_of, model_versions

FOLDER = "report"

_STATIC = Path(__file__).with_name("static")
_CHART_JS = "django/static/chartkick/Chart.bundle.js"
# Browsers load no modules from disk, so these share one scope, and the last one starts the page.
_SCRIPTS = (
    *("data", "words", "selection", "tables", "weeks", "overview"),
    *("buys", "changes", "rates", "stations", "page"),
)


@cache
def assets() -> dict[str, bytes]:
    """Gives the files that are the same in every release, by name."""
    code = b"\n".join((_STATIC / f"{name}.js").read_bytes() for name in _SCRIPTS)
    return {
        "base.css": (_STATIC / "base.css").read_bytes(),
        "report.css": (_STATIC / "report.css").read_bytes(),
        "report.js": b'"use strict";\n\n' + code,
        "chart.js": files("chartkick").joinpath(_CHART_JS).read_bytes(),
    }


def write_report(folder: Path, ledger: Ledger, year: str, released_on: date) -> None:
    """Writes `report.html` and `report/` into a release's folder, which holds `spots.parquet`."""
    (folder / FOLDER).mkdir()
    for name, content in assets().items():
        (folder / FOLDER / name).write_bytes(content)
    tables = ledger.tables | {"documents": ledger.buy_documents}
    pages = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = pages.get_template("report.html.jinja").render(
        folder=FOLDER,
        version=parts.write_parts(folder / FOLDER, tables, folder / "spots.parquet"),
        buys_per_part=parts.BUYS_PER_PART,
        year=year,
        released_on=released_on,
        coverage=coverage_of(ledger),
        models=model_versions(ledger),
        notice=FCC_NOTICE,
    )
    (folder / "report.html").write_text(page, "utf-8")
