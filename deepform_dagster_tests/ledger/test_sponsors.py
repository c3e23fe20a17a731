import csv
from collections import Counter

import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.build import build_ledger
from deepform_dagster.ledger.linking.place_and_year import Spelling
from deepform_dagster.ledger.linking.scores import b_cubed, b_cubed_terms
from deepform_dagster.ledger.merge_suggestions import likeliest_first
from deepform_dagster.ledger.overrides import read_overrides
from deepform_dagster.ledger.references import References
from deepform_dagster.ledger.sponsors import link_spellings, link_sponsors
from deepform_dagster.schema.sponsors import OVERRIDES
from deepform_dagster.tables import read_rows
from deepform_dagster_tests.ledger.papers import contract, tables_of

QUILL = [
    "POL/Ada Quill/US Senate/OH/Dem",
    "ADA QUILL FOR SENATE INC (133903)",
    "Quill, Ada",
    "POLI/A QUILL/D/SEN/OH",
    "Quill/D/Senate",
]
BRIDGES = ["Brighter Bridges Action", "ISS/Brighter Bridges Action PAC-A"]


def link(*names, overrides=(), fec=None, **options):
    rows = [dict(zip(OVERRIDES.names, row, strict=False)) for row in overrides]
    counts = Counter(map(Spelling, names))
    return link_spellings(
        counts, overrides=OVERRIDES.from_rows(rows), references=References(fec), **options
    )


def column(table, name="sponsor_id"):
    return dict(zip(table["advertiser"].to_pylist(), table[name].to_pylist(), strict=True))


def sponsors(table):
    ids = column(table)
    return {frozenset(name for name in ids if ids[name] == each) for each in ids.values()}


@pytest.mark.parametrize(
    "names",
    [
        QUILL,
        BRIDGES,
        ["DLSC", "DLSC IE", "ISS/DLSC IE-A", "POL/DLSC-IE (27974)"],
        ["POL/Michael Varnhagen/President/US/Rep", "MIKE VARNHAGEN 2020 INC"],
        ["Friends of Bill Tarnowski", "William Tarnowski for Mayor-R", "BillTarnowski/R/Mayor"],
        ["Committee to Elect José Núñez", "JOSE NUNEZ FOR SHERIFF"],
        ["Safer Highways Coalition", "Safer Hlghways Coalition"],
        ["Partnership for Affordable Rural Hospitals", "Partnership for Affordable Rural Ho"],
        ["A Fairer NC", "A Fairer North Carolina"],
        ["Club 4 Bridges Action", "Club for Bridges Action", "CLUB F0R BRIDGES ACTION"],
        ["Democratic Party of Arizona", "AZ Dem Party", "Arizona Democratic Party"],
        ["Rural Leadership Fund", "Rural Ldrshp Fund"],
        ["Jeff Van Tarn for Congress", "Van Tarn for Congress"],
        ["J D Quill for Senate", "J.D. Quill for Senate", "POL/JD Quill/US Senate/OH/Rep"],
        ["Prairie Sheriffs Association", "Prairie Shrfs Assn"],
        ["Taxpayers for Accountable Lakeshore Government", "Taxpayers for Acct Lakeshore Govt"],
        ["League of Orchard Voters Victory Fund", "LOV Victory Fund"],
        ["Democratic Port Wardens Association", "Dem Port Wardens Assn", "DPWA"],
        ["Rick Varnhagen 841907 9-14-2026", "Rick_Varnhagen_Campaign_", "Richard Varnhagen-D"],
        ["Ada for America", "POL/Ada Quill/President/US/Dem"],
        ["NRCC IE", "Natl Republican Congressional Cmte", "NAT REP CONG COMM"],
        ["DCCC/Quill for Congress", "Quill for Congress - DCCC Coordinated"],
    ],
)
def test_spellings_of_one_sponsor_are_linked(names):
    assert sponsors(link(*names)) == {frozenset(names)}


@pytest.mark.parametrize(
    "names",
    [
        ["Ada Quill for Senate", "Quill PAC", "Veterans for Ada Quill", "Ada Quill Victory Fund"],
        ["Jane Smith for Sheriff", "John Smith for Sheriff", "Smith for Sheriff"],
        ["John Smith for Sheriff", "John Smith for Congress"],
        ["POL/Al Roe/Congress/TX/Rep", "POL/Al Roe/Congress/OH/Rep"],
        ["Ohio Chamber of Commerce", "Iowa Chamber of Commerce"],
        ["Smith for Governor", "POL/Randy Smith/Lake Co Engineer/Dem"],
        ["DLSC - Quill for Senate", "Quill for Senate", "DLSC / Al Roe for Senate"],
        ["Protect Ohio Jobs", "Protect Ohio Kids"],
        ["Yes on Prop 22", "No on Prop 22", "Yes on Prop 23"],
        ["Ohio House Republican Committee", "Ohio House Democratic Committee"],
        ["Yes on Measure A", "Yes on Measure B", "Yes on I-1631", "Yes on I-1634"],
        ["Teamsters Local 25", "Teamsters Local 251", "Teamsters Local 32BJ"],
        ["Al Roe for State Senate District 5", "Al Roe for State Senate District 22"],
        [f"{given} Quill for Judge" for given in ("Jon", "Joan", "Eric", "Erica", "Tim", "Jim")],
        ["Debbie Quill for Congress", "Denise Quill for Congress"],
        ["Quill for Congress", "Quill for Congress/DCCC", "Quill 47 Committee"],
        ["Ada Quill for Senate", "Ada Quill for Senate / NRSC"],
        ["Tom Roe Dayton City Council", "Ian Thomas Dayton City Council"],
        ["Rural Solutions PAC", "Rural Solutions Project"],
        ["美国之声", "其他", "???"],
    ],
)
def test_different_sponsors_stay_apart(names):
    assert len(sponsors(link(*names))) == len(names)


def test_names_get_their_fec_committee_and_candidate(fec):
    expected = {
        **dict.fromkeys([*QUILL, "Quill for Ohio"], "C00000001"),
        "Bill Tarn for Congress": "C00000002",
        "Bill Tarn for Sheriff": None,
        "Brighter Bridges Action": "C00000003",
        "Ada Quill Victory Fund": "C00000004",
        "National Highway Workers Committee": "C00000005",
    }
    linked = link(*expected, fec=fec)
    assert column(linked, "fec_committee_id") == expected
    candidates = column(linked, "fec_candidate_id")
    assert (candidates["Quill, Ada"], candidates["Ada Quill Victory Fund"]) == ("S0OH00001", None)


def test_the_order_of_names_decides_nothing():
    assert link(*QUILL, *BRIDGES) == link(*BRIDGES, *reversed(QUILL))


def test_ids_outlive_new_spellings_lost_spellings_and_an_fec_link(fec):
    first = link(QUILL[0], BRIDGES[1])
    second = link(*QUILL[1:], *BRIDGES, previous=first, fec=fec)
    assert set(column(second).values()) == set(column(first).values())
    assert column(second)[QUILL[1]] == column(first)[QUILL[0]]
    assert link(*QUILL[1:], *BRIDGES, previous=second, fec=fec) == second


def test_namesakes_get_names_that_differ():
    clipped = link("POL/Al Roe-D", "Al Roe-R")
    assert len(set(column(clipped, "sponsor").values())) == len(sponsors(clipped)) == 2


def test_an_override_separates_one_spelling_and_leaves_the_id_with_the_rest(fec):
    before = link(*QUILL, fec=fec)
    after = link(*QUILL, previous=before, fec=fec, overrides=[(" quill, ADA", "Another Quill")])
    assert sponsors(after) == {frozenset(["Quill, Ada"]), frozenset(QUILL) - {"Quill, Ada"}}
    assert column(after)[QUILL[0]] == column(before)[QUILL[0]]
    assert column(after, "fec_committee_id")["Quill, Ada"] is None


@pytest.mark.parametrize("target", ["sponsor", "sponsor_id"])
def test_an_override_merges_into_a_sponsor_by_its_name_or_id(target):
    before = link(*QUILL, "Team AQ")
    overrides = [("Team AQ", "Undone"), ("Team AQ", column(before, target)[QUILL[0]])]
    after = link(*QUILL, "Team AQ", previous=before, overrides=overrides)
    for name in ("sponsor", "sponsor_id"):
        assert set(column(after, name).values()) == {column(before, name)[QUILL[0]]}


def test_an_override_matches_however_its_accents_are_encoded():
    linked = link("N\u00fa\u00f1ez PAC", overrides=[("Nu\u0301n\u0303ez PAC", "Chosen")])
    assert linked["sponsor"].to_pylist() == ["Chosen"]


def test_a_new_spelling_follows_the_override_of_those_like_it():
    overrides = [(QUILL[0], "Quill", "c00000009"), (BRIDGES[0], "Quill")]
    table = link(QUILL[0], BRIDGES[0], overrides=overrides)
    for _ in range(2):
        table = link(QUILL[0], *BRIDGES, previous=table, overrides=overrides)
        assert set(column(table, "sponsor").values()) == {"Quill"}
        assert set(column(table, "fec_committee_id").values()) == {"C00000009"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("advertiser,sponsor\nA,\n", "needs both names"),
        ("advertiser,sponsor,fec_committee_id\nA,B,123\n", "not an FEC committee id"),
        ("name,sponsor\nA,B\n", "no column named advertiser"),
    ],
)
def test_a_faulty_overrides_file_is_refused(tmp_path, text, cause):
    (tmp_path / "overrides.csv").write_text(text)
    with pytest.raises(DeepformError, match=rf"overrides\.csv.*{cause}"):
        read_overrides(tmp_path / "overrides.csv")


def test_the_folders_name_completes_a_spelling_but_never_overrules_it():
    filed = [
        ("Jane Smith for Sheriff", None),
        ("Smith for Sheriff", "Jane Smith"),
        (None, "Jane Smith Sheriff"),
        ("John Smith for Sheriff", "Jane Smith"),
        ("Smith for Sheriff", "John Smith"),
        ("Safer Streets PAC", "John Smith"),
    ]
    documents, lines, listing = tables_of(contract(5, advertiser=a, buyer=b) for a, b in filed)
    ledger = build_ledger(documents, lines, listing, link_sponsors(documents, listing))
    names = [name.split()[0] for name in ledger.documents["sponsor"].to_pylist()]
    assert names == ["Jane", "Jane", "Jane", "John", "John", "Safer"]


def test_the_real_spellings_are_linked(shared):
    with (shared / "corpus" / "sponsors.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    linked = link(*(row["advertiser"] for row in rows), fec=shared / "fec")
    ids, committees = column(linked), column(linked, "fec_committee_id")
    truth, found = [row["sponsor"] for row in rows], [ids[row["advertiser"]] for row in rows]
    score = b_cubed(b_cubed_terms(truth, found))
    assert score["precision"] == 1 and score["f1"] >= 0.99
    given = [committees[row["advertiser"]] == row["fec_committee_id"] for row in rows]
    assert sum(given) >= 0.85 * sum(bool(row["fec_committee_id"]) for row in rows)
    assert sum(given) >= 0.98 * sum(map(bool, committees.values()))


@pytest.mark.parametrize("case", ["link-abbreviations", "link-party-and-order-noise"])
def test_the_shared_cases_are_linked(shared, case):
    rows = read_rows(shared / "cases" / f"{case}.csv")
    groups = {frozenset(r["advertiser"] for r in rows if r["truth"] == n["truth"]) for n in rows}
    assert sponsors(link(*(row["advertiser"] for row in rows))) == groups


def test_a_candidates_second_committee_does_not_split_their_spellings(fec):
    with (fec / "cm.txt").open("a") as file:
        file.write("C00000006|FRIENDS OF ADA QUILL||||DAYTON|OH|45402|A|S|DEM|Q|||S0OH00001\n")
    linked = link(*QUILL, "Friends of Ada Quill", fec=fec)
    assert set(column(linked, "fec_committee_id").values()) == {"C00000001"}


def test_an_exact_registered_name_beats_a_near_one(fec):
    with (fec / "cm.txt").open("a") as file:
        file.write("C00000007|BRIGHTER BRIDGE ACTION||||AUSTIN|TX|78701|B|Q||T|C||\n")
    expected = {"Brighter Bridge Action": "C00000007", "Brighter Bridges Action": "C00000003"}
    for name, committee in expected.items():
        assert column(link(name, fec=fec), "fec_committee_id") == {name: committee}


def test_the_same_candidate_is_suggested_before_a_stranger():
    others = {
        "namesake": ["Ruth Quill for Sheriff"],
        "stranger": ["Ada Varnhagen for Senate"],
        "backer": ["Quill Victory Fund"],
        "own": ["Committee to Elect Ada Quill"],
    }
    assert likeliest_first(["Ada Quill for Senate"], others) == [
        "own",
        "backer",
        "stranger",
        "namesake",
    ]
