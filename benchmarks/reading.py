"""Compares the whole of `deepform extract` with peers that only read. Needs the `bench` extra.

    python benchmarks/reading.py [text] [scans] [layouts] [workers] [start]
        [--quick | --sample 20] [--against CHECKOUT]

CPU seconds include start-up, workers and subprocesses, with native libraries on one thread.
With --quick (about five minutes) or --sample, all sides get the same seeded subset of the files.
Start-up weighs more on a subset, so the ratio is also given without it. A labeled value is
found if it stands anywhere in the text that a reader gave for its file.
"""

import argparse
import os
import platform
import re
import statistics
import sys
import tempfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import pypdfium2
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
QUICK_SAMPLES = {"text": 130, "scans": 10, "layouts": 7, "workers": 20}
COLD_STARTS = 5
ENVIRONMENT = os.environ | ONE_THREAD


def environment_for(checkout):
    return ENVIRONMENT | ({"PYTHONPATH": str(checkout.resolve())} if checkout else {})


def extract(path, jobs=1, checkout=None):
    with tempfile.TemporaryDirectory() as out:
        outputs = ["-o", Path(out, "documents.csv"), "--line-items", Path(out, "line_items.csv")]
        command = [Path(sys.executable).with_name("deepform"), "extract", path, *outputs]
        return measure(*command, "--jobs", jobs, environment=environment_for(checkout))


def read(reader, folder, labels, checkout=None):
    """What a reader cost, and how many labeled values it found."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, Path(__file__).with_name("readers.py"), reader, folder, out]
        cost = measure(*command, environment=environment_for(checkout))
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


def start_up_seconds(checkout):
    """What `deepform extract` takes for one blank page."""
    with tempfile.TemporaryDirectory() as folder, pypdfium2.PdfDocument.new() as blank:
        blank.new_page(612, 792)
        blank.save(path := Path(folder, "blank.pdf"))
        return min(extract(path, checkout=checkout).cpu_seconds for _ in range(2))


def compare(title, folder, labels, peers, against):
    checkouts = [None, against] if against else [None]

    def our_round():
        return [extract(folder, checkout=checkout).cpu_seconds for checkout in checkouts]

    # A machine's speed drifts, so our short runs are made before and after the peers' long ones.
    rounds, theirs = [our_round(), our_round()], []
    for peer in peers:
        cost, found = read(peer, folder, labels)
        theirs.append((PEER_NAMES[peer], cost.cpu_seconds, 0.0, found))
        rounds.append(our_round())
    sides = [  # a name, CPU seconds, those of them that are start-up, and the values found
        (
            f"The same, at {checkout}" if checkout else "`deepform extract`",
            statistics.mean(seconds),
            start_up_seconds(checkout),
            read("ours", folder, labels, checkout)[1],
        )
        for checkout, seconds in zip(checkouts, zip(*rounds, strict=True), strict=True)
    ] + theirs
    _, ours, our_start, _ = sides[0]
    rows = [
        [
            name,
            *(
                f"{each:.1f}"
                for each in (seconds, seconds / ours, (seconds - start_up) / (ours - our_start))
            ),
            found,
        ]
        for name, seconds, start_up, found in sides
    ]
    columns = ["CPU seconds", "Times ours", "Without our start-up", "Values found"]
    print_table([f"{len(labels)} {title}", *columns], rows)


def text(options, folder):
    files = corpus_files(options.corpus, is_scanned=False, sample=options.sample)
    link(files, folder)
    compare("born-digital files", folder, files.values(), ["pdfplumber_words"], options.against)


def scans(options, folder):
    files = corpus_files(options.corpus, is_scanned=True, sample=options.sample)
    write_stripped(files, folder)
    peers = ["deepform_chain"] if options.quick else ["deepform_chain", "ocrmypdf"]
    compare("scans, stripped", folder, files.values(), peers, options.against)


def layouts(options, folder):
    files = corpus_files(options.corpus.parent / "layouts", is_scanned=True, sample=options.sample)
    link(files, folder)
    compare("files of page images", folder, files.values(), ["deepform_chain"], options.against)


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


def cpu_name():
    listing = Path("/proc/cpuinfo")
    facts = dict(re.findall(r"(.+?)\s*: (.*)", listing.read_text())) if listing.exists() else {}
    vectors = [flag for flag in ("avx2", "avx512f") if flag in facts.get("flags", "").split()]
    name = facts.get("model name", platform.processor() or platform.machine())
    return ", ".join([name, f"family {facts.get('cpu family', 'unknown')}", *vectors])


def main():
    sections = {section.__name__: section for section in (text, scans, layouts, workers, start)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; default: all")
    parser.add_argument("--sample", type=int, help="only this many files of each kind")
    parser.add_argument("--quick", action="store_true", help="small samples, and no OCRmyPDF")
    parser.add_argument("--against", type=Path, help="another checkout to compare with")
    parser.add_argument("--corpus", type=Path, default=CORPUS)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    print(f"CPU: {cpu_name()}\n")
    for name in options.sections or sections:
        if options.quick:
            options.sample = QUICK_SAMPLES.get(name)
        with tempfile.TemporaryDirectory() as folder:
            sections[name](options, Path(folder))


if __name__ == "__main__":
    main()
