"""Accuracy of stations, sponsors and profiles, in the release of a real run over the corpus.

    python benchmarks/sponsors.py ../shared [--home HOME]

The run has the facility table, the FEC's files of November 2020, and the few independent
expenditures that the shared folder holds. With --home, a later call reads no PDF again.
Labels that are marked unsure are left out.
"""

import argparse
import shutil
import sys
import tempfile
from collections import defaultdict
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq
from markdown_table import print_table
from process_cost import environment_of, measure

from deepform_dagster.ledger.linking.scores import b_cubed, b_cubed_terms
from deepform_dagster.ledger.places.markets import one_spelling
from deepform_dagster.tables import read_rows
from deepform_dagster.tables.read import read_json_records

FEDERAL = ("president", "us_senate", "us_house")
RACE_COLUMNS = ("party", "office", "state", "district")


def deepform(home, *arguments):
    program = Path(sys.executable).with_name("deepform")
    measure(program, *arguments, environment=environment_of(home))


def add_references(shared, home):
    for name in "fec", "stations":
        (home / name).mkdir(parents=True, exist_ok=True)
        for path in (shared / name).iterdir():
            shutil.copyfile(path, home / name / path.name)
    lines = []
    for row in read_rows(shared / "fec-more" / "ie-2020-sample.csv"):
        day = row["transaction_dt"]
        cells = {
            0: row["cmte_id"],
            3: row["transaction_pgi"],
            5: row["transaction_tp"],
            13: f"{date.fromisoformat(day):%m%d%Y}" if day else "",
            14: row["transaction_amt"],
            16: row["cand_id"],
            17: row["tran_id"],
        }
        lines.append("|".join(cells.get(place, "") for place in range(22)) + "\n")
    (home / "fec" / "itpas2.txt").write_text("".join(lines))


def released(home, table):
    paths = sorted(home.glob(f"release/*/{table}.parquet"))
    return [row for path in paths for row in pq.read_table(path).to_pylist()]


def share(name, answers):
    answers = list(answers)
    return [name, f"{100 * sum(answers) / len(answers):.1f}", f"{sum(answers)} of {len(answers)}"]


def places(corpus, documents):
    pairs = [
        (row, documents[row["file_id"]])
        for row in read_rows(corpus / "places.csv")
        if not row["unsure"]
    ]
    for column in "call_sign", "state":
        yield share(f"`{column}`", (label[column] == found[column] for label, found in pairs))
    # The FCC's table, and so the labels, give low-power stations no market, and WYFF's two names.
    markets = [(one_spelling(label["market"], None), found["market"]) for label, found in pairs]
    yield share("`market`", (label == found for label, found in markets if label))
    given = [(label, found) for label, found in pairs if found["call_sign"]]
    yield share("`call_sign`, where given", (a["call_sign"] == b["call_sign"] for a, b in given))


def profiles(corpus, labeled, sponsors):
    """Each labeled sponsor is scored once, as most of its documents are published."""
    pairs = []
    for label in read_rows(corpus / "profiles.csv"):
        keys = [(row["sponsor_id"], row["election_year"]) for row in labeled[label["sponsor"]]]
        if keys:
            pairs.append((label, sponsors.get(max(keys, key=keys.count), defaultdict(str))))

    def answers(column, is_scored):
        return [
            label[column] == (found[column] or "")
            for label, found in pairs
            if column not in label["unsure"] and is_scored(label, found)
        ]

    yield share("`sponsor_type`", answers("sponsor_type", lambda *_: True))
    for column in RACE_COLUMNS:
        federal = answers(column, lambda label, _: label["office"] in FEDERAL)
        yield share(f"Federal candidates' `{column}`", federal)
    given = (answers(each, lambda _, found, each=each: found[each]) for each in RACE_COLUMNS)
    yield share("Party, office, state and district, where given", sum(given, []))  # noqa: RUF017


def linking(name, labels, found):
    score = b_cubed(b_cubed_terms([row["sponsor"] for row in labels], found))
    sponsors = defaultdict(set)
    for row, sponsor_id in zip(labels, found, strict=True):
        sponsors[sponsor_id].add(row["sponsor"])
    return [name, len(labels), f"{score['f1']:.3f}", sum(len(s) > 1 for s in sponsors.values())]


def committees(labels, found):
    pairs = [
        (a["fec_committee_id"], b["fec_committee_id"]) for a, b in zip(labels, found, strict=True)
    ]
    right = sum(label == given for label, given in pairs if label)
    wrong = sum(label != given for label, given in pairs if given)
    return [f"{right} of {sum(bool(label) for label, _ in pairs)}", wrong]


def report(shared, home):
    corpus = shared / "corpus"
    add_references(shared, home)
    deepform(home, "run", corpus / "pdfs")
    documents = {row["file_id"]: row for row in released(home, "documents") if row["is_main"]}
    spellings = read_rows(corpus / "sponsors.csv")
    label_of = {row["advertiser"]: row for row in spellings}
    labels, found, by_sponsor = [], [], defaultdict(list)
    for filing in read_json_records(corpus / "labels.jsonl"):
        if label := label_of.get(filing["advertiser"]):
            labels.append(label)
            found.append(documents[filing["file_id"]])
            by_sponsor[label["sponsor"]].append(found[-1])
    sponsors = {(r["sponsor_id"], r["election_year"]): r for r in released(home, "sponsors")}
    rows = [*places(corpus, documents), *profiles(corpus, by_sponsor, sponsors)]
    print_table(["Measure", "Right, %", "Count"], rows)

    ids = [row["sponsor_id"] or row["file_id"] for row in found]
    rows = [linking("The release's documents", labels, ids) + committees(labels, found)]
    for name, options in ("with", ["--fec", home / "fec"]), ("without", []):
        deepform(home, "link", corpus / "sponsors.csv", "-o", home / "linked.csv", *options)
        linked = read_rows(home / "linked.csv")
        row = linking(
            f"`deepform link` {name} the FEC's files", spellings, [r["sponsor_id"] for r in linked]
        )
        rows.append(row + (committees(spellings, linked) if options else ["", ""]))
    print_table(["", "Names", "B-cubed F1", "Wrong merges", "FEC ids found", "Wrong ids"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report(options.shared.resolve(), (options.home or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
