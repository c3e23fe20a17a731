"""The `deepform` command. Each command imports what it needs when it runs, to start quickly."""

import sys

import typer

from deepform_dagster.cli.backfill import backfill
from deepform_dagster.cli.compare import leaderboard, sweep
from deepform_dagster.cli.doccano import doccano
from deepform_dagster.cli.doctor import doctor
from deepform_dagster.cli.extract import extract
from deepform_dagster.cli.forget import forget
from deepform_dagster.cli.link import fec, link, stations
from deepform_dagster.cli.review import review
from deepform_dagster.cli.run import run
from deepform_dagster.cli.tagger import tagger
from deepform_dagster.cli.train import promote, train
from deepform_dagster.errors import DeepformError

app = typer.Typer(
    help="Turn the FCC's political TV-ad filings into an open dataset.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(extract)
app.command()(run)
app.command()(backfill)
app.command()(forget)
app.command()(train)
app.command()(promote)
app.command()(sweep)
app.command()(leaderboard)
app.add_typer(tagger, name="tagger")
app.command()(link)
app.command()(fec)
app.command()(stations)
app.command()(review)
app.add_typer(doccano, name="doccano")
app.command()(doctor)


def main() -> None:
    try:
        app()
    except (DeepformError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.strerror}: {error.filename}"
        sys.exit(f"deepform: {' '.join(message.splitlines())}")
