"""`deepform sweep` and `deepform leaderboard`."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deepform_dagster.cli.sql import echo_table
from deepform_dagster.errors import DeepformError

if TYPE_CHECKING:
    from deepform_dagster.workshop.labels.label import Example


def sweep(
    file: Annotated[Path, typer.Argument(help="The models and settings to try, as YAML.")],
    check: Annotated[
        bool, typer.Option("--check", help="Show what would be searched, and train nothing.")
    ] = False,
) -> None:
    """Search models and settings, on the labels in the lake. Each trial is an MLflow run."""
    from deepform_dagster.workshop.search_space import read_search_space

    space = read_search_space(file)
    typer.echo(f"Trials: {space.trials}, for the best {space.metric}, with seed {space.seed}.")
    if check:
        for model, settings in space.models.items():
            typer.echo("\n  ".join([model, *(f"{n}: {each}" for n, each in settings.items())]))
        return
    from deepform_dagster.pipeline.settings import open_registry
    from deepform_dagster.pipeline.sweep import run_sweep

    scored = []
    for number, trial in enumerate(run_sweep(space, _examples(), open_registry(), file.stem), 1):
        options = _options(trial.model, trial.settings)
        if trial.score is None:
            typer.echo(f"{number:3}  failed  {options}: {trial.failure}")
        else:
            typer.echo(f"{number:3}  {trial.score:6.1f}  {options}")
            scored.append((trial.score, options))
    if not scored:
        raise DeepformError("every trial failed")
    score, options = max(scored, key=lambda each: each[0])
    typer.echo(f"The best scored {score:.1f}. To register it: deepform train MANIFEST {options}")


def leaderboard(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The table. The plot goes beside it, as .png.")
    ] = Path("leaderboard.csv"),
    model: Annotated[
        list[str] | None,
        typer.Option(help="A kind of model to include, trained now if none is registered."),
    ] = None,
) -> None:
    """Compare the registered models and the ranker on the same unseen filings."""
    import pyarrow as pa

    from deepform_dagster.models.architectures import architecture
    from deepform_dagster.pipeline.settings import open_registry
    from deepform_dagster.tables import check_writable, replacing, write_table
    from deepform_dagster.workshop.leaderboard import leaderboard_rows, plot

    check_writable(output)
    picture = output.with_suffix(".png")
    check_writable(picture, extensions=())
    for name in model or []:
        architecture(name)
    examples, registry = _examples(), open_registry()
    registered = [registry.folder(version) for version in registry.versions()]
    rows = list(leaderboard_rows(examples, registered, model or []))
    rows.sort(key=lambda row: -(row["five_fields"] or 0))
    write_table(pa.Table.from_pylist(rows), output)
    with replacing(picture) as file:
        file.write(plot(rows))
    echo_table([{name: row[name] for name in list(row)[:-2]} for row in rows])
    typer.echo(f"Percent right on {rows[0]['test_files']:,} files. Wrote {output} and {picture}.")


def _examples() -> list["Example"]:
    from deepform_dagster.pipeline.settings import lake_root, open_lake
    from deepform_dagster.pipeline.training import training_examples

    if examples := training_examples(open_lake()):
        return examples
    raise DeepformError(f"the lake in {lake_root()} has no labels: run `deepform train MANIFEST`")


def _options(model: str, settings: Mapping[str, Any]) -> str:
    changes = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    return shlex.join(["--model", model, *changes])
