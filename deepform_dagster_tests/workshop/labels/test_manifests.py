import json
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepform_dagster.errors import DeepformError
from deepform_dagster.schema.kinds import Section
from deepform_dagster.workshop.labels.label import Label
from deepform_dagster.workshop.labels.manifest_table import labels_from_table, labels_to_table
from deepform_dagster.workshop.labels.manifests import (
    combine_manifests,
    label_record,
    read_manifests,
)

LABELS = st.builds(
    Label,
    file_id=st.just("007"),
    values=st.fixed_dictionaries(
        {"contract_num": st.none() | st.from_regex(r"0[0-9]{3}", fullmatch=True)},
        optional={
            "flight_to": st.none() | st.dates(date(2008, 1, 1), date(2030, 1, 1)),
            "gross_amount": st.none() | st.decimals(-(10**7), 10**7, places=2),
        },
    ),
    sections=st.sampled_from([(), (Section(1, 2, "invoice"), Section(3, 3, "other"))]),
    year=st.just(2020),
    fold=st.none() | st.integers(0, 4),
    is_scanned=st.none() | st.booleans(),
)


@pytest.fixture
def saved(tmp_path):
    def save(name, *lines):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return save


@given(LABELS)
def test_a_label_survives_our_format_and_the_lake(tmp_path_factory, label):
    path = tmp_path_factory.getbasetemp() / "labels.jsonl"
    path.write_text(json.dumps(label_record(label)))
    assert read_manifests([path]) == [label]
    assert labels_from_table(labels_to_table([label])) == [label]


def test_deepforms_csv_leaves_blank_and_malformed_labels_unknown(saved):
    path = saved(
        "2020.csv",
        "file_id,title,contract_num,advertiser,gross_amount,flight_from,flight_to,issues,url",
        'a,x,0412-1,,"$1,880.00",12/30/19,03/05/2,,http://localhost/a.pdf',
    )
    manifest = combine_manifests([path])
    values = {
        "gross_amount": Decimal(1880),
        "flight_from": date(2019, 12, 30),
    }
    assert manifest.labels == [
        Label("a", values, year=2020, url="http://localhost/a.pdf", own_num="0412-1")
    ]
    assert manifest.malformed == [("a", "flight_to", "03/05/2")]


def test_the_2012_and_2014_manifests_and_due(saved):
    of_2012 = saved(
        "2012.tsv",
        "id\tcontract_number\turl\tcommittee\tagency\tcallsign\tdc_slug\tgross_amount",
        "17\t3044\t\tHERON PAC\t\tWQXZ-TV\t4145-slug\t900.0",
    )
    of_2014 = saved(
        "2014.tsv",
        "id\tadvertiser\torder_revision\talt_order_no\tflight_to\tadvertiser_original",
        "KZQJ-TV_1406\tLunquist Thea\t323 94 - 6 \t\t2014-07-21\tLunquist, Thea ",
    )
    annotation = {"key": "flight_to", "values": [{"value": "11/06/12"}]}
    due = saved("due.jsonl", json.dumps({"name": "b", "annotations": [annotation]}))
    assert read_manifests([of_2012, of_2014, due]) == [
        Label(
            "4145-slug",
            {
                "station": "WQXZ",
                "contract_num": "3044",
                "advertiser": "HERON PAC",
                "gross_amount": 900,
            },
            year=2012,
        ),
        Label(
            "KZQJ-TV_1406",
            {
                "station": "KZQJ",
                "contract_num": "32394",
                "revision_num": "6",
                "advertiser": "Lunquist, Thea",
                "flight_to": date(2014, 7, 21),
            },
            year=2014,
        ),
        Label("b", {"flight_to": date(2012, 11, 6)}, year=2012),
    ]


def test_the_first_manifest_wins_and_later_ones_fill_in(saved):
    first = saved("a.jsonl", '{"file_id": "a", "advertiser": "Right", "agency": null}')
    later = saved("b.csv", "file_id,advertiser,agency,station,url", "a,Wrong,Wrong,WQXZ,u")
    values = {"advertiser": "Right", "agency": None, "station": "WQXZ"}
    assert read_manifests([first, later]) == [Label("a", values, url="u")]


def test_a_blank_cell_is_not_printed_where_the_file_is_labelled_in_full(saved):
    path = saved("a.csv", "File ID;Documents;Agency", 'a;"[[1, 2, ""contract""]]";')
    assert read_manifests([path]) == [Label("a", {"agency": None}, (Section(1, 2, "contract"),))]


@pytest.mark.parametrize(
    "text",
    [
        "2020-03-01",
        "3/1/20",
        '"March 1, 2020"',
        "01-Mar-20",
        "2020-03-01 00:00:00",
        "3/1/2020 0:00",
        "43891",
        "43891.00",
    ],
)
def test_other_spellings_of_a_date(saved, text):
    [label] = read_manifests([saved("a.csv", "file_id,flight_to", f"a,{text}")])
    assert label.values == {"flight_to": date(2020, 3, 1)}


@pytest.mark.parametrize("text", ["\N{MINUS SIGN}1234.5", "-1\N{NO-BREAK SPACE}234,50"])
def test_other_spellings_of_an_amount(saved, text):
    [label] = read_manifests([saved("a.csv", "file_id;gross_amount", f"a;{text}")])
    assert label.values == {"gross_amount": Decimal("-1234.50")}


def test_a_number_rounded_by_a_spreadsheet_is_unknown(saved):
    manifest = combine_manifests([saved("a.csv", "file_id,station,contract_num", "a,K,1.23E+11")])
    assert manifest.labels[0].values == {"station": "K"}
    assert manifest.malformed == [("a", "contract_num", "1.23E+11")]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["file_id,station"], "holds no labels"),
        (["file_id,colour", "a,red"], "needs columns such as station"),
        (["title,station", "a,WQXZ"], "no file_id column"),
        (["file_id,station", "a,K", ",W"], "row 2 .* no file id"),
        (["file_id,flight_to", "a,03/02/2020", "b,29/03/2020"], "day before the month"),
        (["file_id,flight_to", "a,03.02.2020"], "day before the month"),
        (["file_id,flight_to", "a,90120", "b,10520"], "flight_to .* '90120'; write dates as"),
        (["file_id,gross_amount", "a,5.5E+04", "b,1.2E+03", "c,5"], "write amounts as"),
        (["file_id,contract_num", "a,1.2E+11", "b,1.3E+11"], "formatted as text"),
        (["file_id,station,fold", "a,K,one"], "fold must be a whole number"),
        (["file_id;documents", 'a;[[1, 2, "receipt"]]'], "kinds contract"),
        (["file_id;documents", 'a;[[2, 1, "other"]]'], "in order"),
        (["file_id;documents;main", 'a;[[1, 1, "other"]];1'], "main is 1"),
    ],
)
def test_a_bad_manifest_names_its_cause(saved, lines, message):
    with pytest.raises(DeepformError, match=message):
        read_manifests([saved("a.csv", *lines)])


@pytest.mark.parametrize(
    ("name", "files", "malformed"),
    [
        ("labels.jsonl", 476, 0),
        ("public-labels/fcc-data-2020-labeled-manifest.csv", 850, 27),
        ("public-labels/2014_manifest.tsv", 10983, 0),
        ("public-labels/due-dev.jsonl", 100, 0),
    ],
)
def test_the_real_manifests(shared, name, files, malformed):
    manifest = combine_manifests([shared / "corpus" / name])
    assert (len(manifest.labels), len(manifest.malformed)) == (files, malformed)


def test_labels_are_tidied_as_the_fields_are_defined(saved):
    line = (
        '{"file_id": "a", "station": "wqxz-tv", "advertiser": " Pen\\u0303a  PAC", "agency": NaN}'
    )
    [label] = read_manifests([saved("a.jsonl", line)])
    assert label.values == {"station": "WQXZ", "advertiser": "Peña PAC", "agency": None}


def test_ambiguous_fields_are_unknown_and_a_template_stays_in_one_fold(tmp_path):
    rows = [
        {
            "file_id": name,
            "advertiser": "A",
            "agency": "B",
            "ambiguous": ["agency"],
            "template": "7",
        }
        for name in "abcdef"
    ]
    path = tmp_path / "labels.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    labels = read_manifests([path])
    assert {tuple(label.values) for label in labels} == {("advertiser",)}
    [fold] = {label.fold for label in labels}
    assert fold is not None
