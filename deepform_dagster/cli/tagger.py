"""`deepform tagger train` and `deepform tagger tag`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from deepform_dagster.cli.sql import echo_table
from deepform_dagster.cli.train import parse_setting
from deepform_dagster.errors import DeepformError

tagger = typer.Typer(
    name="tagger", help="Find entities of your own kinds in any text.", no_args_is_help=True
)


@tagger.command()
def train(
    export: Annotated[Path, typer.Argument(help="A doccano sequence-labeling export.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new folder for the tagger.")],
    model: Annotated[str, typer.Option(help="bilstm-crf or bert.")] = "bilstm-crf",
    test: Annotated[
        Path | None, typer.Option(help="An export to score it on. Default: a fifth of the texts.")
    ] = None,
    setting: Annotated[
        list[str] | None, typer.Option("--set", help="A setting of the model, as NAME=VALUE.")
    ] = None,
) -> None:
    """Train on an export's own labels, and report precision, recall and F1 by entity."""
    from deepform_dagster.pipeline.settings import open_registry
    from deepform_dagster.tables import check_writable
    from deepform_dagster.workshop import text_tagging
    from deepform_dagster.workshop.labels.doccano import read_doccano

    settings = text_tagging.tagger_settings(model, dict(map(parse_setting, setting or [])))
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise DeepformError(f"{output} already exists: name a new folder")
    check_writable(output / text_tagging.CARD, extensions=())
    texts = read_doccano(export)
    training, testing = (texts, read_doccano(test)) if test else text_tagging.split_texts(texts)
    trained = text_tagging.train_tagger(model, settings, training, testing)
    text_tagging.save_tagger(model, trained.tagger, output)
    metrics = {
        f"{name} {label}": [value]
        for label, scores in trained.scores.items()
        for name, value in scores._asdict().items()
    }
    params = {"model": model, "training_texts": len(training), **settings}
    open_registry().log(f"tagger {export.stem}", params, metrics | {"loss": trained.curve}, {})
    if trained.scores:
        echo_table([
            {"label": label} | {name: round(value, 3) for name, value in scores._asdict().items()}
            for label, scores in trained.scores.items()
        ])  # fmt: skip
    scored = f"scored on {len(testing):,}" if testing else "too few to hold any out for scoring"
    typer.echo(f"Texts: trained on {len(training):,}, {scored}. Wrote {output}.")


@tagger.command()
def tag(
    folder: Annotated[Path, typer.Argument(help="What `tagger train` wrote.")],
    files: Annotated[list[Path], typer.Argument(help="Text files.")],
) -> None:
    """Print each file's text and entities as a line of JSON, which doccano imports."""
    from deepform_dagster.tables.read import read_text
    from deepform_dagster.workshop.text_tagging import find_spans, load_tagger

    loaded = load_tagger(folder)
    for text in map(read_text, files):
        typer.echo(json.dumps({"text": text, "label": find_spans(loaded, text)}))
