"""The `deepform` command. Each command imports what it needs when it runs, to start quickly."""

import gc
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from deepform_dagster.cli.backfill import backfill
from deepform_dagster.cli.compare import leaderboard, sweep
from deepform_dagster.cli.doccano import doccano
from deepform_dagster.cli.doctor import doctor
from deepform_dagster.cli.extract import extract
from deepform_dagster.cli.forget import forget
from deepform_dagster.cli.link import fec, link, stations
from deepform_dagster.cli.review import review
from deepform_dagster.cli.run import run
from deepform_dagster.cli.sql import sql
from deepform_dagster.cli.tagger import tagger
from deepform_dagster.cli.train import promote, train
from deepform_dagster.errors import in_one_line

# By who needs them.
_COMMANDS: dict[str, list[Callable[..., None] | typer.Typer]] = {
    "For reporting": [run, sql, review, forget],
    "For collecting": [backfill, stations, fec, doctor],
    "For your own files and tables": [extract, link],
    "For improving the model": [train, promote, doccano, sweep, leaderboard, tagger],
}


class _Command(TyperCommand):
    """Shows no type beside a flag, since it takes no value."""

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


app = typer.Typer(
    cls=_Group, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for _panel, _members in _COMMANDS.items():
    for _member in _members:
        if isinstance(_member, typer.Typer):
            app.add_typer(_member, cls=_Group, rich_help_panel=_panel)
            for _inner in _member.registered_commands:
                _inner.cls = _Command
        else:
            app.command(cls=_Command, rich_help_panel=_panel)(_member)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"deepform {version('deepform-dagster')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Turn the FCC's political TV-ad filings into an open dataset."""


def main() -> None:
    try:
        app()
    except Exception as error:
        if (message := in_one_line(error)) is None:
            raise
        sys.exit(f"deepform: {message}")
    finally:
        gc.freeze()  # or Python spends a second searching for garbage as it exits
