"""`deepform link` and `deepform fec`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from deepform_dagster.errors import DeepformError


def link(
    table: Annotated[Path, Argument(help="A CSV, TSV, Parquet or JSON Lines file.")],
    output: Annotated[Path, Option("--output", "-o", help="A .csv, .parquet or .jsonl to write.")],
    column: Annotated[
        str | None, Option(help="The column of names. For sponsors, advertiser by default.")
    ] = None,
    fec: Annotated[Path | None, Option(help="A folder of the FEC's cm and cn files.")] = None,
    overrides: Annotated[
        Path | None, Option(help="A table of advertiser and sponsor that wins over the linker.")
    ] = None,
    previous: Annotated[Path | None, Option(help="An earlier output, whose ids to keep.")] = None,
    state_column: Annotated[
        str | None,
        Option(help="A column of the states where the ads aired, to tell namesakes apart."),
    ] = None,
    year_column: Annotated[str | None, Option(help="A column of the ads' years or dates.")] = None,
    profiles: Annotated[
        bool, Option("--profiles", help="Also add each sponsor's type, party, candidate and race.")
    ] = False,
    donors: Annotated[
        bool, Option("--donors", help="The rows are individual contributions: add donor_id.")
    ] = False,
    train_on: Annotated[
        str | None, Option(help="A column of known ids to learn from. It may have blanks.")
    ] = None,
    save_model: Annotated[Path | None, Option(help="Where to keep what was learned.")] = None,
    model: Annotated[Path | None, Option(help="A model kept with --save-model.")] = None,
) -> None:
    """Add sponsor ids to a table of advertisers, or donor ids to one of contributions."""
    from deepform_dagster.ledger.link_table import (
        NameColumns,
        read_contributions,
        with_donors,
        with_sponsors,
    )
    from deepform_dagster.ledger.linking.donors import DONOR_MODEL
    from deepform_dagster.ledger.linking.linker import load_pair_model
    from deepform_dagster.ledger.linking.spellings import SPONSOR_MODEL
    from deepform_dagster.ledger.overrides import read_overrides, unmatched_overrides
    from deepform_dagster.ledger.references import References
    from deepform_dagster.tables import check_writable, read_table, replacing, write_table

    if donors and (fec or overrides or previous or state_column or year_column or profiles):
        raise DeepformError(
            "--profiles, --state-column, --year-column, --fec, --overrides and --previous "
            "are for sponsors, not --donors"
        )
    check_writable(output, [table, overrides, model])
    if save_model:
        check_writable(save_model, [table, output, overrides, previous], extensions=())
    scorer = load_pair_model(model or (DONOR_MODEL if donors else SPONSOR_MODEL))
    if donors:
        rows = read_contributions(table, [name for name in (column, train_on) if name])
        linked, scorer = with_donors(rows, column, known_ids=train_on, model=scorer)
    else:
        columns = NameColumns(column or "advertiser", state_column, year_column)
        name, *context = filter(None, columns)
        decided = read_overrides(overrides) if overrides else None
        linked, spellings, scorer = with_sponsors(
            read_table(table, [name, *context, *filter(None, [train_on])]),
            columns,
            known_ids=train_on,
            model=scorer,
            previous=previous and read_table(previous, [name, "sponsor_id"], [*context, "sponsor"]),
            overrides=decided,
            references=References(fec),
            with_profiles=profiles,
        )
        for advertiser in [] if decided is None else unmatched_overrides(decided, spellings):
            typer.echo(f"The override for {advertiser!r} matches no spelling.", err=True)
    write_table(linked, output)
    if save_model:
        with replacing(save_model) as file:
            file.write(scorer.model_to_string().encode())
    kind = "donor" if donors else "sponsor"
    found = len(linked[f"{kind}_id"].drop_null().unique())
    typer.echo(f"Wrote {output}: {len(linked):,} rows, {found:,} {kind}s.")


def fec(
    years: Annotated[list[int], Argument(help="Election years, such as 2020.", min=1980, max=2078)],
    output: Annotated[
        Path | None, Option("--output", "-o", help="By default, where `deepform run` looks.")
    ] = None,
) -> None:
    """Download the FEC's committees, candidates and independent expenditures."""
    from deepform_dagster.ledger.fec import download_fec
    from deepform_dagster.ledger.references import FEC_FOLDER
    from deepform_dagster.pipeline.settings import home

    folder = output or home() / FEC_FOLDER
    for year in download_fec(years, folder):
        typer.echo(f"The FEC has no file of independent expenditures for {year}.", err=True)
    typer.echo(f"The FEC's files are in {folder}.")


def stations(
    output: Annotated[
        Path | None, Option("--output", "-o", help="By default, where `deepform run` looks.")
    ] = None,
) -> None:
    """Download the FCC's facility table, so that documents get a station, market and state."""
    from deepform_dagster.ledger.places.facility_files import download_facilities
    from deepform_dagster.ledger.references import STATIONS_FOLDER
    from deepform_dagster.pipeline.settings import home

    folder = output or home() / STATIONS_FOLDER
    download_facilities(folder)
    typer.echo(f"The FCC's facility table is in {folder}.")
