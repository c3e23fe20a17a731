"""`deepform forget`."""

import time
from typing import Annotated

import typer

from deepform_dagster.cli.pipeline_report import running, summarize
from deepform_dagster.cli.startup import check_memory_limit
from deepform_dagster.plurals import counted

_FILES_SHOWN = 20


def forget(
    names: Annotated[
        list[str], typer.Argument(metavar="PATH-OR-ID...", help="Files, folders or file ids.")
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Take files, or all that came from a folder, out of the dataset. Corrections are kept."""
    started = time.perf_counter()
    check_memory_limit()
    from deepform_dagster.pipeline import forgetting, settings

    lake = settings.open_lake()
    rows = forgetting.rows_named(lake, names)
    sources = forgetting.described(rows)
    for source in sources[:_FILES_SHOWN]:
        typer.echo(source)
    if len(sources) > _FILES_SHOWN:
        typer.echo(f"and {len(sources) - _FILES_SHOWN:,} more")
    files = counted(len(sources), "file")
    if not yes:
        typer.confirm(f"Take {files} out of the dataset?", abort=True)
    forgetting.forget(lake, rows)
    typer.echo(f"Forgot {files}. Running the same source again brings back what is still in it.")
    with running() as runner:
        runner.publish()
    summarize(runner, started)
