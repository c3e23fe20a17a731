"""How many labeled values OCR reads on the corpus's real scans, and what a page costs.

    python benchmarks/ocr.py [--sample 20]

A value is found if it stands anywhere in its file's main document. Folds 3 and 4 are reported
apart because the OCR's settings were chosen on folds 0 to 2. CPU time includes decoding the PDF.
"""

import argparse
import os
import time

from markdown_table import print_table
from reading import is_found
from scan_sets import CORPUS, corpus_files

from deepform_dagster.workers import ONE_THREAD

FOLDS = {"0-2 (tuned on)": {0, 1, 2}, "3-4 (held out)": {3, 4}}


def measure(files):
    from deepform_dagster.reading.pdf import read_pdf

    found, page_count, seconds = [], 0, 0.0
    for path, label in files.items():
        started = time.process_time()
        pages = read_pdf(path.read_bytes())
        seconds += time.process_time() - started
        page_count += len(pages)
        first, last, _ = label.sections[label.main]
        text = " ".join(word for page in pages[first - 1 : last] for word in page.words)
        found += [is_found(value, text) for value in label.values.values() if value is not None]
    return f"{sum(found)} of {len(found)}", f"{1000 * seconds / max(page_count, 1):.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sample", type=int, help="how many of the scans; all by default")
    scans = corpus_files(CORPUS, is_scanned=True, sample=parser.parse_args().sample)
    os.environ |= ONE_THREAD  # before OpenCV loads
    rows = []
    for name, folds in FOLDS.items():
        chosen = {path: label for path, label in scans.items() if label.fold in folds}
        rows.append([name, len(chosen), *measure(chosen)])
    print_table(["Folds", "Scans", "Labeled values found", "CPU ms a page"], rows)
