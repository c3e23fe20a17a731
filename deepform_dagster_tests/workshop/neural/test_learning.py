"""Each model learns from a tiny sample, and does the same after it is saved and loaded."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.extraction.files import extract_files
from deepform_dagster.models.candidates import find_candidates
from deepform_dagster.models.model import load_model
from deepform_dagster.schema.listing import FoundFile
from deepform_dagster.workshop.evaluation import evaluate
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.lesson import Lesson
from deepform_dagster.workshop.neural.page_cnn import LabeledPage, resampled
from deepform_dagster.workshop.neural.pretrained import has_bert_extra
from deepform_dagster.workshop.neural.segmenter import Segmenter
from deepform_dagster.workshop.neural.window import Window
from deepform_dagster.workshop.recipe import fit
from deepform_dagster.workshop.targets import main_candidates

needs_bert = pytest.mark.skipif(not has_bert_extra(), reason="needs the bert extra")

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
QUICK = {"generated_filings": 0, "rounds": 10}
UNSEEN = 6


def trained_and_reloaded(name, settings, examples, folder):
    trained = fit(examples[UNSEEN:], name, QUICK | settings, examples[:UNSEEN])
    trained.model.save(folder)
    return trained, load_model(folder)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("window", {"steps": 500, "batch_size": 32, "units": 96, "learning_rate": 0.005}),
        ("bilstm-crf", {"steps": 120, "batch_size": 16, "units": 48, "window": 20}),
        pytest.param(
            "bert",
            {"steps": 120, "window": 24, "encoder": TINY_BERT, "learning_rate": 0.001},
            marks=needs_bert,
        ),
    ],
)
def test_a_token_model_learns_the_fields(name, settings, examples, tmp_path):
    trained, model = trained_and_reloaded(name, settings, examples, tmp_path)
    assert trained.curves["loss"][-1] < trained.curves["loss"][0] / 4
    assert evaluate(model, examples[:UNSEEN]).scores["five_fields"] >= 80
    assert model.scorer.score(find_candidates([], "other")) == {}


def test_the_segmenter_learns_the_fields_and_gets_pictures_in_workers(examples, tmp_path):
    contracts = examples[::2]
    settings = {"steps": 700, "batch_size": 1, "filters": 12, "learning_rate": 0.01}
    trained, _ = trained_and_reloaded("segmenter", settings, contracts, tmp_path)
    assert trained.curves["pixel_f1_advertiser"][0] > 40
    unseen = {example.label.file_id: example for example in contracts[:UNSEEN]}
    files = [FoundFile(name, name, each.pdf) for name, each in unseen.items()]
    documents, _ = extract_files(files, tmp_path, 1)
    is_right = [
        row[field] == unseen[row["file_id"]].label.values[field]
        for row in documents.to_pylist()
        if row["is_main"]
        for field in ("advertiser", "contract_num")
    ]
    assert np.mean(is_right) >= 0.75


def test_the_discriminator_changes_what_the_segmenter_learns(examples):
    def first_kernel(weight):
        settings = Segmenter.DEFAULTS | {"steps": 4, "batch_size": 1, "filters": 2}
        lesson = Lesson(examples[:1], [], settings | {"adversarial_weight": weight})
        return Segmenter.train(lesson).network.weights[0]

    assert not np.allclose(first_kernel(0.0), first_kernel(5.0), atol=1e-4)


def test_the_segmenter_refuses_token_files(examples):
    pages = [replace(page, pdf=None) for page in examples[0].pages]
    with pytest.raises(DeepformError, match="needs each filing's PDF"):
        Segmenter.train(Lesson([Example(examples[0].label, pages, "")], [], Segmenter.DEFAULTS))


def test_the_page_cnn_learns_kinds_and_reports_its_confusion(examples, tmp_path):
    trained, model = trained_and_reloaded("page-cnn", {"steps": 120}, examples, tmp_path)
    scores = evaluate(model, examples[:UNSEEN]).scores
    assert (scores["kind"], scores["split_singles"]) == (100, 100)
    rows = csv.DictReader(trained.artifacts["confusion_matrix.csv"].decode().splitlines())
    invoices = next(row for row in rows if row["labeled \\ found"] == "invoice")
    assert int(invoices["invoice"]) == sum(len(each.pages) for each in examples[1:UNSEEN:2])


@pytest.mark.parametrize(
    ("fewest", "sampling", "shares"),
    [
        (0, "natural", {"contract": 6, "invoice": 3, "other": 1}),
        (0, "over", {"contract": 1, "invoice": 1, "other": 1}),
        (2, "under", {"contract": 3, "invoice": 3}),
    ],
)
def test_kinds_of_page_are_dropped_and_resampled(fewest, sampling, shares):
    kinds = ["contract"] * 6 + ["invoice"] * 3 + ["other"]
    pages = [LabeledPage(None, kind, True, 1.0) for kind in kinds]
    kept = resampled(pages, fewest, sampling, np.random.default_rng(0))
    totals = {page.kind: sum(p.weight for p in kept if p.kind == page.kind) for page in kept}
    assert totals == pytest.approx(shares)


@needs_bert
def test_the_untrained_baseline_offers_an_advertiser_and_nothing_else(examples, tmp_path):
    trained, _ = trained_and_reloaded("bert-ner", {}, examples, tmp_path)
    found = main_candidates(examples[0])
    [(field, scores)] = trained.model.scorer.score(found).items()
    by_name = dict(zip([each.mention.value for each in found.by_type["name"]], scores, strict=True))
    assert field == "advertiser"
    assert by_name[examples[0].label.values["advertiser"]] > np.median(scores)


def test_a_seed_fixes_the_model_and_a_switch_hides_its_features(examples):
    def scores(example, **changes):
        settings = Window.DEFAULTS | {"steps": 3, "units": 8, "use_box": False} | changes
        window = Window.train(Lesson(examples[:2], [], settings))
        return window.score(main_candidates(example))["advertiser"]

    widened = [replace(page, width=page.width * 2) for page in examples[0].pages]
    first = scores(examples[0])
    assert scores(replace(examples[0], pages=widened)) == pytest.approx(first)
    assert scores(examples[0], seed=1) != pytest.approx(first)


@pytest.mark.parametrize("change", [{"steps": 0}, {"dropout": 1.0}, {"learning_rate": -1.0}])
def test_a_setting_out_of_range_is_refused(change, examples):
    with pytest.raises(DeepformError, match=f"the setting {next(iter(change))} must be"):
        Window.train(Lesson(examples[:1], [], Window.DEFAULTS | change))
