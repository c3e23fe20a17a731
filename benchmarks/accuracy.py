"""Reproduces the figures of docs/accuracy.md.

    python benchmarks/accuracy.py [--ship]

Five models are trained. Each is blind to one fold of the corpus's stations and to one group of the
further layouts' templates, and reads only those. `--ship` also saves a sixth, trained on all, as
the shipped model.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from datetime import date
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from random import Random

from markdown_table import print_table
from scan_sets import CORPUS, corpus_files, write_stripped

from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.schema.kinds import Section
from deepform_dagster.tables import write_table
from deepform_dagster.training.shipping import read_examples, ship
from deepform_dagster.workshop import line_scores
from deepform_dagster.workshop.evaluation import evaluate
from deepform_dagster.workshop.recipe import train_model
from deepform_dagster.workshop.teaching import teach

MEASURES = (
    *("five_fields", "kind", "station", "agency", "net_amount", "invoice_num", "linked_num"),
    *("split_singles", "split_bundles", "accepted", "five_fields_accepted"),
)
CONFIDENCE_BANDS = [(0, 0.5), (0.5, 0.9), (0.9, 0.99), (0.99, 1.01)]
TAUGHT_BY = 3
JOINED_FILES = 100


class Scoring:
    """Scores extractions with the shared scorer, which reads them as `deepform extract` writes."""

    def __init__(self, shared):
        sys.path.append(str(shared / "tools"))
        self.tool = import_module("score")
        self.corpus = self.tool.read_labels(shared / "corpus" / "labels.jsonl")
        self.layouts = self.tool.read_labels(shared / "layouts" / "labels.jsonl")

    def print(self, title, extractions, groups, more=lambda labels: {}):
        """Prints a column for each group of labels. `more` gives further measures of a group."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "documents.csv")
            write_table(DOCUMENTS.from_rows(rows_of(extractions, "documents")), path)
            predictions = self.tool.read_predictions(path)
        columns = []
        for labels in groups.values():
            scores = self.tool.score(predictions, labels)
            shown = {f"`{m}`": f"{scores[m]:.1f}" if m in scores else "" for m in MEASURES}
            columns.append({"Files": len(labels)} | shown | more(labels))
        print_table([title, *groups], [[name, *(c[name] for c in columns)] for name in columns[0]])


def percent(flags):
    flags = list(flags)
    return f"{100 * sum(flags) / len(flags):.1f} of {len(flags)}" if flags else ""


def rows_of(extractions, table):
    return [
        row | {"file_id": file_id}
        for file_id, extraction in extractions.items()
        for row in getattr(extraction, table)
    ]


def grouped(labels, key):
    groups = defaultdict(list)
    for label in labels:
        groups[key(label)].append(label)
    return dict(sorted(groups.items()))


def unseen_layouts(scoring, extractions):
    lines = line_scores.main_lines(*(rows_of(extractions, t) for t in ("documents", "line_items")))

    def weeks(labels):
        weekly = {
            label["file_id"]: {date.fromisoformat(k): Decimal(v) for k, v in label["weeks"].items()}
            for label in labels
            if label.get("weeks") and "weeks" not in label["ambiguous"]
        }
        return {"Every week right": percent(line_scores.right_weeks(lines, weekly).values())}

    groups = {"All": scoring.layouts} | grouped(scoring.layouts, lambda label: label["service"])
    scoring.print("Layouts left out", extractions, groups, weeks)


def corpus(scoring, trained, examples):
    wrong = {(error["file_id"], error["field"]) for error in trained.report.errors}
    known = {example.label.file_id: example.label.values for example in examples}

    def headers(labels):
        ids = [label["file_id"] for label in labels]
        return {
            f"`{field}`": percent((e, field) not in wrong for e in ids if field in known[e])
            for field in ("product", "estimate_num")
        }

    groups = grouped(scoring.corpus, lambda label: "Scans" if label["is_scanned"] else "Digital")
    scoring.print("Corpus", trained.report.extractions, {"All": scoring.corpus} | groups, headers)


def stripped_scans(scoring, models, folder):
    with tempfile.TemporaryDirectory() as stripped:
        write_stripped(corpus_files(folder, is_scanned=True), Path(stripped))
        examples = read_examples([folder / "labels.jsonl"], [Path(stripped)])
        extractions = {}
        for fold, group in grouped(examples, lambda each: each.label.fold).items():
            extractions |= evaluate(models[fold], group).extractions
    scans = [label for label in scoring.corpus if label["is_scanned"]]
    scoring.print("Corpus", extractions, {"Scans, old OCR stripped": scans})


def taught_templates(scoring, models, examples):
    by_id = {example.label.file_id: example for example in examples}
    rows = []
    for template, labels in grouped(scoring.layouts, lambda label: label["template"]).items():
        files = [by_id[label["file_id"]] for label in labels]
        if others := files[TAUGHT_BY:]:
            blind = models[files[0].label.fold]
            both = (blind, teach(blind, files[:TAUGHT_BY]).model)
            scores = [evaluate(model, others).scores["five_fields"] for model in both]
            rows.append([template, len(others), *(f"{score:.1f}" for score in scores)])
    print_table(["Template", "Other files", "`five_fields` untaught", "Taught by three"], rows)


def by_confidence(report, examples):
    wrong = {(error["file_id"], error["field"]) for error in report.errors}
    mains = {
        row["file_id"]: row for row in rows_of(report.extractions, "documents") if row["is_main"]
    }
    values = [
        (mains[label.file_id][f"{field}_confidence"], (label.file_id, field) not in wrong)
        for label in (example.label for example in examples)
        for field in label.values
    ]
    rows = []
    for low, high in CONFIDENCE_BANDS:
        band = [(chance, is_right) for chance, is_right in values if low <= chance < high]
        promised = 100 * sum(chance for chance, _ in band) / max(len(band), 1)
        found = percent(is_right for _, is_right in band)
        rows.append([f"{low} to {min(high, 1)}", f"{promised:.1f}", found])
    print_table(["Confidence", "Promised", "Right"], rows)


def joined_files(models, examples):
    """Joins two to four born-digital files of one station and kind, and splits them again."""
    rng = Random(0)
    digital = [each for each in examples if not any(page.is_ocr for page in each.pages)]
    alike = grouped(
        digital, lambda e: f"{e.label.values.get('station')} {e.label.sections[0].kind}"
    )
    groups, flags = [group for group in alike.values() if len(group) > 1], []
    for group in rng.choices(groups, k=JOINED_FILES):
        pages, wanted = [], []
        for part in rng.sample(group, min(rng.randint(2, 4), len(group))):
            before = len(pages)
            wanted += [Section(a + before, b + before, kind) for a, b, kind in part.label.sections]
            pages += [replace(page, number=page.number + before) for page in part.pages]
        rows = extract_filing(pages, models[group[0].label.fold]).documents
        flags.append([tuple(row[name] for name in Section._fields) for row in rows] == wanted)
    print_table(["Joined files", "Split right"], [["One station's", percent(flags)]])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shared", type=Path, default=CORPUS.parent)
    parser.add_argument("--ship", action="store_true", help="replace the shipped model")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    shared, scoring = options.shared, Scoring(options.shared)
    manifests = ["corpus/labels.jsonl", "corpus/headers.csv", "layouts/labels.jsonl"]
    examples = read_examples(
        [shared / name for name in manifests], [shared / "corpus/pdfs", shared / "layouts/pdfs"]
    )
    trained = train_model(examples)
    if options.ship:
        ship(trained.model)
    unseen_layouts(scoring, trained.report.extractions)
    corpus(scoring, trained, examples)
    stripped_scans(scoring, trained.fold_models, shared / "corpus")
    taught_templates(scoring, trained.fold_models, examples)
    by_confidence(trained.report, examples)
    joined_files(trained.fold_models, examples)
    print("The cases, as the shipped model reads them:")
    command = Path(sys.executable).with_name("deepform")
    subprocess.run([sys.executable, shared / "tools" / "check_cases.py", command], check=False)


if __name__ == "__main__":
    main()
