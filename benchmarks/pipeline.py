"""Times the pipeline through its commands, each in a fresh process and a fresh DEEPFORM_HOME.

    python benchmarks/pipeline.py reruns ../shared/corpus/pdfs [--files 100]
    python benchmarks/pipeline.py scaling [--sizes 2000 20000] [--night 500]
    python benchmarks/pipeline.py commands ../shared/stations/facility.zip [--sizes 20 2000]
        [--first-release CHECKOUT]

Memory is the peak of the largest process.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from markdown_table import print_table
from process_cost import environment_of, measure

BIN = Path(sys.executable).parent
FIRST_SEED = 2_000_000  # far from the seeds that models are trained on
OPEN_LAKE = "from deepform_dagster.pipeline import settings; settings.open_lake()"
LOAD_LINES = "import deepform_dagster; deepform_dagster.load('line_items')"
BY_SPONSOR = "SELECT sponsor, sum(amount) FROM buys GROUP BY ALL ORDER BY 2 DESC LIMIT 10"


def run(home, program, *arguments, **settings):
    return measure(BIN / program, *arguments, environment=environment_of(home) | settings)


def generate(folder, first, count):
    """In a process of its own: a child's peak memory starts from its parent's."""
    subprocess.run(
        [sys.executable, __file__, "generate", folder, str(first), str(count)], check=True
    )
    return folder


def write_filings(options):
    from deepform_dagster.samples.filing import random_filing

    options.folder.mkdir(exist_ok=True)
    for seed in range(FIRST_SEED + options.first, FIRST_SEED + options.first + options.count):
        (options.folder / f"{seed}.pdf").write_bytes(random_filing(seed).pdf)


def reruns(options):
    with tempfile.TemporaryDirectory() as scratch:
        home, folder = Path(scratch, "home"), Path(scratch, "pdfs")
        folder.mkdir()
        for path in sorted(options.folder.glob("*.pdf"))[: options.files]:
            (folder / path.name).symlink_to(path.resolve())
        extract = partial(run, home, "deepform", "extract", "-o", Path(scratch, "out.csv"))
        rows = {
            "`deepform extract`": (whole := extract(folder)),
            "`deepform extract` of one PDF": (one := extract(min(folder.iterdir()))),
            "`deepform run`, first": (first := run(home, "deepform", "run", folder)),
            "with nothing new": (again := run(home, "deepform", "run", folder)),
            "with one PDF added": run(home, "deepform", "run", generate(folder, 0, 1)),
        }
    print_table(
        ["Command", "CPU seconds", "Cost", "It reported"],
        (
            [name, f"{cost.cpu_seconds:.1f}", cost, re.split(r"\n| Wrote", cost.output)[0]]
            for name, cost in rows.items()
        ),
    )
    print(f"CPU of a first run over extract: {first.cpu_seconds / whole.cpu_seconds:.2f}x.")
    print(f"With nothing new, over extract of one PDF: {again.cpu_seconds / one.cpu_seconds:.2f}x.")


def commands(options):
    """Times the smaller commands on a home of each size."""
    columns = []
    files = partial(SimpleHTTPRequestHandler, directory=options.facilities.parent)
    server = ThreadingHTTPServer(("127.0.0.1", 0), files)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/{options.facilities.name}"
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            home, folder = Path(scratch, "home"), generate(Path(scratch, "pdfs"), 0, size)
            deepform, python = partial(run, home, "deepform"), partial(run, home, "python", "-c")
            costs = {}
            if options.first_release:
                deepform("run", folder, PYTHONPATH=str(options.first_release.absolute()))
                costs["Upgrade the lake's format"] = python(OPEN_LAKE)
                costs["The run after it, which reads every file again"] = deepform("run", folder)
            else:
                deepform("run", folder)
            costs["`deepform stations`"] = deepform("stations", DEEPFORM_STATIONS_URL=address)
            costs["The run after it"] = deepform("run", folder)
            costs["`deepform sql`, a sum by sponsor"] = deepform("sql", BY_SPONSOR)
            costs['`load("line_items")`'] = python(LOAD_LINES)
            costs["`deepform forget`, one file"] = deepform("forget", min(folder.iterdir()), "-y")
            costs["`deepform forget`, the folder"] = deepform("forget", folder, "-y")
            columns.append(costs)
    print_table(
        ["Filings", *(f"{size:,}" for size in options.sizes)],
        ([name, *(column[name] for column in columns)] for name in columns[0]),
    )


def scaling(options):
    columns = []
    with tempfile.TemporaryDirectory() as scratch:
        night = generate(Path(scratch, "night"), 0, options.night)
        folder, made = Path(scratch, "pdfs"), 0
        for size in sorted(options.sizes):
            generate(folder, options.night + made, size - made)
            made, home = size, Path(scratch, f"home-{size}")
            run(home, "python", "-m", "deepform_dagster.orchestration.instance")
            run(home, "deepform", "promote", "shipped")  # creates MLflow's database
            columns.append(
                {
                    "Ingest them": ingest(home, folder, "2020-10-01"),
                    "Release": run(home, "deepform", "run", folder),
                    f"Ingest a night of {options.night:,} more": ingest(home, night, "2020-10-02"),
                    "Release again": run(home, "deepform", "run", night),
                }
            )
            stored = sum(path.stat().st_size for path in home.glob("lake/*/*.parquet"))
            print(f"{size:,} filings: {stored / 2**20:,.0f} MB of Parquet", file=sys.stderr)
    rows = {name: [column[name] for column in columns] for name in columns[0]}
    print_table(
        ["Filings", *(f"{size:,}" for size in sorted(options.sizes)), "Time grows"],
        (
            [name, *costs, f"{costs[-1].wall_seconds / costs[0].wall_seconds:.1f}x"]
            for name, costs in rows.items()
        ),
    )


def ingest(home, folder, day):
    config = home / "config.json"
    config.write_text(json.dumps({"ops": {"fcc_filings": {"config": {"source": str(folder)}}}}))
    job = ["-m", "deepform_dagster.definitions", "-j", "ingest", "-c", config]
    tags = json.dumps({"dagster/partition": day})
    return run(home, "dagster", "job", "execute", *job, "--tags", tags)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    choices = parser.add_subparsers(required=True)
    command = choices.add_parser("reruns")
    command.add_argument("folder", type=Path)
    command.add_argument("--files", type=int)
    command.set_defaults(run=reruns)
    command = choices.add_parser("scaling")
    command.add_argument("--sizes", type=int, nargs="+", default=[2_000, 20_000])
    command.add_argument("--night", type=int, default=500)
    command.set_defaults(run=scaling)
    command = choices.add_parser("commands")
    command.add_argument("facilities", type=Path, help="the FCC's facility.zip")
    command.add_argument("--sizes", type=int, nargs="+", default=[20, 2_000])
    command.add_argument("--first-release", type=Path, help="a checkout, to time the upgrade from")
    command.set_defaults(run=commands)
    command = choices.add_parser("generate")
    command.add_argument("folder", type=Path)
    command.add_argument("first", type=int)
    command.add_argument("count", type=int)
    command.set_defaults(run=write_filings)
    options = parser.parse_args()
    options.run(options)
