"""`deepform doccano export` and `deepform doccano import`."""

import getpass
import json
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from deepform_dagster.errors import DeepformError

SKIPS_SHOWN = 20

doccano = typer.Typer(name="doccano", help="Label documents in doccano.", no_args_is_help=True)


@doccano.command("export")
def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="A .jsonl file for doccano.")],
    only_review: Annotated[
        bool, typer.Option("--only-review", help="Leave out documents that need no review.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help="At most this many, from the top of the queue.")
    ] = None,
) -> None:
    """Write the lake's documents with our predictions, for a sequence-labeling project."""
    from deepform_dagster.pipeline import settings
    from deepform_dagster.review.doccano_export import export_records
    from deepform_dagster.tables import check_writable, replacing

    check_writable(output, extensions=[".jsonl"])
    records = export_records(settings.open_lake(), only_review, limit)
    if (first := next(records, None)) is None:
        raise DeepformError(f"the lake in {settings.lake_root()} has no documents to export")
    written = 0
    with replacing(output) as file:
        for record in chain([first], records):
            file.write(f"{json.dumps(record)}\n".encode())
            written += 1
    typer.echo(f"Documents: {written:,}. Wrote {output}.")


@doccano.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="Doccano's export, as JSON Lines.")],
    labels: Annotated[
        Path | None, typer.Option(help="Doccano's list of labels, if the export numbers them.")
    ] = None,
    reviewer: Annotated[str | None, typer.Option(help="Default: your login name.")] = None,
) -> None:
    """Add annotations to the training labels. Exits 1 if any was skipped, after saving the rest."""
    from deepform_dagster.pipeline import settings
    from deepform_dagster.review.doccano_import import import_annotations

    name = reviewer or f"{getpass.getuser()} (doccano)"
    done = import_annotations(settings.open_lake(), path, name, labels)
    for cause in done.skipped[:SKIPS_SHOWN]:
        typer.echo(f"Skipped in {cause}", err=True)
    typer.echo(
        f"New labels: {done.labels:,} in {done.documents:,} documents "
        f"({done.corrections:,} correct the model). Skipped: {len(done.skipped):,}."
    )
    if done.skipped:
        raise typer.Exit(1)
