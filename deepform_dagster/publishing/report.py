"""A release on one page, with no scripts and nothing to fetch."""

from datetime import timedelta
from decimal import Decimal
from functools import cache
from math import ceil

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from deepform_dagster.ledger.build import Ledger
from deepform_dagster.ledger.files import query
from deepform_dagster.publishing.summary import FCC_NOTICE, Coverage
from deepform_dagster.schema.table import Row

_TOP = 15
_MOST_WEEKS = 106
_SUMS = ", ".join(
    # A credit that is in doubt adds to the doubt; it does not offset it.
    f"coalesce(sum({'abs' if part else ''}({measure}{part}_amount)), 0) AS {measure}{part}"
    for measure in ("ordered", "invoiced")
    for part in ("", "_estimated", "_needs_review")
)


@cache
def _template() -> Template:
    pages = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"dollars": _dollars, "count": "{:,}".format, "percent_of": _percent_of}
    return pages.get_template("report.html.jinja")


def render_report(ledger: Ledger, year: str, coverage: Coverage, models: list[str]) -> str:
    weeks, outside = _weeks(ledger)
    return _template().render(
        year=year,
        coverage=coverage,
        models=models,
        notice=FCC_NOTICE,
        total=_rows(ledger, f"SELECT {_SUMS} FROM spending")[0],
        buys=_rows(
            ledger,
            """
            SELECT count(*) AS count, count(DISTINCT sponsor_id) AS sponsors,
                count(DISTINCT station) AS stations, count(*) FILTER (needs_review) AS in_doubt,
                count(*) FILTER (is_revision_order_unknown) AS unordered,
                count(*) FILTER (ordered_amount IS NULL AND invoiced_amount IS NOT NULL) AS unfiled
            FROM buys
            """,
        )[0],
        sponsors=_top(ledger, "sponsor"),
        stations=_top(ledger, "station"),
        weeks=weeks,
        outside=outside,
        largest=_largest,
        axis_top=_axis_top,
    )


def _rows(ledger: Ledger, sql: str) -> list[Row]:
    rows: list[Row] = query(sql, spending=ledger.spending, buys=ledger.buys).to_pylist()
    return rows


def _top(ledger: Ledger, column: str) -> list[Row]:
    return _rows(
        ledger,
        f"""
        SELECT {column} AS name, {_SUMS} FROM spending GROUP BY name
        ORDER BY greatest(ordered, invoiced) DESC, name LIMIT {_TOP}
        """,
    )


def _weeks(ledger: Ledger) -> tuple[list[Row], Row]:
    """The two years with the most money, and the rest: a misread year must not squash the chart."""
    rows = _rows(ledger, f"SELECT week, {_SUMS} FROM spending GROUP BY week ORDER BY week")
    dated = {row["week"]: row for row in rows if row["week"]}
    windows = (
        [week for week in dated if 0 <= (week - start).days < 7 * _MOST_WEEKS] for start in dated
    )
    shown = max(
        windows,
        key=lambda weeks: sum(abs(dated[w]["ordered"]) + abs(dated[w]["invoiced"]) for w in weeks),
        default=[],
    )
    outside = {
        measure: sum(row[measure] for row in rows if row["week"] not in shown)
        for measure in ("ordered", "invoiced")
    }
    if not shown:
        return [], outside
    every = (shown[0] + timedelta(weeks=n) for n in range((shown[-1] - shown[0]).days // 7 + 1))
    empty = dict.fromkeys(rows[0], 0)
    return [dated.get(week, empty | {"week": week}) for week in every], outside


def _largest(rows: list[Row]) -> Decimal:
    return max(Decimal(row[measure]) for row in rows for measure in ("ordered", "invoiced"))


def _axis_top(rows: list[Row]) -> float:
    """A round figure, whose half is round too."""
    top = max(_largest(rows), Decimal(10))
    step = 2 * 10 ** (top.adjusted() - (top < 3 * 10 ** top.adjusted()))
    return float(ceil(top / step) * step)


def _dollars(amount: Decimal) -> str:
    return f"{'-' if amount < 0 else ''}${abs(amount):,.0f}"


def _percent_of(part: Decimal, whole: Decimal) -> str:
    return f"{min(max(100 * part / whole, 0), 100) if whole > 0 else 0:.1f}%"
