"""How good extracted line items are: do they add up, and is their money in the right weeks?"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from pathlib import Path

from deepform_dagster.schema.table import Row
from deepform_dagster.tables import read_rows
from deepform_dagster.values import monday_of
from deepform_dagster.workshop.labels.label import Label

Weeks = dict[date | None, Decimal]  # gross dollars by Monday


def main_lines(documents: Iterable[Row], line_items: Iterable[Row]) -> dict[str, list[Row]]:
    """Gives the line items of each file's main document, by file id."""
    mains = {(row["file_id"], row["first_page"]) for row in documents if row["is_main"]}
    lines = defaultdict(list)
    for row in line_items:
        if (row["file_id"], row["first_page"]) in mains:
            lines[row["file_id"]].append(row)
    return dict(lines)


def adding_up(lines: dict[str, list[Row]], labels: Iterable[Label]) -> dict[str, bool]:
    """Tells, for each file with a gross, whether its lines multiply out and add up to it."""
    return {
        label.file_id: _adds_up(lines.get(label.file_id, []), gross)
        for label in labels
        if isinstance(gross := label.values.get("gross_amount"), Decimal) and gross
    }


def _adds_up(rows: list[Row], gross: Decimal) -> bool:
    return sum(row["amount"] for row in rows) == gross and all(
        None not in (row["spots"], row["rate"]) and row["spots"] * row["rate"] == row["amount"]
        for row in rows
    )


def read_weekly(path: Path) -> dict[str, Weeks]:
    weekly: dict[str, Weeks] = defaultdict(dict)
    for row in read_rows(path, required=("file_id", "week", "amount")):
        file_id, week, amount = (row[name] or "" for name in ("file_id", "week", "amount"))
        weekly[file_id][date.fromisoformat(week)] = Decimal(amount)
    return dict(weekly)


def right_weeks(lines: dict[str, list[Row]], weekly: dict[str, Weeks]) -> dict[str, bool]:
    """Tells, for each file with weekly labels, whether every week is right to the cent."""
    return {file_id: weeks_of(lines.get(file_id, [])) == weeks for file_id, weeks in weekly.items()}


def weeks_of(rows: list[Row]) -> Weeks:
    weeks: Weeks = defaultdict(Decimal)
    for row in rows:
        weeks[row["date_from"] and monday_of(row["date_from"])] += row["amount"]
    return {week: amount for week, amount in weeks.items() if amount}
