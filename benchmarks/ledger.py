"""Time and memory from a lake of generated documents to a published release.

    python benchmarks/ledger.py ../shared/fec [--documents 500000] [--spellings 30000]

Every column is filled, as extraction fills it. Each step is a process of its own.
"""

import argparse
import hashlib
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import count, islice
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.compute as pc
from markdown_table import print_table
from process_cost import environment_of, measure

from deepform_dagster.ledger.arrow import conformed, query
from deepform_dagster.ledger.fec import read_committees
from deepform_dagster.pipeline import download, extraction, listing, reading, release, settings
from deepform_dagster.pipeline.stage import BATCH_FILES
from deepform_dagster.schema.documents import DOCUMENTS, LINE_ITEMS
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster.schema.lake import LISTED_FILES
from deepform_dagster.schema.table import Row
from deepform_dagster.workshop.names.sponsors import SponsorGenerator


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
            "estimate_num": str(random.randrange(10_000)),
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
        bill = buy | {"kind": "invoice", "invoice_num": f"{buy['contract_num']}-1"}
        if random.random() < 0.3:  # for only the first days of the flight
            period = buy["flight_from"], buy["flight_from"] + timedelta(3)
            bill |= {"billing_from": period[0], "billing_to": period[1]}
            bill["gross_amount"] = buy["gross_amount"] / 2
        yield bill
    if random.random() < 0.5:
        yield buy | {"kind": "disclosure", "contract_num": None, "gross_amount": None}


def generate(rows: list[Row], lines: int) -> tuple[pa.Table, pa.Table]:
    evidence = ", ".join(
        f"round(random(), 4) AS {field}_confidence, 1 AS {field}_page, "
        f"printf('%.1f 102.4 420.7 111.9', 400 * random()) AS {field}_box"
        for field in FIELDS
    )
    table = query(
        f"""
        SELECT *, {evidence}, 1 AS first_page, 2 AS last_page, true AS is_main, 'ok' AS status,
            random() < 0.1 AS needs_review, 'https://files.fcc.gov/download/' || file_id AS source,
            file_id AS key, file_id AS file_name, '1' AS version, 'available' AS availability,
            'fcc' AS origin, uploaded_at AS changed_at, uploaded_at::DATE AS day
        FROM rows
        """,
        rows=pa.Table.from_pylist(rows),
    )
    items = query(
        f"""
        SELECT sha256, first_page, 'Evening News at 6' AS program, 1 AS spots, 1 AS page,
            flight_from + (line % 7)::INT AS date_from, date_from AS date_to, '6:00 PM' AS air_time,
            (gross_amount / {lines})::DECIMAL(18, 2) AS amount, amount AS rate,
            '18:00' AS time_from, '18:30' AS time_to, 'early_fringe' AS daypart,
            30 AS length_seconds, printf('31.2 %.1f 580.7 411.9', 400 * random()) AS box
        FROM rows, range({lines}) AS lines(line) WHERE gross_amount IS NOT NULL
        ORDER BY sha256, line
        """,
        rows=table.select(["sha256", "first_page", "flight_from", "gross_amount"]),
    )
    return table, conformed(items, LINE_ITEMS).add_column(0, "sha256", items["sha256"])


_FILES_AT_ONCE = 5_000
_BLANKS = dict.fromkeys(
    ["invoice_num", "revision_num", "revision_date", "billing_from", "billing_to"]
) | {
    "uploaded_at": datetime(2020, 10, 1, tzinfo=UTC),
    "agency": "Example Media Buyers",
    "product": "General Election",
}


def fill(options: argparse.Namespace) -> None:
    lake = settings.open_lake()
    (settings.home() / "fec").symlink_to(options.fec.resolve())
    found = histories(sponsors_spellings(options.fec, options.spellings), Random(0))
    line_items = 0
    for first in range(0, options.documents, _FILES_AT_ONCE):
        numbers = range(first, min(first + _FILES_AT_ONCE, options.documents))
        hashes = sorted(hashlib.sha256(b"%d" % number).hexdigest() for number in numbers)
        rows = [_BLANKS | next(found) | {"sha256": each, "file_id": each[:36]} for each in hashes]
        table, items = generate(rows, options.lines)
        line_items += len(items)
        documents, batches = conformed(table, DOCUMENTS), []
        for start in range(0, len(hashes), BATCH_FILES):
            own = hashes[start : start + BATCH_FILES]
            is_own = (pc.field("sha256") >= own[0]) & (pc.field("sha256") <= own[-1])
            tables = {"documents": documents.filter(is_own), "line_items": items.filter(is_own)}
            batches += [lake.write_batch(tables)] * len(own)
        listing.listed_files(lake).append(conformed(table, LISTED_FILES))
        fetched = zip(
            download.download_ids(table).to_pylist(), table["sha256"].to_pylist(), strict=True
        )
        done = list(zip(hashes, batches, strict=True))
        for stage, pairs in (
            (download.STAGE, fetched),
            (reading.STAGE, done),
            (extraction.STAGE, done),
        ):
            outcomes = ({"input": given, "output": made} for given, made in pairs)
            stage.table(lake).append(stage.record.from_rows(outcomes))
    print(f"{options.documents:,} documents, {line_items:,} line items")


def link(_: argparse.Namespace) -> None:
    print(f"Link {len(release.update_sponsors(settings.open_lake())):,} spellings")


def publish(_: argparse.Namespace) -> None:
    lake = settings.open_lake()
    release.update_releases(lake, release.known_years(lake))
    years = release.summaries(lake, release.known_years(lake))
    print(f"Count and publish {sum(year['buys'] for year in years.values()):,} buys")


def main() -> None:
    steps = {step.__name__: step for step in (fill, link, publish)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fec", type=Path)
    parser.add_argument("--documents", type=int, default=500_000)
    parser.add_argument("--spellings", type=int, default=30_000)
    parser.add_argument("--lines", type=int, default=10, help="line items a document")
    parser.add_argument("--step", choices=steps, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        steps[options.step](options)
        return
    with tempfile.TemporaryDirectory() as home:
        environment = environment_of(Path(home))
        filled, *costs = (
            measure(sys.executable, *sys.argv, "--step", step, environment=environment)
            for step in steps
        )
    print_table(
        [filled.output.strip(), "Cost", "CPU seconds"],
        ([cost.output.strip(), cost, f"{cost.cpu_seconds:.1f}"] for cost in costs),
    )


if __name__ == "__main__":
    main()
