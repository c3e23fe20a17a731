"""`deepform sql`."""

import json
import sys
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    import pyarrow as pa

ROWS_ON_SCREEN = 200


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB's SQL, with the release's table names.")],
    year: Annotated[str | None, typer.Option(help="One election year. Default: all.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv, .xlsx, .parquet or .jsonl file to write."),
    ] = None,
) -> None:
    """Ask the release a question. Prints a table, or writes one."""
    from deepform_dagster.pipeline.queries import run_query
    from deepform_dagster.tables import check_writable, write_table

    if output:
        check_writable(output)
    rows = run_query(query, year)
    if output:
        write_table(_as_plain_table(rows), output)
        typer.echo(f"Wrote {len(rows):,} row{'' if len(rows) == 1 else 's'} to {output}.")
        return
    shown = rows[:ROWS_ON_SCREEN] if sys.stdout.isatty() else rows
    echo_columns(list(zip(shown.column_names, (c.to_pylist() for c in shown.columns), strict=True)))
    if len(shown) < len(rows):
        typer.echo(f"These are {len(shown):,} of {len(rows):,} rows. -o FILE writes them all.")


def _as_plain_table(rows: "pa.Table") -> "pa.Table":
    """Makes a result fit any file: each column gets its own name, and lists become JSON text."""
    import pyarrow as pa

    columns: dict[str, Any] = {}
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if pa.types.is_nested(column.type) or pa.types.is_interval(column.type):
            encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
            column = pa.array([v if v is None else encode(v) for v in column.to_pylist()], "string")
        names = (name if number == 1 else f"{name}_{number}" for number in count(1))
        columns[next(each for each in names if each not in columns)] = column
    return pa.table(columns)


def echo_table(rows: Sequence[Mapping[str, Any]]) -> None:
    echo_columns([(name, [row[name] for row in rows]) for name in rows[0]])


def echo_columns(columns: Sequence[tuple[str, Sequence[Any]]]) -> None:
    """Prints Markdown with the columns lined up, and numbers to the right."""
    printed = []
    for name, values in columns:
        texts = [_on_one_line(value) for value in (name, *values)]
        width = max(map(len, texts))
        is_number = any(hasattr(value, "real") and not isinstance(value, bool) for value in values)
        texts = [text.rjust(width) if is_number else text.ljust(width) for text in texts]
        printed.append([texts[0], "-" * width, *texts[1:]])
    typer.echo("\n".join(f"| {' | '.join(line)} |" for line in zip(*printed, strict=True)))


def _on_one_line(value: object) -> str:
    """A filing's text must not reach the terminal as control codes."""
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
