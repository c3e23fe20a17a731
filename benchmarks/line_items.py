"""Reproduces the figures for line items, by extracting real filings with the shipped model.

python benchmarks/line_items.py [corpus] [layouts] [--shared FOLDER]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from datetime import date
from decimal import Decimal
from pathlib import Path

from markdown_table import print_table

from deepform_dagster.extraction.files import extract_files
from deepform_dagster.models.model import SHIPPED_FOLDER
from deepform_dagster.sources.folder import find_files
from deepform_dagster.tables import write_table
from deepform_dagster.workshop import line_scores
from deepform_dagster.workshop.labels.manifests import read_manifests


def weekly_labels(folder):
    """Gross dollars by week, from `weekly.csv` or else from the labels."""
    if (folder / "weekly.csv").exists():
        return line_scores.read_weekly(folder / "weekly.csv")
    labels = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    return {
        label["file_id"]: {date.fromisoformat(k): Decimal(v) for k, v in label["weeks"].items()}
        for label in labels
        if label.get("weeks")
    }


def score(folder):
    with find_files(folder / "pdfs") as files:
        documents, items = extract_files(files, SHIPPED_FOLDER)
    lines = line_scores.main_lines(documents.to_pylist(), items.to_pylist())
    labels = read_manifests([folder / "labels.jsonl"])
    digital, scans = (
        [each for each in labels if bool(each.is_scanned) == flag] for flag in (False, True)
    )
    results = {
        "Born-digital lines add up": line_scores.adding_up(lines, digital),
        "Scanned lines add up": line_scores.adding_up(lines, scans),
        "Every week right": line_scores.right_weeks(lines, weekly_labels(folder)),
    }
    rows = [
        [
            name,
            len(flags),
            sum(flags.values()),
            " ".join(key[:8] for key in flags if not flags[key]),
        ]
        for name, flags in results.items()
        if flags
    ]
    print_table([folder.name, "Files", "Right", "Wrong"], rows)
    if (folder / "lines.csv").exists():
        with tempfile.TemporaryDirectory() as out:
            paths = Path(out, "documents.csv"), Path(out, "line_items.csv")
            write_table(documents, paths[0])
            write_table(items, paths[1])
            scorer = folder.parent / "tools" / "score_lines.py"
            subprocess.run([sys.executable, scorer, *paths], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["corpus", "layouts"])
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    arguments = parser.parse_args()
    for name in arguments.sets:
        score(arguments.shared / name)
