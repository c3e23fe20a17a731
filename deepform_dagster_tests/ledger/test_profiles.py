"""Who a sponsor is: namesakes, printable names, profiles, and each buy's side and race."""

from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.build import build_ledger
from deepform_dagster.ledger.linking.place_and_year import Spelling
from deepform_dagster.ledger.printable import in_readable_case, printable
from deepform_dagster.ledger.references import References
from deepform_dagster.ledger.sponsors import link_spellings, link_sponsors
from deepform_dagster.schema.sponsors import OVERRIDES, SPELLINGS
from deepform_dagster_tests.ledger.papers import contract, paper, rows, tables_of
from deepform_dagster_tests.ledger.reference_files import expenditure

BRIDGES, QUILL, TARN = "Brighter Bridges Action", "S0OH00001", "H0NV02001"
RACE = ("sponsor_type", "party", "party_basis", "candidate", "office", "state", "district", "race")


def buy(advertiser, station="WAAA", year=2020, **fields):
    flight = {"flight_from": date(year, 10, 5), "flight_to": date(year, 10, 11)}
    return {"advertiser": advertiser, "station": station} | flight | fields


@pytest.fixture
def count(fec, stations):
    def run(*buys, with_fec=True, **options):
        references = References(fec if with_fec else None, stations)
        papers = (contract(100, contract_num=str(507000 + n), **b) for n, b in enumerate(buys))
        documents, lines, listing = tables_of(papers)
        spellings = link_sponsors(documents, listing, references=references, **options)
        return build_ledger(documents, lines, listing, spellings, references)

    return run


def column(ledger, name="sponsor_id"):
    return ledger.documents[name].to_pylist()


def profile(ledger):
    (row,) = (row for row in ledger.sponsors.to_pylist() if row["sponsor_id"])
    return tuple(row[name] for name in RACE)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (buy("Yes on 1", "WMMM"), buy("Yes on 1", "WNNN")),
        (buy("Yes on 1"), buy("Yes on 1", year=2012)),
        (buy("Roe for Governor", "WMMM"), buy("Roe for Governor-R", "WNNN")),
        (buy("Al Roe for Senate", "WMMM"), buy("Roe/D/US Senate", "KAAA")),
        (buy("Al Roe for Senate", year=2014), buy("Roe/D/US Senate")),
        (buy("Friends of Al Roe", year=2012), buy("Al Roe for Congress")),
    ],
)
def test_namesakes_of_another_place_or_election_stay_apart(count, one, other):
    assert len(set(column(count(one, other), "sponsor"))) == 2
    together = count(one, other | {key: one[key] for key in one if key != "advertiser"})
    assert len(set(column(together))) == 1


@pytest.mark.parametrize("name", ["Al Roe 2020", "Roe for President", "Harbor Forward", BRIDGES])
def test_a_national_sponsor_is_one_everywhere(count, name):
    assert len(set(column(count(*(buy(name, each) for each in ("WAAA", "KAAA", "WMMM")))))) == 1


def test_an_fec_candidate_is_found_only_in_their_own_state_and_years(count):
    buys = [
        buy("Tarn for Congress", "KAAA"),
        buy("Bill Tarn Campaign", "WMMM"),
        buy("Quill for Senate", year=2012),
    ]
    assert column(count(*buys), "fec_committee_id") == ["C00000002", None, None]


def test_a_committee_that_moves_to_another_office_has_each_elections_race(count, fec):
    (fec / "cm26.txt").write_text(
        "C00000002|FRIENDS OF BILL TARN||||RENO|NV||P|S|REP|Q|||S6NV00009\n"
    )
    (fec / "cn26.txt").write_text(
        "S6NV00009|TARN, WILLIAM|REP|2026|NV|S|00|C|C|C00000002|||RENO|NV|\n"
    )
    ledger = count(buy("Bill Tarn for Congress", "KAAA"), buy("Bill Tarn for Senate", "KAAA", 2026))
    assert ledger.buys["race"].to_pylist() == ["NV-02", "NV Senate"]
    assert column(ledger, "fec_committee_id") == ["C00000002"] * 2


def register(fec, committees, candidates=""):
    (fec / "cm22.txt").write_text(committees)
    if candidates:
        (fec / "cn22.txt").write_text(candidates)


def test_an_exact_registered_name_beats_a_near_one(count, fec):
    register(
        fec,
        "C00000011|MX FOR OHIO||||DAYTON|OH||P|S|REP|Q|||S0OH00011\n"
        "C00000012|PROTECT OUR PIERS||||DAYTON|OH||U|O||Q|||\n"
        "C00000013|PROTECTING OUR PIERS||||DAYTON|OH||U|O||Q|||\n"
        "C00000014|HARBOR PAC||||DAYTON|OH||U|O||Q|||\n"
        "C00000015|HARBOR, LLC||||DAYTON|OH||U|O||Q|||\n"
        "C30000016|HARBOR PAC||||DAYTON|OH||U|E||Q|||\n",
        "S0OH00011|VARNHAGEN, MARY|REP|2020|OH|S|00|C|C|C00000011|||DAYTON|OH|\n",
    )
    names = "MX for Ohio", "Protect Our Piers", "Protecting Our Piers", "HarborPAC"
    found = column(count(*map(buy, names)), "fec_committee_id")
    assert found == ["C00000011", "C00000012", "C00000013", "C00000014"]


def test_a_committee_that_passes_to_another_candidate_keeps_each_campaigns_name(count, fec):
    register(
        fec,
        "C00000001|ROE FOR OHIO||||DAYTON|OH||P|S|DEM|Q|||S2OH00002\n",
        "S2OH00002|ROE, AL|DEM|2022|OH|S|00|C|C|C00000001|||DAYTON|OH|\n",
    )
    ledger = count(buy("Ada Quill for Senate"), buy("Al Roe for Senate", year=2022))
    assert column(ledger, "sponsor") == ["Quill for Ohio", "Roe for Ohio"]


def test_a_renamed_group_has_the_registered_name_that_stations_print(count, fec):
    register(fec, "C00000003|BETTER TUNNELS FUND||||AUSTIN|TX||U|O||Q|||\n")
    assert column(count(buy(BRIDGES)), "sponsor") == ["Brighter Bridges Action, Inc."]


def test_a_federal_fund_does_not_take_in_its_namesakes_state_campaign(count, fec):
    register(fec, "C00000011|AL ROE FOR OHIO||||DAYTON|OH||J|N||Q|||\n")
    ledger = count(buy("Al Roe for Governor"), buy("Al Roe for Ohio"))
    assert column(ledger, "fec_committee_id")[0] is None


def test_a_run_in_another_state_and_year_is_not_this_one(count, fec):
    register(
        fec,
        "C00000011|AL ROE FOR SENATE||||RYE|NH||P|S|REP|Q|||S4NH00011\n",
        "S4NH00011|ROE, AL|REP|2014|NH|S|00|C|C|C00000011|||RYE|NH|\n",
    )
    ledger = count(buy("Al Roe for US Senate", "WNNN", 2012))
    assert ledger.buys["race"].to_pylist() == [None]


def test_a_name_with_a_year_is_not_given_to_another_elections_ads(count, fec):
    register(
        fec,
        "C00000011|ROE 2020||||RYE|NH||P|P|DEM|Q|||P60000011\n",
        "P60000011|ROE, AL|DEM|2020|US|P|00|C|C|C00000011|||RYE|NH|\n",
    )
    assert column(count(buy("Al Roe for President")), "sponsor") == ["Roe 2020"]
    assert column(count(buy("Al Roe for President", year=2016)), "sponsor") == [
        "Al Roe for President"
    ]


def test_a_given_name_for_a_state_joins_the_only_such_candidate_there(count):
    buys = [buy("CAL FOR OH"), buy("Cal Varnhagen - Senate")]
    assert len(set(column(count(*buys, with_fec=False)))) == 1
    assert len(set(column(count(*buys, buy("Cal Tarn for Governor"), with_fec=False)))) == 3


def test_slogans_that_differ_in_the_middle_are_two_groups(count):
    assert len(set(column(count(buy("Make Piers Safe Again"), buy("Make Tolls Fair Again"))))) == 2


def test_a_race_after_a_groups_name_is_its_buys_race(count):
    names = "Calm Waters", "POL/Calm Waters/US Senate/OH/Rep", "Calm Waters OH-10"
    ledger = count(*map(buy, names))
    assert set(rows(ledger.buys, "sponsor", "sponsor_type", "party", "race")) == {
        ("Calm Waters", "outside_group", None, race) for race in (None, "OH Senate", "OH-10")
    }


def test_a_senate_committees_buy_is_in_the_race_of_its_market(count):
    ledger = count(buy("DSCC IE"), buy("DSCC IE", "WNNN"))
    assert set(rows(ledger.buys, "office", "race")) == {
        ("us_senate", "OH Senate"),
        ("us_senate", None),
    }


def test_ids_stored_before_places_were_known_are_kept(count):
    old = [
        {"advertiser": "Yes on 1", "sponsor_id": "S1"},
        {"advertiser": BRIDGES, "sponsor_id": "S2"},
    ]
    buys = buy("Yes on 1"), buy("Yes on 1", "KAAA"), buy(BRIDGES), buy(BRIDGES, "KAAA")
    ids = column(count(*buys, previous=SPELLINGS.from_rows(old)))
    assert ids[:2].count("S1") == 1 and ids[2:] == ["S2", "S2"]


def test_an_override_can_be_for_one_state(count):
    overrides = OVERRIDES.from_rows(
        [{"advertiser": "Yes on 1", "sponsor": "Open", "state": "Ohio"}]
    )
    ledger = count(buy("Yes on 1"), buy("Yes on 1", "KAAA"), overrides=overrides)
    assert column(ledger, "sponsor") == ["Open", "Yes on 1"]


def test_junk_from_a_doubtful_page_gets_no_sponsor(count):
    ledger = count(
        buy("Tlie Qfllce ol", advertiser_confidence=0.2),
        buy("//www,fcc.gov/about/contact)"),
        buy("State Senate"),
        buy("Al Roe for Mayor"),
        buy("AL ROE FOR MAYOR-D", advertiser_confidence=0.2),
    )
    assert column(ledger, "sponsor") == [None] * 3 + ["Al Roe for Mayor"] * 2


def test_a_cover_sheet_makes_a_sponsor_only_if_a_person_confirmed_it():
    sheets = [
        paper("other", None, advertiser=name, advertiser_confidence=confidence)
        for name, confidence in (("Technical Difficulties", 0.99), ("Al Roe for Mayor", 1.0))
    ]
    documents, _, listing = tables_of(sheets)
    assert link_sponsors(documents, listing)["sponsor"].to_pylist() == ["Al Roe for Mayor"]


def test_a_name_that_had_a_sponsor_keeps_it_when_it_is_doubted(count):
    documents, _, listing = tables_of([contract(100, **buy("Al Roe for Mayor"))])
    previous = link_sponsors(documents, listing)
    ledger = count(buy("Al Roe for Mayor", advertiser_confidence=0.2), previous=previous)
    assert column(ledger, "sponsor_id") == previous["sponsor_id"].to_pylist()


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        ("POL/Al Roe/President/US/Dem", "Al Roe for President"),
        ("Rick Varnhagen 841907 9-14-2026", "Rick Varnhagen"),
        ("POL/JoséNúñez/Lake County Supervisor/IA/Rep", "José Núñez for Lake County Supervisor"),
        ("MCROE, PAT", "Pat McRoe"),
        ("Al Roe For West Virginia Gove", "Al Roe for Governor"),
        ("AL O'ROE FOR U.S. SENATE-R (134022)", "Al O'Roe for U.S. Senate"),
        ("Van Tarn, Jeff/R/Con", "Jeff Van Tarn for Congress"),
        ("Safer Harbors - Vote Yes on Question A",) * 2,
        ("ISS/Vote Harbors-A", "Vote Harbors"),
        ("ISS/DLSC IE-A", "DLSC"),
        ("Seth Varnhagen MA-06", "Seth Varnhagen for Congress"),
        ("Harbor Fund (IA01)", "Harbor Fund"),
        ("ACQU OF IOWA FIREPAC", "ACQU of Iowa FirePAC"),
        ("SIMU FOR TEXAS", "Simu for Texas"),
        ("Committee To Elect Al Roe Llc", "Committee to Elect Al Roe LLC"),
        ("Teamsters Local 1199", "Teamsters Local 1199"),
        ("Safe Schools & Healthy Kids, Yes on B", "Safe Schools & Healthy Kids, Yes on B"),
    ],
)
def test_a_spelling_is_made_printable(printed, name):
    assert printable(printed)[0] == name


@given(st.text(max_size=60))
def test_any_text_gets_a_name_and_keeps_its_letters(text):
    assert printable(text)[0] or not text.strip()
    assert not text.isascii() or in_readable_case(text).upper() == text.upper()


def test_a_name_stays_as_files_arrive_until_a_better_kind_turns_up(fec):
    def names(previous, references=None, **counts):
        spellings = Counter({Spelling(name.replace("_", " ")): n for name, n in counts.items()})
        linked = link_spellings(spellings, previous=previous, references=references)
        return linked, set(linked["sponsor"].to_pylist())

    first, _ = names(None, Quill_for_US_Senate=1)
    second, whole = names(first, Quill_for_US_Senate=5, Ada_Quill_for_US_Senate=1)
    third, kept = names(
        second, Ada_Quill_for_US_Senate=1, Friends_of_Ada_Quill=9, Ada_Quill_for_Senate=9
    )
    assert whole == kept == {"Ada Quill for US Senate"}
    assert names(third, References(fec), Ada_Quill_for_Senate=1)[1] == {"Quill for Ohio"}


@pytest.mark.parametrize(
    ("paper", "expected"),
    [
        (
            buy("Tarn for Congress", "KAAA"),
            ("candidate", "REP", "fec", "Bill Tarn", "us_house", "NV", "02", "NV-02"),
        ),
        (
            buy("POL/Al Roe/Governor/OH/Dem"),
            ("candidate", "DEM", "name", "Al Roe", "governor", "OH", None, "OH Governor"),
        ),
        (
            buy("Al Roe for Senate", "WNNN"),
            ("candidate", None, None, "Al Roe", None, None, None, None),
        ),
        (
            buy("Al Roe for Supreme Court-D"),
            ("candidate", None, None, "Al Roe", "state", "OH", None, None),
        ),
        (
            buy(
                "Zed Roe",
                buyer="Zed Roe (R)",
                category="Federal",
                folder_office="us_house",
                folder_district="10",
            ),
            ("candidate", "REP", "folder", "Zed Roe", "us_house", "OH", "10", "OH-10"),
        ),
        (
            buy(
                "Friends of Al Roe",
                buyer="Pat Doe (R)",
                category="Federal",
                folder_office="president",
            ),
            ("candidate", None, None, "Al Roe", None, None, None, None),
        ),
        (
            buy("DSCC / Al Roe for Senate"),
            ("party", "DEM", "name", "Al Roe", "us_senate", "OH", None, "OH Senate"),
        ),
        (buy("Republican Party of Ohio"), ("party", "REP", "name", *[None] * 5)),
        (buy("Republicans for Fair Tolls"), ("outside_group", *[None] * 7)),
        (buy("Harbor Forward-D"), ("outside_group", *[None] * 7)),
        (
            buy("Harbor Fund", buyer="Harbor Fund (R)"),
            ("outside_group", "REP", "folder", *[None] * 5),
        ),
        (
            buy("Harbor Fund", product="D/PRESIDENT"),
            ("outside_group", "DEM", "product", *[None] * 5),
        ),
        (buy("Harbor Fund", product="Anti-Democrat"), ("outside_group", *[None] * 7)),
        (buy("Calm Waters", category="Federal"), ("outside_group", *[None] * 7)),
        (
            buy("POL/Zed Roe/I/Mayor"),
            ("candidate", "IND", "name", "Zed Roe", "local", "OH", None, None),
        ),
        (
            buy("Committee to Elect Zed Roe", product="Issue"),
            ("candidate", None, None, "Zed Roe", *[None] * 4),
        ),
        (
            buy("Varnhagen OH-10"),
            ("candidate", None, None, "Varnhagen", "us_house", "OH", "10", "OH-10"),
        ),
        (
            buy("NRSC/Janelle Varnhagen"),
            ("party", "REP", "name", "Janelle Varnhagen", "us_senate", "OH", None, "OH Senate"),
        ),
        (buy("The Committee to Elect David D"), ("candidate", None, None, "David", *[None] * 4)),
        (buy("Southern Republican Cooperative"), ("outside_group", *[None] * 7)),
        (buy("Save Our Senate"), ("outside_group", *[None] * 7)),
        (buy("Harbor Workers Party"), ("party", *[None] * 7)),
        (buy("Ohio Secretary of State"), ("other", *[None] * 7)),
        (buy("No on Issue 2"), ("ballot_measure", None, None, None, None, "OH", None, None)),
        (buy("Ohio Department of Health"), ("other", *[None] * 7)),
    ],
)
def test_a_profile_says_only_what_is_known(count, paper, expected):
    assert profile(count(paper)) == expected


@pytest.mark.parametrize(
    ("spent", "party"),
    [
        ([expenditure(QUILL, "24E", 5000)], "DEM"),
        ([expenditure(QUILL, "24A", 5000)], "REP"),
        ([expenditure(QUILL, "24A", 5000, election="P2020")], None),
        ([expenditure(QUILL, "24E", 5000), expenditure(TARN, "24E", 4000)], None),
        ([expenditure(QUILL, "24E", 5000), expenditure(TARN, "24E", 4000, memo="X")], "DEM"),
        ([expenditure(QUILL, "24E", 5000), expenditure(QUILL, "24E", -5000)], None),
        ([expenditure(QUILL, "24K", 5000)], None),
        ([expenditure(QUILL, "24E", 5000, election="G2018", day="10012018")], None),
    ],
)
def test_an_outside_groups_party_is_where_its_dollars_go(count, fec, spent, party):
    (fec / "itpas2.txt").write_text("".join(spent))
    assert profile(count(buy(BRIDGES)))[:3] == ("outside_group", party, party and "expenditures")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("itpas2.txt", expenditure(QUILL, '"24E"', 5000)),
        ("itpas2.txt", expenditure(QUILL, "24E", "5,000")),
        ("cm22.txt", '"C00000011"|"HARBOR PAC"' + "|" * 13),
    ],
)
def test_an_fec_file_that_a_spreadsheet_has_changed_is_refused(count, fec, name, text):
    (fec / name).write_text(text)
    with pytest.raises(DeepformError, match=name):
        count(buy(BRIDGES))


def test_each_buy_of_a_group_has_its_own_race_and_side(count, fec):
    (fec / "itpas2.txt").write_text(
        expenditure(QUILL, "24E", 5000) + expenditure(TARN, "24E", 4000)
    )
    ledger = count(
        buy(BRIDGES),
        buy(BRIDGES, "KAAA"),
        buy(BRIDGES, "WMMM"),
        buy(BRIDGES, "WMMM", product="ME-02"),
        buy(BRIDGES, "WMMM", product="IN-20"),
        buy(BRIDGES, "WNNN", category="Federal", folder_office="us_senate", folder_state="NH"),
    )
    buys = sorted(ledger.buys.to_pylist(), key=lambda row: row["contract_num"])
    assert [(row["party"], row["race"]) for row in buys] == [
        ("DEM", "OH Senate"),
        ("REP", "NV-02"),
        (None, None),
        (None, "ME-02"),
        (None, None),
        (None, "NH Senate"),
    ]
