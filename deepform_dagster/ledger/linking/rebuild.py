"""Trains the two models that ship, from generated names.

python -m deepform_dagster.ledger.linking.rebuild FEC_FOLDER [--labels TABLE] [--hold-out TABLE]
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import typer

from deepform_dagster.ledger.fec import Committee, read_committees
from deepform_dagster.ledger.linking import linker
from deepform_dagster.ledger.linking.donors import DONOR_MODEL, FIELDS, Contributions
from deepform_dagster.ledger.linking.people import Person, ascii_capitals, parse_person
from deepform_dagster.ledger.linking.place_and_year import Spelling
from deepform_dagster.ledger.linking.register import Register
from deepform_dagster.ledger.linking.spellings import SPONSOR_MODEL, Spellings
from deepform_dagster.tables import read_rows
from deepform_dagster.workshop.names.donors import generate_contributions
from deepform_dagster.workshop.names.sponsors import (
    SponsorGenerator,
    with_some_acronyms,
)

Example = tuple[linker.Comparisons, Sequence[str | None]]

# Small and large tables, because what a shared surname proves depends on how many names there are.
_SPONSORS_WITH_FEC = (6000, 3000, 1500)
_SPONSORS_WITHOUT_FEC = (4000, 1000, *[250] * 12, *[30] * 40)
_CONTRIBUTIONS = (100_000, 20_000, 5000, 1000, 1000, 1000, 200, 200, 200)
_ROUNDS = 150


def read_labeled_spellings(path: Path) -> dict[str, str]:
    """Each advertiser's FEC committee id, else its sponsor."""
    rows = read_rows(path, ["advertiser", "sponsor"], ["fec_committee_id"])
    return {
        row["advertiser"] or "": row.get("fec_committee_id") or row["sponsor"] or "" for row in rows
    }


def sponsor_example(truth: Mapping[str, str], register: Register) -> Example:
    spellings = Spellings(map(Spelling, truth), register)
    return spellings.compared, spellings.true_ids(truth)


def generated_sponsor_examples(
    committees: Collection[Committee], left_out: Collection[str]
) -> list[Example]:
    """No spelling is generated for the committees that are left out, so they can test the model."""
    generator = SponsorGenerator([each for each in committees if each.id not in left_out], seed=0)
    tables = [
        (size, Register({each.id: each for each in with_some_acronyms(committees, seed=size)}))
        for size in _SPONSORS_WITH_FEC
    ]
    tables += [(size, Register({})) for size in _SPONSORS_WITHOUT_FEC]
    return [sponsor_example(generator.table(size), known) for size, known in tables]


def candidate_names(committees: Iterable[Committee]) -> list[Person]:
    return [
        parse_person(ascii_capitals(each.candidate.name)) for each in committees if each.candidate
    ]


def _donor_examples(names: Sequence[Person]) -> Iterator[Example]:
    for seed, rows in enumerate(_CONTRIBUTIONS):
        table = generate_contributions(names, rows, seed)
        if rows <= 5000 and seed % 2:  # many tables give no employer or occupation
            for field in FIELDS[-2:]:
                table = table.drop([field]).append_column(field, [[None] * rows])
        contributions = Contributions(table)
        yield contributions.compared, contributions.true_ids(table["true_id"].to_pylist())


def rebuild(fec: Path, labels: Path | None = None, hold_out: Path | None = None) -> None:
    """LABELS is a table of real spellings: advertiser, sponsor, fec_committee_id.

    HOLD_OUT is such a table too. No spelling of its committees is generated, so that it can test.
    """
    committees = read_committees(fec)
    labeled = read_labeled_spellings(labels) if labels else {}
    left_out = {
        *labeled.values(),
        *(read_labeled_spellings(hold_out).values() if hold_out else ()),
    }
    examples = generated_sponsor_examples(committees.values(), left_out)
    registers = (Register(committees), Register({})) if labeled else ()
    examples += [sponsor_example(labeled, register) for register in registers]
    linker.train(examples, _ROUNDS).save_model(SPONSOR_MODEL)
    linker.train(_donor_examples(candidate_names(committees.values())), _ROUNDS // 2).save_model(
        DONOR_MODEL
    )


if __name__ == "__main__":
    typer.run(rebuild)
