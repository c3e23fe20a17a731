"""Accuracy of sponsor linking, cross-validated by sponsor.

    python benchmarks/sponsors.py ../shared/corpus/sponsors.csv ../shared/fec

Each fold's model is trained as the shipped one is, without that fold's sponsors. It then links the
whole table, so that every other name is there to be confused with, and only the fold is scored.
"""

import argparse
from pathlib import Path
from random import Random

from markdown_table import print_table

from deepform_dagster.ledger.fec import read_committees, registered_names
from deepform_dagster.ledger.linking.rebuild import (
    generated_sponsor_examples,
    read_labelled_spellings,
    train_sponsor_model,
)
from deepform_dagster.ledger.linking.scores import b_cubed, b_cubed_terms
from deepform_dagster.ledger.linking.spellings import Spelling, Spellings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("fec", type=Path)
    parser.add_argument("--folds", type=int, default=5)
    options = parser.parse_args()

    truth = read_labelled_spellings(options.labels)
    committees = read_committees(options.fec)
    register = registered_names(committees.values())
    sponsors = sorted(set(truth.values()))
    Random(0).shuffle(sponsors)
    generated = generated_sponsor_examples(committees.values(), sponsors)
    runs = {
        "With the FEC's files": Spellings(map(Spelling, truth), register),
        "Without": Spellings(map(Spelling, truth), []),
    }
    terms: dict[str, list[tuple[float, float]]] = {run: [] for run in runs}
    given: dict[str, str] = {}
    for fold in range(options.folds):
        held_out = set(sponsors[fold :: options.folds])
        seen = {name: sponsor for name, sponsor in truth.items() if sponsor not in held_out}
        model = train_sponsor_model(generated, seen, register)
        for run, spellings in runs.items():
            clusters = {name: c for c in spellings.link(model) for name, _ in c.spellings}
            scored = b_cubed_terms(list(truth.values()), [id(clusters[name]) for name in truth])
            for name, term in zip(truth, scored, strict=True):
                if name not in seen:
                    terms[run].append(term)
                    if committee := clusters[name].committee_id:
                        given[name] = committee

    print(f"{len(truth)} spellings of {len(sponsors)} sponsors, {options.folds} folds\n")
    rows = [[run, *(f"{value:.3f}" for value in b_cubed(terms[run]).values())] for run in runs]
    print_table(["B-cubed", "Precision", "Recall", "F1"], rows)
    with_committee = sum(sponsor in committees for sponsor in truth.values())
    right = sum(truth[name] == committee for name, committee in given.items())
    print(f"Of {with_committee} names with an FEC committee, {right} got it", end=" ")
    print(f"({right / with_committee:.1%}); of {len(given)} ids, {len(given) - right} were wrong.")


if __name__ == "__main__":
    main()
