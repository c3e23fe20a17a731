"""Times each view of `deepform review` over HTTP, with a lake of generated documents.

    python benchmarks/review.py [--documents 50000] [--reviewed 1000] [--repeats 10] [--keep DIR]

The first 250 filings go through the pipeline. The rest are copies of their rows under other
hashes, stations, numbers and sponsors, with no line items. Every request is for a page that has
not been opened before.
"""

import argparse
import hashlib
import html
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path

import httpx
import pyarrow as pa
from markdown_table import print_table

from deepform_dagster.models.model import SHIPPED_FOLDER
from deepform_dagster.pipeline import corrections, download, extraction, listing, reading, settings
from deepform_dagster.pipeline.corrections.changes import Changes
from deepform_dagster.pipeline.corrections.overlay import load_files
from deepform_dagster.pipeline.stage import BATCH_FILES
from deepform_dagster.pipeline.status import distinct, listed_with_hashes
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import random_filing
from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.schema.lake import LISTED_FILES
from deepform_dagster.sources.opening import open_source

FIRST_SEED = 2_000_000  # far from the seeds that models are trained on
DAY = date(2020, 10, 1)


def ingest_real(lake, folder):
    folder.mkdir()
    for seed in range(FIRST_SEED, FIRST_SEED + BATCH_FILES):
        (folder / f"real-{seed}.pdf").write_bytes(random_filing(seed).pdf)
    opened = partial(open_source, home=settings.home())
    listing.list_days(lake, opened(str(folder)), [DAY])
    download.download_files(lake, listing.listed_files(lake).read(), opened)
    sha256s = distinct(listed_with_hashes(lake)["sha256"])
    reading.read_files(lake, sha256s)
    extraction.extract_stored(lake, sha256s, SHIPPED_FOLDER)
    return extraction.load_extractions(lake, sha256s.to_pylist())[0]


def add_copies(lake, real, total):
    rng = random.Random(0)
    mains = [row for row in real.to_pylist() if row["is_main"] and row["first_page"] == 1]
    [listed] = listing.listed_files(lake).read()[:1].to_pylist()
    buys = [random_buy(FIRST_SEED + number) for number in range(min(total // 50, 5_000))]
    tables = defaultdict(list)
    for start in range(len(real), total, BATCH_FILES):
        numbers = range(start, min(start + BATCH_FILES, total))
        names = {f"copy-{n}.pdf": hashlib.sha256(b"%d" % n).hexdigest() for n in numbers}
        rows = [
            rng.choice(mains)
            | {
                "sha256": sha256,
                "station": buys[number // 3 % 1_500 % len(buys)].station,
                "advertiser": buys[int(len(buys) * (number // 3 * 0.618 % 1) ** 3)].advertiser,
                "contract_num": str(10**7 + number // 3),
                "linked_num": None,
                "gross_amount": Decimal(rng.randrange(10**7)) / 100,
                "needs_review": number % 5 == 0,
                "doubts": None if number % 5 else "uncertain:gross_amount",
            }
            for number, sha256 in zip(numbers, names.values(), strict=True)
        ]
        no_lines = extraction.STORED_LINE_ITEMS.empty_table()
        batch = lake.write_batch({"documents": DOCUMENTS.from_rows(rows), "line_items": no_lines})
        files = (listed | {"key": f"/copies/{name}", "file_name": name} for name in names)
        tables[LISTED_FILES].append(LISTED_FILES.from_rows(files))
        fetched = {f"/copies/{name} {listed['version']}": each for name, each in names.items()}
        done = dict.fromkeys(names.values(), batch)
        for stage, outputs in ((download, fetched), (reading, done), (extraction, done)):
            outcomes = ({"input": key, "output": output} for key, output in outputs.items())
            tables[stage.STAGE.record].append(stage.STAGE.record.from_rows(outcomes))
    for table, parts in tables.items():
        stored = lake.table(table, sort_by="day" if table is LISTED_FILES else "input")
        for start in range(0, len(parts), 400):
            stored.append(pa.concat_tables(parts[start : start + 400]))


def accept_copies(lake, first, count):
    sha256s = [hashlib.sha256(b"%d" % n).hexdigest() for n in range(first, first + count)]
    with Changes(lake, "benchmark") as changes:
        for file in load_files(lake, corrections.table(lake).read(), sha256s).values():
            changes.accept(file, file.sha256, file.documents[0], {})


def links(page, prefix):
    return [html.unescape(url) for url in re.findall(rf'href="({prefix}[^"]*)"', page.text)]


def time_views(client, repeats):
    times = defaultdict(list)

    def timed(name, url, form=None):
        started = time.perf_counter()
        response = client.post(url, data=form) if form else client.get(url)
        times[name].append(1000 * (time.perf_counter() - started))
        return response.raise_for_status()

    opened = links(client.get("/?show=all&q=real-"), "/files/")
    for turn in range(repeats):
        timed("Queue", f"/?page={turn + 1}")
        timed("Queue, searched", f"/?show=all&q=for+{turn}&station=K&from=2020-03-01")
        timed("Spending", "/spending")
        document = timed("Document", opened[turn])
        image = re.search(r'src="(/files/[^"]+)"', document.text)[1]
        timed("Its page image, fetched next", html.unescape(image))
        timed("Its runner-ups, fetched next", re.search(r'runner-ups="(.+?)"', document.text)[1])
        timed("History", "/history")
    for url in opened[repeats : 2 * repeats]:
        inputs = re.findall(r'name="(shown[^"]*)" value="([^"]*)"', client.get(url).text)
        form = {name: html.unescape(value) for name, value in inputs} | {"accept": ""}
        timed("Accept and open the next", url, form)
    return times


def serve_and_time(repeats):
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("deepform"), "review", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            ready = time.perf_counter() - started
            with httpx.Client(base_url=url, follow_redirects=True, timeout=60) as client:
                return ready, repeats and time_views(client, repeats)
        finally:
            server.terminate()


def main(options, folder):
    for name in [name for name in os.environ if name.startswith(("DEEPFORM", "MLFLOW"))]:
        del os.environ[name]
    os.environ["DEEPFORM_HOME"] = str(folder / "home")
    if not (folder / "pdfs").exists():
        lake = settings.open_lake()
        real = ingest_real(lake, folder / "pdfs")
        add_copies(lake, real, options.documents)
        accept_copies(lake, len(real), options.reviewed)
    first, _ = serve_and_time(0)
    again, times = serve_and_time(options.repeats)
    rows = [
        [name, f"{statistics.median(each):.0f} ms", f"{max(each):.0f} ms"]
        for name, each in times.items()
    ]
    print_table([f"{options.documents:,} documents", "Median", "Slowest"], rows)
    print(f"The server took {first:.1f} s to start the first time, and {again:.1f} s the second.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--documents", type=int, default=50_000)
    parser.add_argument("--reviewed", type=int, default=1_000, help="accepted beforehand")
    parser.add_argument("--repeats", type=int, default=10, choices=range(1, 26), metavar="N")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the lake, or reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options, (options.keep or Path(scratch)).absolute())
