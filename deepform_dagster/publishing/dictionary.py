"""The data dictionary, from the schema. Run this module to print it."""

from deepform_dagster.schema.ledger import RELEASED_TABLES

_INTRODUCTION = """\
# Data dictionary

Generated from the schema by `python -m deepform_dagster.publishing.dictionary`.

Money is in US dollars to the cent, dates are ISO 8601, and identifiers are text, which may start
with zeros. A blank is a value that is not known or does not apply. In the CSV files, text that a
spreadsheet would run as a formula has an apostrophe in front; the Parquet files hold it as printed.
"""


def data_dictionary() -> str:
    lines = [_INTRODUCTION]
    for table in RELEASED_TABLES:
        lines += [f"## {table.name}\n", f"{table.description}\n"]
        lines += ["| Column | Type | Meaning |", "|---|---|---|"]
        lines += [f"| `{c.name}` | {c.type} | {c.description} |" for c in table.columns]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(data_dictionary(), end="")
