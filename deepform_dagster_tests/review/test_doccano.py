"""Out to doccano and back, in each shape that its versions export."""

import json
from decimal import Decimal

import pytest
from typer.testing import CliRunner

from deepform_dagster.cli import app as cli
from deepform_dagster.errors import DeepformError
from deepform_dagster.pipeline import corrections
from deepform_dagster.pipeline.current import current
from deepform_dagster.schema.fields import FIELDS
from deepform_dagster_tests.review.helpers import INVOICE, ORDER, documents_of, hash_of, url_of


def doccano(*arguments, exit_code=0):
    result = CliRunner().invoke(cli, ["doccano", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == exit_code
    return result.output


@pytest.fixture
def export(lake, tmp_path):
    def run(*options):
        doccano("export", "-o", tmp_path / "out.jsonl", *options)
        return list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))

    return run


@pytest.fixture
def send_back(tmp_path):
    def run(rows, exit_code=0):
        (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
        tags = [{"id": number, "text": name} for number, name in enumerate(FIELDS)]
        (tmp_path / "tags.json").write_text(json.dumps(tags))
        arguments = [tmp_path / "in.jsonl", "--labels", tmp_path / "tags.json"]
        return doccano("import", *arguments, exit_code=exit_code)

    return run


def span_over(row, words, field):
    start = row["text"].index(words)
    return [start, start + len(words), field]


def offsets(spans, label=str):
    return [{"start_offset": a, "end_offset": b, "label": label(name)} for a, b, name in spans]


SHAPES = {
    "labels": lambda text, spans, meta: {"text": text, "labels": spans[::-1], "meta": meta},
    "entities": lambda text, spans, meta: {"text": text, "entities": offsets(spans), "meta": meta},
    "annotations": lambda text, spans, meta: {
        "text": text,
        "annotations": offsets(spans, FIELDS.index) * 2,
        "meta": meta,
    },
    "through pandas": lambda text, spans, meta: {
        "text": text,
        "label": [[float(a), float(b), name] for a, b, name in spans],
        "meta": meta | {"first_page": 1.0, "last_page": "1"},
    },
    "data": lambda text, spans, meta: {
        "data": text + " ",
        "label": [[a, b + (text + " ")[b].isspace(), f"B-{name.upper()}"] for a, b, name in spans],
        **meta,
    },
}


def test_the_export_marks_the_predictions(export):
    assert len(export()) == 11
    assert {row["meta"]["file_id"] for row in export("--only-review")} == {ORDER, INVOICE}
    [row] = export("--limit", 1)
    marked = {field: row["text"][start:end] for start, end, field in row["label"]}
    assert (marked["station"], marked["advertiser"]) == ("KXQW", "Neighbors for Safer Bridges")
    assert "55,150.00" in marked["gross_amount"]


@pytest.mark.parametrize("shape", SHAPES)
def test_changed_spans_correct_and_all_spans_teach(lake, export, send_back, shape):
    [row] = export("--limit", 1)
    spans = [s for s in row["label"] if s[2] not in ("gross_amount", "net_amount", "agency")]
    spans.append(span_over(row, "46,877.50", "gross_amount"))
    rows = [SHAPES[shape](row["text"], spans, row["meta"])]
    assert "(3 correct the model)" in send_back(rows)
    [document] = documents_of(lake, ORDER)
    assert document["corrected_fields"] == "agency; gross_amount; net_amount"
    values = corrections.labels(lake)[hash_of(ORDER)].values
    taught = (values["gross_amount"], values["agency"], values["contract_num"])
    assert taught == (Decimal("46877.50"), None, "90417")
    assert "New labels: 0" in send_back(rows)


def test_untouched_predictions_change_nothing_in_the_dataset(lake, ana, export, send_back):
    rows = export()
    ana.correct(url_of(ORDER), station="KNEW")
    before = current(lake).documents
    assert "in 11 documents (0 correct" in send_back(rows)
    assert current(lake).documents == before
    assert corrections.labels(lake)[hash_of(ORDER)].values["station"] == "KNEW"


def test_disagreement_and_strangers_are_skipped_and_named(lake, export, send_back):
    [row] = export("--limit", 1)
    other = row | {"label": [*row["label"], span_over(row, "46,877.50", "gross_amount")]}
    stranger = row | {"meta": row["meta"] | {"sha256": "0" * 64}}
    output = send_back([row, other, stranger], exit_code=1)
    assert "gross_amount disagree" in output and "row 3: its file is not in this lake" in output
    values = corrections.labels(lake)[hash_of(ORDER)].values
    assert "station" in values and "gross_amount" not in values


def test_an_import_erases_nobodys_work(lake, ana, export, send_back):
    order, invoice = sorted(export("--only-review"), key=lambda row: row["meta"]["file_id"])
    ana.correct(url_of(ORDER), agency="Typed Since")
    before = current(lake).documents
    order["label"] = [span for span in order["label"] if span[2] != "agency"]
    output = send_back([order, invoice | {"label": []}], exit_code=1)
    assert "ana has corrected agency" in output and "row 2: it has no spans" in output
    assert current(lake).documents == before


def test_exports_of_other_projects_are_refused_with_the_cause(lake, shared):
    causes = {"annotations": "--labels", "entities": "label 'ORG'", "labels": "label 'LOC'"}
    for shape, cause in causes.items():
        with pytest.raises(DeepformError, match=cause):
            doccano("import", next((shared / "doccano").glob(f"text_{shape}_*")))


def test_a_row_that_has_lost_its_pages_is_refused(lake, export, send_back):
    good, bad = export("--limit", 2)
    with pytest.raises(DeepformError, match=r"row 2 .* lacks the .*first_page"):
        send_back([good, bad | {"meta": bad["meta"] | {"first_page": None}}])
    assert not corrections.table(lake).read()
