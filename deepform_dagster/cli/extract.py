"""`deepform extract`."""

import gc
import time
from pathlib import Path
from typing import Annotated

import typer

from deepform_dagster.cli.startup import skip_optional_libraries
from deepform_dagster.garbage import without_garbage_collection

ERRORS_SHOWN = 10


def extract(
    paths: Annotated[list[str], typer.Argument(help="PDFs, ZIPs, or folders of them.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The documents: .csv, .xlsx, .parquet or .jsonl.")
    ],
    line_items: Annotated[Path | None, typer.Option(help="The schedule lines, likewise.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes. Default: one a core.")] = None,
    model: Annotated[
        str | None,
        typer.Option(help="A model's folder, or its name, version or alias in the registry."),
    ] = None,
) -> None:
    """Read PDFs into a table. Exits 1 if one failed, after writing all the rest."""
    started = time.perf_counter()
    if model is None:
        skip_optional_libraries()
    with without_garbage_collection():
        from deepform_dagster.api import model_folder
        from deepform_dagster.cli.progress import progress_bars
        from deepform_dagster.extraction.files import extract_files
        from deepform_dagster.sources.contents import NotPdfError
        from deepform_dagster.sources.folder import find_files
        from deepform_dagster.tables import check_writable, write_table

        gc.freeze()  # what the imports made is not searched later either

    check_writable(output)
    if line_items:
        check_writable(line_items, others=[output])
    folder = model_folder(model)
    # With no refresh thread the workers can be forked, and need not load the model again.
    with find_files(paths) as files, progress_bars(auto_refresh=False) as bars:
        task = bars.add_task("Extracting", total=len(files))
        documents, items = extract_files(
            files, folder, jobs, lambda: bars.update(task, advance=1, refresh=True)
        )
    write_table(documents, output)
    if line_items:
        write_table(items, line_items)

    errors = documents.filter(documents["error"].is_valid()).to_pylist()
    others = {file.file_id for file in files if isinstance(file.content, NotPdfError)}
    failed = len(errors) - len(others)
    for row in sorted(errors, key=lambda row: row["file_id"] in others)[:ERRORS_SHOWN]:
        typer.echo(f"{row['source']}: {row['error']}", err=True)
    if len(errors) > ERRORS_SHOWN:
        typer.echo(f"{output} names {len(errors) - ERRORS_SHOWN:,} more, under `error`.", err=True)
    doubtful = documents["needs_review"].to_pylist().count(True) - len(errors)
    unread = f"{failed:,} failed" + (f", {len(others):,} not PDF" if others else "")
    typer.echo(
        f"Files: {len(files):,} ({unread}). "
        f"Documents: {len(documents) - len(errors):,} ({doubtful:,} to review). "
        f"Line items: {len(items):,}. Wrote {output} in {time.perf_counter() - started:.1f} s."
    )
    if failed:
        raise typer.Exit(1)
