import pyarrow as pa
import pytest
from typer.testing import CliRunner

from deepform_dagster.cli import app
from deepform_dagster.errors import DeepformError
from deepform_dagster.ledger.fec import read_committees
from deepform_dagster.ledger.linking.donors import FIELDS
from deepform_dagster.ledger.linking.people import Person
from deepform_dagster.ledger.linking.scores import b_cubed, b_cubed_terms
from deepform_dagster.ledger.references import References
from deepform_dagster.tables import read_rows, write_table
from deepform_dagster.workshop.names.donors import generate_contributions
from deepform_dagster_tests.ledger.reference_files import expenditure, zipped

GIFTS = """\
NAME,CITY,STATE,ZIP_CODE,EMPLOYER,OCCUPATION,who
"VARNHAGEN, WILLIAM J.",Boston,MA,021341234,Acme Inc,Attorney,1
Bill Varnhagen,BOSTON,Massachusetts,2134,ACME,Lawyer,1
"VARNHAGN, WILLIAM",Boston,MA,02134,Acme,Attorney,1
"VARNHAGEN, ROSE",Boston,MA,021341234,Retired,Retired,2
"VARNHAGEN, WILLIAM K",Tulsa,OK,74103,Oil Co,Driver,3
"""


def deepform(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def link(tmp_path):
    def run(table, *options):
        if isinstance(table, str):
            (tmp_path / "in.csv").write_text(table)
        else:
            write_table(table, tmp_path / "in.csv")
        assert not deepform(
            "link", tmp_path / "in.csv", "-o", tmp_path / "out.csv", *options
        ).exit_code
        return read_rows(tmp_path / "out.csv")

    return run


def donor_ids(link, rows):
    cells = [dict(zip(FIELDS, row.rsplit(",", 5), strict=True)) for row in rows]
    return [row["donor_id"] for row in link(pa.Table.from_pylist(cells), "--donors")]


def f1(rows, truth):
    return b_cubed(b_cubed_terms([r[truth] for r in rows], [r["donor_id"] for r in rows]))["f1"]


def test_sponsors_are_added_and_nothing_of_the_table_is_lost(link, fec):
    text = "id;Buyer;sponsor\n007;Ada Quill for Senate;x\n008;;y\n009;Quill for Ohio;z\n"
    rows = link(text, "--column", "Buyer", "--fec", fec)
    assert [(r["id"], r["input_sponsor"], r["sponsor"], r["fec_committee_id"]) for r in rows] == [
        ("007", "x", "Quill for Ohio", "C00000001"),
        ("008", "y", "", ""),
        ("009", "z", "Quill for Ohio", "C00000001"),
    ]


def test_an_earlier_output_keeps_its_ids_and_overrides_win(link, tmp_path):
    [first] = link("advertiser\nPOL/Ada Quill/Senate/OH/Dem\n")
    (tmp_path / "mine.csv").write_text("advertiser,sponsor\nTeam AQ,Ada Quill for Senate\n")
    options = ["--previous", tmp_path / "out.csv", "--overrides", tmp_path / "mine.csv"]
    rows = link("advertiser\nAda Quill for Senate\nTeam AQ\n", *options)
    assert {row["sponsor_id"] for row in rows} == {first["sponsor_id"]}


@pytest.mark.parametrize("options", [["--column", "name"], ["--donors"]])
@pytest.mark.parametrize("rows", ["", "Al Roe,12345\n"])
def test_tables_of_no_rows_or_one(link, options, rows):
    assert len(link(f"name,zip\n{rows}", *options)) == len(rows.splitlines())


def test_donors(link):
    assert f1(link(GIFTS, "--donors"), "who") == 1


@pytest.mark.parametrize(
    "rows",
    [
        [f"ABERNATHY, {given},DAYTON,OH,454021234,RETIRED,RETIRED" for given in spouses]
        for spouses in (
            ("PAUL", "PAULA"),
            ("JOHN", "JOAN"),
            ("MARIO", "MARIA"),
            ("FRANCIS", "FRANCES"),
            ("CHARLES MR.", "CHARLES MRS."),
        )
    ]
    + [
        [
            "SMITH, JOHN,NEW YORK,NY,100231111,BIG BANK,BANKER",
            "SMITH, JOHN,NEW YORK,NY,104671234,TRANSIT,BUS DRIVER",
            "SMITH, JOHN,HOUSTON,TX,77002,RETIRED,RETIRED",
            "SMITH, JOHN,PORTLAND,OR,97201,RETIRED,RETIRED",
        ],
        ["ACME HOLDINGS, LLC,DALLAS,TX,75201,,", "APEX HOLDINGS, LLC,DALLAS,TX,75201,,"],
    ],
)
def test_spouses_namesakes_and_neighbours_are_different_donors(link, rows):
    assert len(set(donor_ids(link, rows))) == len(rows)


def test_a_nickname_does_not_join_spouses(link):
    givens = ["CHRIS", "CHRISTINE", "CHRISTOPHER"]
    _, hers, his = donor_ids(link, [f"ROE, {each},TAMPA,FL,336021234,,RETIRED" for each in givens])
    assert hers != his


@pytest.mark.parametrize(
    "names",
    [
        ["GARCIA-LUNA, ELENA", "GARCIA LUNA, ELENA M.D.", "GARCIALUNA, ELENA R DR."],
        ["THORNE, STEVEN", "THORNE JR, STEPHEN", "THORNE, STEVE MR."],
        ["ACME HOLDINGS, LLC", "ACME HOLDINGS LLC"],
    ],
)
def test_spellings_of_one_donor(link, names):
    assert len(set(donor_ids(link, [f"{name},RENO,NV,89501,ACME,CEO" for name in names]))) == 1


def test_the_fecs_bulk_file_has_no_header_and_stray_quotation_marks(link):
    row = 'C00000001|N|M3|P|20|15|IND|{}|BOSTON|MA|021341234|ACME|CEO|02142020|25||A|1||"FOR X|4'
    rows = link("\n".join(map(row.format, ["ROE, ROBERT", 'ROE, "BOB"'])), "--donors")
    assert [(r["ZIP_CODE"], r["MEMO_TEXT"]) for r in rows] == [("021341234", '"FOR X')] * 2
    assert rows[0]["donor_id"] == rows[1]["donor_id"]


def test_the_input_is_not_overwritten(tmp_path):
    (table := tmp_path / "ads.csv").write_text("advertiser\nA\n")
    for options in (["-o", table], ["-o", tmp_path / "out.csv", "--save-model", table]):
        with pytest.raises(DeepformError, match="same file"):
            deepform("link", table, *options)
    assert table.read_text() == "advertiser\nA\n"


def test_donors_names_in_parts_and_rows_without_one(link):
    header = "contributor_last_name,contributor_first_name,contributor_zip\n"
    rows = link(f"{header}Varnhagen,Robert,02134\nVarnhagen,Bob,02134\n,,02134\n", "--donors")
    assert rows[0]["donor_id"] == rows[1]["donor_id"] != rows[2]["donor_id"] == ""


def test_known_ids_teach_the_model_a_tables_own_habits(link, tmp_path):
    """Here one id stands for a household."""
    givens = ["ROBERT", "MARY", "JAMES", "LINDA", "OMAR", "WEI", "ELENA", "KOFI", "PRIYA", "SEAN"]
    names = [Person(f"{a}{b}SON", b) for a in givens for b in givens]

    def households(seed):
        rows = generate_contributions(names, 1500, seed).to_pylist()
        couples = [row | {"true_id": f"{row['true_id']}h"} for row in rows]
        couples += [row | {"name": f"{row['name'].split(',')[0]}, ZOE"} for row in couples]
        return pa.Table.from_pylist([row for row in couples if "," in row["name"]])

    link(households(1), "--donors", "--train-on", "true_id", "--save-model", tmp_path / "model")
    trained = f1(link(households(2), "--donors", "--model", tmp_path / "model"), "true_id")
    assert trained > f1(link(households(2), "--donors"), "true_id") + 0.05
    with pytest.raises(DeepformError, match="another kind of record"):
        link(GIFTS, "--column", "name", "--model", tmp_path / "model")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("name\nA\n", [], "no column named advertiser"),
        ("advertiser\nA\n", ["--fec", "nowhere"], "holds no cm.txt"),
        ("advertiser\nA\n", ["--model", __file__], "is not a model"),
        ("advertiser,id\nA,1\nB,2\n", ["--train-on", "id"], "nothing to learn"),
        ("who,zip\nA,1\n", ["--donors"], "--column"),
        ("name\nAl Roe\n", ["--donors"], "name alone"),
    ],
)
def test_mistakes_are_named(link, text, options, cause):
    with pytest.raises(DeepformError, match=cause):
        link(text, *options)


@pytest.fixture
def fec_site(fec, site):
    (site / "2020").mkdir()
    for name in ("cm", "cn"):
        packed = zipped(f"{name}.txt", (fec / f"{name}.txt").read_bytes())
        (site / "2020" / f"{name}20.zip").write_bytes(packed)
    return site / "2020"


def test_the_fec_files_are_downloaded_and_read_zipped_or_not(fec_site, fec, home):
    assert "no file of independent expenditures for 2020" in deepform("fec", 2019).output
    assert read_committees(home / "fec") == read_committees(fec) == read_committees(fec_site)


def test_a_failed_download_leaves_nothing(fec_site, home):
    (fec_site / "cn20.zip").write_text("<html>Busy</html>")
    for year in (2020, 2022):
        with pytest.raises(DeepformError, match="Cannot download"):
            deepform("fec", year)
    assert not (home / "fec").exists()


def test_independent_expenditures_are_downloaded_too(fec_site, home):
    spent = expenditure("S0OH00001", "24E", 5000)
    (fec_site / "pas220.zip").write_bytes(zipped("itpas2.txt", spent))
    deepform("fec", 2020)
    (fec_site / "pas220.zip").write_bytes(zipped("itpas2.txt", spent * 99)[:-30])
    with pytest.raises(DeepformError, match=r"Cannot download .*pas220\.zip"):
        deepform("fec", 2020)
    assert References.in_home(home).expenditures["amount"].to_pylist() == [5000]


def test_states_and_years_tell_namesakes_apart_and_their_ids_last(link, tmp_path):
    text = "advertiser,St,When\nYes on 1,Maine,10/1/2020\nYES ON 1,me,2019\nYes on 1,MA,2020\n,,\n"
    options = ["--state-column", "St", "--year-column", "When", "--profiles"]
    rows = link(text, *options)
    assert [row["sponsor"] for row in rows[:3]] == ["Yes on 1 (ME)"] * 2 + ["Yes on 1 (MA)"]
    assert rows[0]["sponsor_type"] == "ballot_measure"
    earlier = (tmp_path / "out.csv").rename(tmp_path / "earlier.csv")
    later = link("advertiser,St,When\nYes on 1,MA,2020\n", *options, "--previous", earlier)
    assert later == [rows[2]]
    with pytest.raises(DeepformError, match="column St, 'Mane' is not a state"):
        link(text.replace("Maine", "Mane"), *options)


def test_an_override_that_matches_nothing_is_reported(tmp_path):
    (tmp_path / "in.csv").write_text("advertiser\nAda Quill\n")
    (tmp_path / "own.csv").write_text("advertiser,sponsor\nADA QUILL,Quill\nAda Qill,Quill\n")
    options = ["--overrides", tmp_path / "own.csv", "-o", tmp_path / "out.csv"]
    told = deepform("link", tmp_path / "in.csv", *options).stderr
    assert told == "The override for 'Ada Qill' matches no spelling.\n"
