"""Whether neural scores help the ranker and the splitter, as features or blended in.

    python benchmarks/neural_features.py fold=0 window bilstm-crf page-cnn

It uses the labels in the lake, and holds out those that match: `fold=0`, `family=osi` or
`is_scanned=True`. Each network is trained on either half of the rest for half its steps, so that
the trees learn from scores on filings that the network has not seen. There are no
generated filings, which borrow from the corpus's layouts.
"""

import argparse
from dataclasses import replace
from pkgutil import resolve_name
from unittest.mock import patch

import numpy as np

from deepform_dagster.cli.compare import echo_table
from deepform_dagster.extraction.filing import as_rows, read_documents
from deepform_dagster.models import ranker, splitter
from deepform_dagster.models.architectures import architecture
from deepform_dagster.models.features import features_by_type
from deepform_dagster.models.page_features import view_of
from deepform_dagster.pipeline.settings import open_lake
from deepform_dagster.pipeline.training import training_examples
from deepform_dagster.schema.fields import FIELDS, FIVE_FIELDS, TYPE_OF_FIELD
from deepform_dagster.workshop.evaluation import report_on
from deepform_dagster.workshop.lesson import Lesson
from deepform_dagster.workshop.recipe import fit, fold_of

NEURAL_SHARE = 0.3  # of a blend


class Networks:
    """Gives the mean opinion of those that have not seen a page."""

    def __init__(self, parts_and_examples):
        self.parts = [
            (part, {page for example in examples for page in example.pages})
            for part, examples in parts_and_examples
        ]

    @classmethod
    def on_halves(cls, part, examples):
        settings = part.DEFAULTS | {"steps": part.DEFAULTS["steps"] // 2}
        lessons = [
            Lesson([e for e in examples if fold_of(e.label) % 2 == n], [], settings) for n in (0, 1)
        ]
        return cls([(part.train(each), each.examples) for each in lessons])

    def score(self, found):
        scores = [part.score(found) for part in self._strangers_to(found.sheets)]
        return {
            field: np.mean([each[field] for each in scores if field in each], axis=0)
            for field in set().union(*scores)
        }

    def classify(self, sheets):
        opinions = [part.classify(sheets) for part in self._strangers_to(sheets)]
        return tuple(np.mean(each, axis=0) for each in zip(*opinions, strict=True))

    def _strangers_to(self, sheets):
        return [part for part, seen in self.parts if not sheets or sheets[0].page not in seen]

    def candidate_features(self, found):
        features, scores = features_by_type(found), self.score(found)
        for field, value_type in TYPE_OF_FIELD.items():
            if (rows := features.get(value_type)) is not None:
                own = scores.get(field, np.zeros(len(rows))).astype(np.float32)
                features[value_type] = np.column_stack([rows, own, own - own.max()])
        return features

    def page_view(self, sheet):
        view, (start, [kinds]) = view_of(sheet), self.classify([sheet])
        return view._replace(features=np.concatenate([view.features, start, kinds], dtype="f"))


class Blend:
    def __init__(self, trees, networks):
        self.trees, self.networks = trees, networks

    def score(self, found):
        theirs, ours = self.networks.score(found), self.trees.score(found)
        return {field: _mixed(each, theirs.get(field, each)) for field, each in ours.items()}

    def classify(self, sheets):
        return tuple(map(_mixed, self.trees.classify(sheets), self.networks.classify(sheets)))


def _mixed(trees, networks):
    return (1 - NEURAL_SHARE) * trees + NEURAL_SHARE * networks


def mistakes(name, model, test):
    report = report_on((e.label, as_rows(read_documents(e.pages, model), {}, name)) for e in test)
    scans = {example.label.file_id for example in test if example.label.is_scanned}
    five = [error for error in report.errors if error["field"] in FIVE_FIELDS]
    return {
        "model": name,
        "five_fields": round(report.scores["five_fields"], 1),
        "wrong of five": len(five),
        "on scans": sum(error["file_id"] in scans for error in five),
        "wrong of all fields": sum(error["field"] in FIELDS for error in report.errors),
        "wrong kinds": sum(error["field"] == "kind" for error in report.errors),
        "wrong splits": sum(
            [(row["first_page"], row["last_page"]) for row in found.documents]
            != [section[:2] for section in example.label.sections]
            for example, found in zip(test, report.extractions.values(), strict=True)
        ),
    }


def trials(name, base, training, test):
    parts = architecture(name)
    role = "scorer" if parts.splitter == architecture("ranker").splitter else "splitter"
    networks = Networks.on_halves(resolve_name(getattr(parts, role)), training)
    trees = getattr(base, role)
    yield mistakes(f"{name}, alone", replace(base, **{role: networks}), test)
    yield mistakes(f"{name}, blended", replace(base, **{role: Blend(trees, networks)}), test)
    with (
        patch.object(ranker, "features_by_type", networks.candidate_features)
        if role == "scorer"
        else patch.object(splitter, "view_of", networks.page_view)
    ):
        # Copies, since the trees keep the features of each example that they have met.
        lesson = Lesson([*map(replace, training)], [], base.settings)
        stacked = replace(base, **{role: type(trees).train(lesson)})
        yield mistakes(f"{name}, as features", stacked, test)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hold_out")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--files", type=int, help="use only this many labelled files")
    options = parser.parse_args()

    column, _, value = options.hold_out.partition("=")
    examples = training_examples(open_lake())[: options.files]
    test = [example for example in examples if str(getattr(example.label, column)) == value]
    training = [example for example in examples if example not in test]
    scans = sum(bool(example.label.is_scanned) for example in test)
    print(f"{len(training)} files to train on; {len(test)} held out, {scans} of them scans.\n")
    base = fit(training, settings={"generated_filings": 0}).model
    rows = [mistakes("ranker", base, test)]
    try:
        for name in options.models:
            rows += trials(name, base, training, test)
    finally:  # an interrupted run still shows what it has measured
        echo_table(rows)


if __name__ == "__main__":
    main()
