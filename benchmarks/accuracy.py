"""Reproduces the figures of docs/accuracy.md. Every file is read by a model blind to its station.

python benchmarks/accuracy.py [--out FOLDER]
"""

import argparse
import io
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import pypdfium2 as pdfium
from markdown_table import print_table
from scan_sets import CORPUS, corpus_files, write_degraded, write_stripped

from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster.schema.kinds import Section
from deepform_dagster.tables import write_table
from deepform_dagster.training.shipping import read_examples
from deepform_dagster.workshop import line_scores
from deepform_dagster.workshop.evaluation import evaluate, report_on, second_look_at
from deepform_dagster.workshop.recipe import fit, train_model

FIELDS = (*FIVE_FIELDS, "net_amount", "station", "invoice_num", "linked_num", "agency", "kind")
CONFIDENCE_BANDS = [(0, 0.5), (0.5, 0.9), (0.9, 0.99), (0.99, 1.01)]
DEGRADED_FILES = 60
CONCATENATIONS = 100


def percent(flags, weights=None):
    flags = list(flags)
    weights = weights or [1] * len(flags)
    right = sum(weight for flag, weight in zip(flags, weights, strict=True) if flag)
    return f"{100 * right / sum(weights):.1f}" if flags else ""


def rows_of(report, table):
    return [
        row | {"file_id": file_id}
        for file_id, extraction in report.extractions.items()
        for row in getattr(extraction, table)
    ]


def official_score(report, corpus, out):
    write_table(DOCUMENTS.from_rows(rows_of(report, "documents")), out / "predictions.csv")
    score = corpus.parent / "tools" / "score.py"
    subprocess.run([sys.executable, score, out / "predictions.csv"], check=True)


def by_field(labels, wrong):
    groups = {"All": labels, "Scans": [label for label in labels if label.is_scanned]}
    for family in sorted({label.family for label in labels}):
        groups[family] = [label for label in labels if label.family == family]
    dollars = [abs(label.values["gross_amount"] or 0) for label in labels]
    rows = [["Files", *map(len, groups.values()), ""]]
    for field in FIELDS:
        flags = [
            [(each.file_id, field) not in wrong for each in group] for group in groups.values()
        ]
        rows.append([f"`{field}`", *map(percent, flags), percent(flags[0], dollars)])
    print_table(["Field", *groups, "By dollars"], rows)


def by_confidence(report, wrong):
    values = [
        (row[f"{field}_confidence"], (row["file_id"], field) not in wrong)
        for row in rows_of(report, "documents")
        if row["is_main"]
        for field in FIELDS[:-1]
    ]
    rows = []
    for low, high in CONFIDENCE_BANDS:
        band = [(chance, is_right) for chance, is_right in values if low <= chance < high]
        promised = 100 * sum(chance for chance, _ in band) / max(len(band), 1)
        found = percent(is_right for _, is_right in band)
        rows.append([f"{low} to {min(high, 1)}", len(band), f"{promised:.1f}", found])
    print_table(["Confidence", "Values", "Promised", "Right"], rows)


def line_items(report, labels, corpus):
    lines = line_scores.main_lines(rows_of(report, "documents"), rows_of(report, "line_items"))
    digital, scans = (
        [each for each in labels if each.is_scanned == flag] for flag in (False, True)
    )
    results = {
        "Born-digital lines add up": line_scores.adding_up(lines, digital),
        "Scanned lines add up": line_scores.adding_up(lines, scans),
        "Every week right": line_scores.right_weeks(
            lines, line_scores.read_weekly(corpus / "weekly.csv")
        ),
    }
    rows = [[name, len(flags), percent(flags.values())] for name, flags in results.items()]
    print_table(["Line items", "Files", "Right"], rows)


def other_scans(models, corpus):
    rows = []
    for title, write, files in (
        ("Real, old OCR stripped", write_stripped, corpus_files(corpus, is_scanned=True)),
        (
            "Born-digital, printed and scanned badly",
            write_degraded,
            corpus_files(corpus, is_scanned=False, sample=DEGRADED_FILES),
        ),
    ):
        with tempfile.TemporaryDirectory() as folder:
            write(files, Path(folder))
            scores = report_on(
                (
                    each.label,
                    extract_filing(each.pages, models[each.label.fold], second_look_at(each)),
                )
                for each in read_examples(corpus / "labels.jsonl", Path(folder))
            ).scores
        rows.append([title, len(files), f"{scores['five_fields']:.1f}"])
    print_table(["Scans", "Files", "`five_fields`"], rows)


def concatenations(models, examples):
    """Two to four born-digital files of one fold, joined into one PDF."""
    rng = Random(0)
    digital = [each for each in examples if not any(page.is_ocr for page in each.pages)]
    rows = []
    for title, group_of in (
        ("Any layouts", lambda label: label.fold),
        ("One layout", lambda label: (label.fold, label.family, label.sections[0].kind)),
        (
            "One station",
            lambda label: (label.fold, label.values["station"], label.sections[0].kind),
        ),
    ):
        flags = []
        while len(flags) < CONCATENATIONS:
            first = rng.choice(digital).label
            group = [each for each in digital if group_of(each.label) == group_of(first)]
            if len(group) > 1:
                parts = rng.sample(group, min(rng.randint(2, 4), len(group)))
                flags.append(is_split_right(parts, models[first.fold]))
        rows.append([title, len(flags), percent(flags)])
    print_table(["Concatenated files", "Files", "Split right"], rows)


def is_split_right(parts, model):
    joined, wanted, file = pdfium.PdfDocument.new(), [], io.BytesIO()
    for part in parts:
        before = len(joined)
        wanted += [Section(a + before, b + before, kind) for a, b, kind in part.label.sections]
        joined.import_pages(pdfium.PdfDocument(part.pdf))
    joined.save(file)
    rows = extract_filing(read_pdf(file.getvalue()), model).documents
    return [tuple(row[name] for name in Section._fields) for row in rows] == wanted


def families_left_out(examples):
    rows = []
    for family in ("osi", "katz"):
        inside = [each for each in examples if each.label.family == family]
        rest = [each for each in examples if each.label.family != family]
        models = [fit(rest, settings=each).model for each in ({}, {"generated_filings": 0})]
        scores = [evaluate(model, inside).scores for model in models]
        rows.append(
            [family, *(f"{each['five_fields']:.1f}" for each in scores), f"{scores[0]['kind']:.1f}"]
        )
    print_table(["Family left out", "`five_fields`", "With no generated filings", "`kind`"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("build"), help="for predictions.csv")
    parser.add_argument("--corpus", type=Path, default=CORPUS)
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    examples = read_examples(options.corpus / "labels.jsonl", options.corpus / "pdfs")
    labels = [example.label for example in examples]
    trained = train_model(examples)
    wrong = {(error["file_id"], error["field"]) for error in trained.report.errors}
    official_score(trained.report, options.corpus, options.out)
    by_field(labels, wrong)
    by_confidence(trained.report, wrong)
    line_items(trained.report, labels, options.corpus)
    other_scans(trained.fold_models, options.corpus)
    concatenations(trained.fold_models, examples)
    families_left_out(examples)


if __name__ == "__main__":
    main()
