"""Time and memory from documents to a release, on generated rows.

    python benchmarks/ledger.py ../shared/fec [--documents 500000] [--spellings 30000]

Every column is filled, as extraction fills it, and the rows are in memory when the clock starts.
"""

import argparse
import hashlib
import resource
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import count, islice
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.compute as pc

from deepform_dagster.ledger.build import build_ledger
from deepform_dagster.ledger.fec import read_committees
from deepform_dagster.ledger.files import conformed, query
from deepform_dagster.ledger.linking.generated_sponsors import SponsorGenerator
from deepform_dagster.ledger.sponsors import link_sponsors
from deepform_dagster.publishing.release import write_release
from deepform_dagster.schema.documents import DOCUMENTS, FIELDS, LINE_ITEMS
from deepform_dagster.schema.table import Row


def sponsors_spellings(fec: Path, spellings: int) -> list[list[str]]:
    table = SponsorGenerator(list(read_committees(fec).values()), seed=1).table(spellings // 2)
    by_sponsor = defaultdict(list)
    for spelling, sponsor in islice(table.items(), spellings):
        by_sponsor[sponsor].append(spelling)
    return list(by_sponsor.values())


def histories(sponsors: list[list[str]], random: Random) -> Iterator[Row]:
    """Every spelling is used once, and then a few sponsors buy most of the time."""
    unused = [name for names in sponsors for name in names]
    for number in count(1_000_000):
        names = sponsors[int(len(sponsors) ** random.random()) - 1]
        station = random.randrange(1500)
        call_sign = "K" + "".join(chr(65 + station // 26**place % 26) for place in range(3))
        start = date(2020, 1, 6) + timedelta(weeks=random.randrange(42))
        buy = {
            "station": call_sign,
            "call_sign": call_sign,
            "facility_id": str(station),
            "advertiser": unused.pop() if unused else random.choice(names),
            "flight_from": start,
            "flight_to": start + timedelta(random.choice([6, 13, 20])),
            "contract_num": str(number),
            "linked_num": str(number + 25_000_000),
            "gross_amount": Decimal(120 * random.randint(1, 400)),
        }
        yield from history(buy | {"buyer": buy["advertiser"]}, random)


def history(buy: Row, random: Random) -> Iterator[Row]:
    day = buy["flight_from"] - timedelta(9)
    if random.random() < 0.4:
        numbers = {"contract_num": buy["linked_num"], "linked_num": buy["contract_num"]}
        yield buy | numbers | {"kind": "rep_order", "revision_date": day}
    for revision in range(random.choice([1, 1, 2, 3])):
        buy["gross_amount"] += 120
        stamp = {"revision_num": str(revision), "revision_date": day + timedelta(revision)}
        yield buy | stamp | {"kind": "contract"}
    if random.random() < 0.7:
        yield buy | {"kind": "invoice", "invoice_num": f"{buy['contract_num']}-1"}
    if random.random() < 0.5:
        yield buy | {"kind": "disclosure", "contract_num": None, "gross_amount": None}


def generate(fec: Path, size: int, spellings: int, lines: int) -> tuple[pa.Table, ...]:
    rows = histories(sponsors_spellings(fec, spellings), Random(0))
    batches = []
    for first in range(0, size, 20_000):
        batch = []
        for number, row in zip(range(first, min(first + 20_000, size)), rows, strict=False):
            digest = hashlib.sha256(str(number).encode()).hexdigest()
            batch.append(_BLANKS | row | {"sha256": digest, "file_id": digest[:36]})
        batches.append(pa.Table.from_pylist(batch))
    evidence = ", ".join(
        f"round(random(), 4) AS {field}_confidence, 1 AS {field}_page, "
        f"printf('%.1f 102.4 420.7 111.9', 400 * random()) AS {field}_box"
        for field in FIELDS
    )
    table = query(
        f"""
        SELECT *, {evidence}, 1 AS first_page, 2 AS last_page, true AS is_main, 'ok' AS status,
            random() < 0.1 AS needs_review, 'https://files.fcc.gov/download/' || file_id AS source
        FROM rows
        """,
        rows=pa.concat_tables(batches, promote_options="permissive"),
    )
    items = query(
        f"""
        SELECT file_id, first_page, 'Evening News at 6' AS program, 1 AS spots, 1 AS page,
            flight_from + (line % 7)::INT AS date_from, date_from AS date_to, '6:00 PM' AS air_time,
            (gross_amount / {lines})::DECIMAL(18, 2) AS amount, amount AS rate,
            30 AS length_seconds, printf('31.2 %.1f 580.7 411.9', 400 * random()) AS box
        FROM rows, range({lines}) AS lines(line) WHERE gross_amount IS NOT NULL
        """,
        rows=table.select(["file_id", "first_page", "flight_from", "gross_amount"]),
    )
    listing = table.select(["file_id", "call_sign", "facility_id", "buyer", "uploaded_at"])
    return conformed(table, DOCUMENTS), conformed(items, LINE_ITEMS), listing


_BLANKS = dict.fromkeys(["invoice_num", "revision_num", "revision_date"]) | {
    "uploaded_at": datetime(2020, 10, 1, tzinfo=UTC),
    "agency": "Example Media Buyers",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fec", type=Path)
    parser.add_argument("--documents", type=int, default=500_000)
    parser.add_argument("--spellings", type=int, default=30_000)
    parser.add_argument("--lines", type=int, default=10, help="line items a document")
    options = parser.parse_args()
    documents, items, listing = generate(
        options.fec, options.documents, options.spellings, options.lines
    )
    spellings = len(pc.unique(documents["advertiser"]))
    print(f"{len(documents):,} documents, {spellings:,} spellings, {len(items):,} line items\n")
    print("| Step | Seconds | CPU seconds | Peak GB so far |\n|---|---|---|---|")
    first = last = time.perf_counter(), time.process_time()

    def report(step: str, since: tuple[float, float]) -> tuple[float, float]:
        now = time.perf_counter(), time.process_time()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"| {step} | {now[0] - since[0]:.1f} | {now[1] - since[1]:.1f} | {peak:.2f} |")
        return now

    sponsors = link_sponsors(documents, listing, fec=options.fec)
    last = report("Link sponsors", last)
    ledger = build_ledger(documents, items, listing, sponsors)
    last = report(f"Count {len(ledger.buys):,} buys", last)
    with tempfile.TemporaryDirectory() as folder:
        write_release(ledger, "2020", Path(folder))
        report("Write the release", last)
        report("In all", first)


if __name__ == "__main__":
    main()
