"""Times the report in headless Chromium, opened from disk, with generated buys.

    python benchmarks/report.py [--buys 150000] [--repeats 5] [--keep DIR]

A buy has one to four weeks, two documents, two changes and ten lines of spots. A view's time runs
from the change of address until the frame that shows it has been drawn.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from datetime import date
from pathlib import Path

import duckdb
from markdown_table import print_table
from playwright.sync_api import sync_playwright

from deepform_dagster.ledger.arrow import conformed
from deepform_dagster.ledger.build import build_ledger
from deepform_dagster.publishing.report import write_report
from deepform_dagster.schema.documents import DOCUMENTS, LINE_ITEMS
from deepform_dagster.schema.ledger import RELEASED_TABLES
from deepform_dagster.schema.listing import LISTING
from deepform_dagster.schema.sponsors import SPELLINGS
from deepform_dagster.schema.states import STATES

_WORLD = """
    CREATE MACRO pick(n, salt, choices) AS (hash(n || salt) % choices)::INT;
    CREATE TABLE stations AS
    SELECT n AS outlet, 'K' || chr(65 + n % 26) || chr(65 + n // 26 % 26) || chr(65 + n // 676)
            AS call_sign,
        'Market ' || n % 210 AS market_name, {states}[1 + n % 210 % 50] AS state,
        'TV' AS service, true AS is_listed, 200 AS files_listed, 198 AS files_read,
        2 AS files_failed, 20 AS files_awaiting_review, '2020' AS election_year
    FROM (SELECT range::INT AS n FROM range(1800));
    CREATE TABLE sponsors AS
    SELECT n AS who, 'S' || md5(n::TEXT)[:10] AS sponsor_id, 'Committee Number ' || n AS sponsor,
        ['candidate', 'outside_group', 'party'][1 + n % 3] AS sponsor_type,
        ['DEM', 'REP', 'DEM', 'REP', 'LIB', NULL, NULL][1 + n % 7] AS party,
        'Race ' || n % 500 AS race, printf('C%08d', n) AS fec_committee_id, '2020' AS election_year
    FROM range(12000) AS _(n);
    CREATE TABLE orders AS
    SELECT *, md5(n::TEXT)[:12] AS buy_id, (1000000 + n)::TEXT AS contract_num,
        DATE '2020-11-02' - 7 * (weeks + floor(pick(n, 'start', 6500) ** 2 / 1e6)::INT)
            AS flight_from,
        flight_from + 7 * weeks - 1 AS flight_to, weekly * weeks AS amount
    FROM (
        SELECT range AS n, pick(range, 'place', 1800) AS outlet,
            1 + pick(range, 'weeks', 4) AS weeks,
            floor(12000 ** (pick(range, 'who', 100000) / 1e5))::INT - 1 AS who,
            (pick(range, 'amount', 3000000) / 100)::DECIMAL(18, 2) AS weekly
        FROM range({buys})
    ) JOIN stations USING (outlet) JOIN sponsors USING (who, election_year)
"""
_TABLES = {
    "stations": "FROM stations",
    "sponsors": "FROM sponsors",
    "buys": "FROM orders",
    "buy_weeks": """
        SELECT * REPLACE (weekly AS amount), flight_from + 7 * step::INT AS week,
            weekly AS ordered_amount, if(n % 3 > 0, weekly, NULL) AS invoiced_amount,
            if(n % 5 = 0, weekly, 0) AS estimated_amount,
            if(n % 11 = 0, weekly, 0) AS needs_review_amount
        FROM orders JOIN range(4) AS _(step) ON step < weeks
    """,
    "changes": """
        SELECT *, flight_from + 30 * step::INT - 5 AS changed_on,
            ['new', 'invoiced'][1 + step] AS change, amount AS amount_before, amount AS amount_after
        FROM orders, range(2) AS _(step)
    """,
    "documents": """
        SELECT *, sha256(n || '.' || step) AS sha256, md5(n || '.' || step) AS file_id,
            'https://files.fcc.gov/download/' || file_id || '.pdf' AS source, sponsor AS advertiser,
            1 AS first_page, 2 AS last_page, ['contract', 'invoice'][1 + step] AS kind,
            ['ordered', 'invoiced'][1 + step] AS counts_as, amount AS counted_amount
        FROM orders, range(2) AS _(step)
    """,
}
_SPOTS = """
    SELECT * REPLACE (3 * rate AS amount), NULL::TEXT AS facility_id, NULL::TEXT AS network FROM (
        SELECT *, 'Program ' || pick(10 * n + line, 'program', 40) AS program, 3 AS spots,
            flight_from AS date_from, (weekly / 30)::DECIMAL(18, 2) AS rate, rate AS rate_per_30s
        FROM orders, range(10) AS _(line)
    )
"""
VIEWS = {
    "Overview, by state": "state=NC",
    "Overview, by party": "party=DEM",
    "Overview, by dates": "from=2020-09-01",
    "Overview, by a name": "q=committee+number+7",
    "Overview, by an order number": "q=1000042",
    "All sponsors": "view=sponsors",
    "All buys": "view=buys",
    "Buys, by dates": "view=buys&to=2020-10-15",
    "All changes": "view=changes",
    "All stations": "view=stations",
    "All rates": "view=rates",
    "Rates, by state": "view=rates&state=NC",
    "One buy": "buy=c4ca4238a0b9",
}
_UNTIL_DRAWN = """async (address) => {
    const [root, started] = [document.getElementById("report"), address ? performance.now() : 0];
    if (address) location.hash = address;
    const frame = () => new Promise(requestAnimationFrame);
    while (root.dataset.shown !== location.hash) await frame();
    await new Promise(setTimeout);
    if (root.querySelector("[role=alert], .nothing")) throw new Error(root.innerText);
    return performance.now() - started;
}"""


def write(folder, buys):
    """Returns the seconds that the report took to write."""
    declared = {table.name: table for table in RELEASED_TABLES}
    with duckdb.connect() as database:
        database.execute(_WORLD.format(buys=buys, states=list(STATES)))
        database.sql(_SPOTS).to_parquet(str(folder / "spots.parquet"))
        tables = {
            name: conformed(database.sql(sql).to_arrow_table(), declared[name])
            for name, sql in _TABLES.items()
        }
    empty = build_ledger(
        *(each.from_rows([]) for each in (DOCUMENTS, LINE_ITEMS, LISTING, SPELLINGS))
    )
    started = time.perf_counter()
    write_report(folder, replace(empty, **tables), "2020", date(2020, 11, 3))
    return time.perf_counter() - started


def time_views(url, repeats):
    first, again = defaultdict(list), defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            chromium_sandbox=os.geteuid() != 0,
            args=["--disable-background-networking"],
        )
        for _ in range(repeats):
            with browser.new_page() as page:
                page.goto(url)
                first["Opening the report"].append(page.evaluate(_UNTIL_DRAWN, ""))
                page.wait_for_selector("#changes")
                for times in (first, again):
                    for name, address in VIEWS.items():
                        times[name].append(page.evaluate(_UNTIL_DRAWN, address))
    return first, again


def main(options, folder):
    folder.mkdir(exist_ok=True)
    if not (folder / "report.html").exists():
        print(f"Writing the report took {write(folder, options.buys):.1f} s.")
    first, again = time_views((folder / "report.html").as_uri(), options.repeats)
    rows = [
        [
            name,
            *(
                f"{statistics.median(each[name]):.0f} ms" if name in each else ""
                for each in (first, again)
            ),
        ]
        for name in first
    ]
    print_table([f"{options.buys:,} buys, medians", "First time", "Again"], rows)
    sizes = {path.name: path.stat().st_size / 1e6 for path in (folder / "report").iterdir()}
    print(f"Its files take {sum(sizes.values()):.0f} MB, and core.js {sizes['core.js']:.1f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--buys", type=int, default=150_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--keep", type=Path, help="a folder in which to keep the report, or reuse it"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options, (options.keep or Path(scratch)).absolute())
