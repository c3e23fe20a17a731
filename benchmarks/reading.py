"""Compares the whole of `deepform extract` with peers that only read. Needs the `bench` extra.

    python benchmarks/reading.py [text] [scans] [workers] [start] [--sample 20]

CPU seconds include start-up, workers and subprocesses, with native libraries on one thread.
With --sample, both sides get the same seeded subset of the files. A labelled value is found if
it stands anywhere in the text that a reader gave for its file.
"""

import argparse
import os
import statistics
import sys
import tempfile
from datetime import date
from decimal import Decimal
from pathlib import Path

from markdown_table import print_table
from process_cost import measure
from scan_sets import CORPUS, corpus_files, write_stripped

from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster.values import comparable, find_dates, parse_amount
from deepform_dagster.workers import ONE_THREAD

PEER_NAMES = {
    "pdfplumber_words": "pdfplumber `extract_words`",
    "deepform_chain": "Deepform's chain",
    "ocrmypdf": "`ocrmypdf --rotate-pages --deskew`",
}
COLD_STARTS = 5
ENVIRONMENT = os.environ | ONE_THREAD


def extract(path, jobs=1):
    with tempfile.TemporaryDirectory() as out:
        outputs = ["-o", Path(out, "documents.csv"), "--line-items", Path(out, "line_items.csv")]
        program = Path(sys.executable).with_name("deepform")
        return measure(program, "extract", path, *outputs, "--jobs", jobs, environment=ENVIRONMENT)


def read(reader, folder, labels):
    """What a reader cost, and how many labelled values it found."""
    with tempfile.TemporaryDirectory() as out:
        script = Path(__file__).with_name("readers.py")
        cost = measure(sys.executable, script, reader, folder, out, environment=ENVIRONMENT)
        found = [
            is_found(label.values[field], Path(out, f"{label.file_id}.txt").read_text())
            for label in labels
            for field in FIVE_FIELDS
            if label.values.get(field) is not None
        ]
    return cost, f"{sum(found):,} of {len(found):,}"


def is_found(value, text):
    if isinstance(value, date):
        return any(found == value for found, _, _ in find_dates(text))
    if isinstance(value, Decimal):
        return any(parse_amount(word.strip("|[]")) == value for word in text.split())
    return comparable(value) in comparable(text)


def link(paths, folder):
    for path in paths:
        (folder / path.name).symlink_to(path.resolve())


def compare(title, folder, labels, peers):
    ours = extract(folder).cpu_seconds
    reading, found = read("ours", folder, labels)
    rows = [
        ["`deepform extract`", f"{ours:.1f}", "1.0", found],
        [
            "Its reading alone",
            f"{reading.cpu_seconds:.1f}",
            f"{reading.cpu_seconds / ours:.1f}",
            "",
        ],
    ]
    for peer in peers:
        (seconds, *_), found = read(peer, folder, labels)
        rows.append([PEER_NAMES[peer], f"{seconds:.1f}", f"{seconds / ours:.1f}", found])
    print_table([f"{len(labels)} {title}", "CPU seconds", "Times ours", "Values found"], rows)


def text(options, folder):
    files = corpus_files(options.corpus, is_scanned=False, sample=options.sample)
    link(files, folder)
    compare("born-digital files", folder, files.values(), ["pdfplumber_words"])


def scans(options, folder):
    files = corpus_files(options.corpus, is_scanned=True, sample=options.sample)
    write_stripped(files, folder)
    compare("scans, stripped", folder, files.values(), ["deepform_chain", "ocrmypdf"])


def workers(options, folder):
    for is_scanned in False, True:
        link(corpus_files(options.corpus, is_scanned=is_scanned, sample=options.sample), folder)
    costs = {jobs: extract(folder, jobs) for jobs in (1, 2)}
    rows = [
        [jobs, f"{wall:.1f}", f"{costs[1].wall_seconds / wall:.2f}", f"{peak_mb:.0f}"]
        for jobs, (_, wall, peak_mb, _) in costs.items()
    ]
    title = f"Workers, on {len(list(folder.iterdir()))} files"
    print_table([title, "Seconds", "Speed-up", "Largest process, MB"], rows)


def start(options, _):
    paths = corpus_files(options.corpus, is_scanned=False, sample=COLD_STARTS)
    seconds = [extract(path).wall_seconds for path in paths]
    row = [len(seconds), f"{statistics.median(seconds):.2f}", f"{max(seconds):.2f}"]
    print_table(["Cold starts on one born-digital PDF", "Median seconds", "Slowest"], [row])


def main():
    sections = {section.__name__: section for section in (text, scans, workers, start)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; default: all")
    parser.add_argument("--sample", type=int, help="only this many files of each kind")
    parser.add_argument("--corpus", type=Path, default=CORPUS)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    for name in options.sections or sections:
        with tempfile.TemporaryDirectory() as folder:
            sections[name](options, Path(folder))


if __name__ == "__main__":
    main()
