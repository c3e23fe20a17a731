"""`deepform train` and `deepform promote`."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from deepform_dagster.cli.pipeline_report import running
from deepform_dagster.errors import DeepformError

MALFORMED_SHOWN = 5


def train(
    manifest: Annotated[
        Path | None, typer.Argument(help="Labels to add: JSON Lines, CSV or TSV.")
    ] = None,
    pdfs: Annotated[
        Path | None,
        typer.Option(help="The folder of PDFs or token files. Default: the manifest's URLs."),
    ] = None,
    model: Annotated[
        str, typer.Option(help="A kind of model to train from nothing, such as ranker.")
    ] = "",
    setting: Annotated[
        list[str] | None, typer.Option("--set", help="A setting of the model, as NAME=VALUE.")
    ] = None,
    only: Annotated[
        bool, typer.Option("--only", help="Leave out the manifests that were read before.")
    ] = False,
) -> None:
    """Teach the model new layouts, from your corrections and labels."""
    started = time.perf_counter()
    from deepform_dagster.orchestration import jobs
    from deepform_dagster.pipeline import labels
    from deepform_dagster.schema.fields import FIVE_FIELDS
    from deepform_dagster.workshop.recipe import settings_of

    changes = dict(map(parse_setting, setting or []))
    if model or changes:
        model = model or "ranker"
        settings_of(model, changes)
    if not manifest and (pdfs or only):
        raise DeepformError("--pdfs and --only need a manifest")
    source = manifest and labels.label_source(manifest, pdfs)
    malformed = labels.read_manifest(source).malformed if source else []
    names = [source.name] if source else []
    config = jobs.config_of(
        "trained_model", model=model, settings=changes, manifests=names if only else []
    )
    if source:
        read = jobs.config_of("label_manifest", path=source.path, pdfs=source.pdfs or "")
        config["ops"] |= read["ops"]
    with running() as runner:
        runner.execute(jobs.train if source else jobs.retrain, names, config)

    if source:
        [labeled], [files] = runner.facts["label_manifest"], runner.facts["training_tokens"]
        _report_labels(labeled | files, malformed)
    [trained] = runner.facts["trained_model"]
    typer.echo(
        f"Registered version {trained['version']} ({trained['model']}), trained on "
        f"{trained['training_files']:,} files in {time.perf_counter() - started:.1f} s."
    )
    scores = trained["scores"]
    if shown := [f"{n} {scores[n]:.1f}" for n in ("five_fields", *FIVE_FIELDS) if n in scores]:
        typer.echo(f"Percent right on held-out files: {', '.join(shown)}.")
    verdict = "It is now the champion." if trained["is_champion"] else "The champion stays."
    typer.echo(f"{trained['reason']} {verdict}")


def _report_labels(facts: dict[str, Any], malformed: Sequence[tuple[str, str, str]]) -> None:
    typer.echo(
        f"Labels: {facts['labels']:,} ({facts['labels_without_a_file']:,} without a file, "
        f"{facts['malformed_values']:,} values unreadable)."
    )
    for file_id, field, text in malformed[:MALFORMED_SHOWN]:
        typer.echo(f"  unreadable: {field} {text!r} of {file_id}")
    for cause, count in facts["causes"].items():
        typer.echo(f"  {count:,} left out: {cause}")


def promote(
    version: Annotated[str, typer.Argument(help="Its number in the registry, or shipped.")],
) -> None:
    """Make a registered version the champion, whatever its score. Also rolls back."""
    from deepform_dagster.pipeline.settings import open_registry

    registry = open_registry()
    before, chosen = registry.champion(), registry.find(version)
    registry.set_champion(chosen)
    typer.echo(
        f"Version {chosen.number} ({chosen.model_version}) is the champion; it was "
        f"{before.number}. The next run extracts with it, and repeats no OCR."
    )


def parse_setting(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not name or not equals:
        raise DeepformError(f"--set takes NAME=VALUE, not {text!r}")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        return name, value
