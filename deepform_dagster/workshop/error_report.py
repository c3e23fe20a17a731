"""A model's mistakes on held-out filings, as a table and a plot."""

import io
from collections import Counter

import pyarrow as pa
from matplotlib.figure import Figure

from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.table import Row
from deepform_dagster.tables import table_bytes
from deepform_dagster.workshop.evaluation import Report

_COLUMNS = ("file_id", "field", "expected", "found")
_MISTAKES = {"wrong value": "#c44e52", "missed": "#dd8452", "not printed": "#8172b3"}


def error_files(report: Report) -> dict[str, bytes]:
    """Makes a table and a plot of the errors. There are none where nothing was held out."""
    if not report.scores:
        return {}
    rows = [[None if row[c] is None else str(row[c]) for row in report.errors] for c in _COLUMNS]
    table = pa.table(rows, schema=pa.schema([(column, pa.string()) for column in _COLUMNS]))
    return {"errors.csv": table_bytes(table, ".csv"), "errors.png": _plot(report)}


def _mistake(error: Row) -> str:
    if error["found"] is None:
        return "missed"
    return "not printed" if error["expected"] is None else "wrong value"


def _plot(report: Report) -> bytes:
    fields = [field for field in ("kind", *FIELDS) if field in report.scores]
    labels = [f"{field} ({report.scores[field]:.1f}% right)" for field in fields]
    counts = Counter((error["field"], _mistake(error)) for error in report.errors)
    figure = Figure(figsize=(8, 1.5 + 0.3 * len(fields)), layout="constrained")
    axes = figure.subplots()
    lefts = [0] * len(fields)
    for mistake, color in _MISTAKES.items():
        widths = [counts[field, mistake] for field in fields]
        axes.barh(labels, widths, left=lefts, color=color, label=mistake)
        lefts = [left + width for left, width in zip(lefts, widths, strict=True)]
    axes.invert_yaxis()
    axes.set(xlabel="held-out filings", title="Errors by field")
    axes.locator_params(axis="x", integer=True)
    axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()
