from dataclasses import replace

import pytest

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.model import load_model
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.filing import random_filing
from deepform_dagster.samples.style import PLAIN
from deepform_dagster.workshop.evaluation import evaluate
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.recipe import fit, train_model

QUICK = {"generated_filings": 0, "rounds": 15}


@pytest.fixture(scope="module")
def examples():
    filings = [random_filing(1_000_000 + seed, form="contract", style=PLAIN) for seed in range(40)]
    return [Example(each.label, read_pdf(each.pdf), f"hash-{n}") for n, each in enumerate(filings)]


def test_a_model_learns_and_is_the_same_once_stored(examples, tmp_path):
    trained = train_model(examples[:30], settings=QUICK)
    assert trained.report.scores["five_fields"] > 90
    assert len(trained.report.extractions) == 30
    trained.model.save(tmp_path)
    loaded = load_model(tmp_path)
    assert [examples[index].was_seen_by(loaded) for index in (0, 35)] == [True, False]
    unseen = examples[30:]
    assert evaluate(loaded, unseen).extractions == evaluate(trained.model, unseen).extractions


def test_a_held_out_fold_teaches_nothing(examples):
    """Only one fold calls the agency its advertiser, so only a leak could get that fold right."""
    mislabeled = [
        replace(example, label=replace(example.label, fold=0, values=_swapped(example)))
        for example in examples[:30]
        if example.label.values["agency"]
    ]
    others = [replace(each, label=replace(each.label, fold=1)) for each in examples[30:]]
    errors = train_model(mislabeled + others, settings=QUICK).report.errors
    wrong = {error["file_id"] for error in errors if error["field"] == "advertiser"}
    assert wrong >= {example.label.file_id for example in mislabeled}


def _swapped(example):
    return {"advertiser": example.label.values["agency"]}


def test_training_is_repeatable(examples):
    first, second = (fit(examples[:10], settings=QUICK).model for _ in range(2))
    assert first.version == second.version


def test_labels_without_pages_or_kinds_can_be_trained_on(examples):
    bare = [replace(each, label=replace(each.label, sections=())) for each in examples[:20]]
    model = fit(bare, settings=QUICK | {"generated_filings": 30}).model
    assert evaluate(model, examples[30:]).scores["five_fields"] > 85


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("oracle", {}, "there is no model 'oracle'"),
        ("ranker", {"round": 5}, "no setting 'round'"),
        ("ranker", {"rounds": "many"}, "rounds takes a value like"),
    ],
)
def test_a_wrong_name_or_setting_is_named(examples, name, settings, message):
    with pytest.raises(DeepformError, match=message):
        train_model(examples, name, settings)
