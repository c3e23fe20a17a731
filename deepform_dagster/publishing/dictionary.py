"""The data dictionary, from the schema. Run this module to print it."""

from collections import defaultdict

from deepform_dagster.schema.ledger import RELEASED_TABLES
from deepform_dagster.schema.table import Column

_INTRODUCTION = """\
# Data dictionary

Money is in US dollars to the cent, dates are ISO 8601, and identifiers are text, which may start
with zeros. A blank is a value that is not known or does not apply. In the CSV files, text that a
spreadsheet would run as a formula has an apostrophe in front; the Parquet files hold it as printed.
"""


def data_dictionary() -> str:
    """Markdown. A column that means the same in several tables is described in the first."""
    parts = [_INTRODUCTION]
    first_table: dict[Column, str] = {}
    for table in RELEASED_TABLES:
        described_in = defaultdict(list)
        for column in table.columns:
            described_in[first_table.setdefault(column, table.name)].append(column)
        parts += [f"## {table.name}\n", f"{table.description}\n"]
        if own := described_in.pop(table.name, None):
            parts.append(_described(own))
        for other, columns in described_in.items():
            parts.append(f"As in [{other}](#{other}): {_names(columns)}.\n")
    return "\n".join(parts)


def _described(columns: list[Column]) -> str:
    """A table in which all fields' confidences share a row, as do their pages and their boxes."""
    alike = defaultdict(list)
    for column in columns:
        field, _, aspect = column.name.rpartition("_")
        meaning = column.description
        if aspect in ("confidence", "page", "box"):
            meaning = meaning.replace(f"`{field}`", "the field")
        alike[column.type, meaning].append(column)
    rows = [f"| {_names(them)} | {kind} | {meaning} |" for (kind, meaning), them in alike.items()]
    return "\n".join(["| Column | Type | Meaning |", "|---|---|---|", *rows, ""])


def _names(columns: list[Column]) -> str:
    return ", ".join(f"`{column.name}`" for column in columns)


if __name__ == "__main__":
    print(data_dictionary(), end="")
