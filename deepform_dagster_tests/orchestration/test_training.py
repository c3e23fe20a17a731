import json
from dataclasses import replace
from pathlib import Path

import mlflow
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import deepform_dagster
from deepform_dagster import samples
from deepform_dagster.errors import DeepformError
from deepform_dagster.lake.lake import sha256_of
from deepform_dagster.models.model import SHIPPED_FOLDER, load_model, shipped_model
from deepform_dagster.orchestration.jobs import config_of
from deepform_dagster.pipeline import labels, reading, settings, training
from deepform_dagster.pipeline import registry as registry_module
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.reading.token_table import token_table
from deepform_dagster.schema.labels import LABELED_TOKENS
from deepform_dagster.workshop import promotion
from deepform_dagster.workshop.evaluation import Report
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.labels.manifests import label_record
from deepform_dagster.workshop.recipe import Trained, fit
from deepform_dagster_tests.orchestration.test_jobs import facts, failed_checks
from deepform_dagster_tests.pipeline.helpers import filing, folder_with, ingest
from deepform_dagster_tests.workshop.odd_template import odd_filing

QUICK = {"generated_filings": 0, "rounds": 10}


def label_of(number, **changes):
    return replace(filing(number).label, fold=number % 2, **changes)


def example(number, **changes):
    pdf = filing(number).pdf
    return Example(label_of(number, **changes), read_pdf(pdf), sha256_of(pdf))


def write_manifest(path, each):
    path.write_text("".join(json.dumps(label_record(label)) + "\n" for label in each))
    return path


def add(lake, manifest, pdfs):
    source = labels.label_source(manifest, pdfs)
    labels.store_labels(lake, source, labels.read_manifest(source).labels)
    return labels.read_labeled_files(lake, source.name)


def register(registry, model):
    return registry.register(Trained(model, Report({}, []), {}, {}))


@pytest.fixture(autouse=True)
def few_reference_filings(monkeypatch):
    monkeypatch.setattr(promotion, "REFERENCE_SEEDS", promotion.REFERENCE_SEEDS[:15])


@pytest.fixture(scope="module")
def poor_model():
    """Taught that the net amount is the gross and the agency the advertiser."""
    examples = [example(number) for number in range(100, 108)]
    for each in examples:
        values = each.label.values
        values = values | {"gross_amount": values["net_amount"], "advertiser": values["agency"]}
        examples[examples.index(each)] = replace(each, label=replace(each.label, values=values))
    return fit(examples, "ranker", QUICK).model


def test_the_shipped_model_seeds_an_empty_registry_once(registry):
    [seed] = settings.open_registry().versions()
    assert seed == registry.champion()
    assert load_model(registry.folder(seed)).version == shipped_model().version


def test_an_upgrade_replaces_the_shipped_champion_but_not_your_own(
    registry, poor_model, monkeypatch, tmp_path
):
    poor_model.save(tmp_path / "shipped")
    with monkeypatch.context() as patch:
        patch.setattr(registry_module, "shipped_model", lambda: poor_model)
        patch.setattr(registry_module, "SHIPPED_FOLDER", tmp_path / "shipped")
        assert settings.open_registry().champion().model_version == poor_model.version
    mine = register(registry, replace(poor_model, file_count=1))
    registry.set_champion(mine)
    assert settings.open_registry().champion() == mine


def test_a_model_is_found_by_number_alias_kind_or_hash(registry, poor_model):
    register(registry, poor_model)
    for name, model in {
        "1": shipped_model(),
        "@champion": shipped_model(),
        "shipped": shipped_model(),
        "2": poor_model,
        "ranker": poor_model,
        poor_model.version: poor_model,
    }.items():
        assert load_model(settings.registered_model_folder(name)).version == model.version
    with pytest.raises(DeepformError, match=r"no model '7'.*1 \(ranker\), 2 \(ranker\)"):
        settings.registered_model_folder("7")


def test_looking_up_a_model_creates_no_state(home):
    assert settings.registered_model_folder("champion") == SHIPPED_FOLDER
    with pytest.raises(DeepformError, match="nothing has been trained"):
        settings.registered_model_folder("window")
    assert not home.exists()


def test_a_manifest_trains_a_version_that_is_logged_and_refused(execute, registry, lake, tmp_path):
    pdfs = folder_with(tmp_path / "pdfs", *range(26))
    manifest = write_manifest(tmp_path / "labels.jsonl", map(label_of, range(27)))
    config = config_of("label_manifest", path=str(manifest), pdfs=str(pdfs))
    config["ops"] |= config_of("trained_model", model="ranker", settings=QUICK)["ops"]
    result = execute("train", "mine", config)
    assert result.success
    assert failed_checks(result) - {"trained_model accuracy_floor"} == {
        "training_tokens labels_have_files"
    }
    tokens = lake.table(LABELED_TOKENS, partition="mine").read()
    assert tokens.num_rows == facts(result, "labeled_tokens")["tokens"] > 0

    assert "trained on 26 files" in facts(result, "trained_model")["reason"]
    assert registry.champion().number == 1
    run = registry.client.get_run(registry.find("2").run_id)
    assert run.data.params["rounds"] == "10"
    assert 50 < run.data.metrics["gross_amount"] <= 100
    artifacts = Path(run.info.artifact_uri)
    assert (artifacts / "errors.png").read_bytes().startswith(b"\x89PNG")
    assert not [path for path in artifacts.rglob("*.*") if path.read_bytes()[:1] == b"\x80"]
    table = mlflow.pyfunc.load_model(str(artifacts / "model")).predict([pdfs / "order-1.pdf"])
    assert list(table["model_version"]) == [registry.find("2").model_version]


def test_a_better_model_with_no_less_data_is_promoted(registry, lake, poor_model, tmp_path):
    registry.set_champion(register(registry, poor_model))
    pdfs = folder_with(tmp_path / "pdfs", *range(26))
    add(lake, write_manifest(tmp_path / "labels.jsonl", map(label_of, range(26))), pdfs)
    better = QUICK | {"generated_filings": 150, "rounds": 20}
    version, contest = training.train(lake, registry, "ranker", better)
    assert "fewer mistakes than the champion" in contest.reason
    assert registry.champion() == version


def test_the_champions_recipe_on_corrupted_labels_is_refused(registry, lake, tmp_path):
    good = fit([example(number) for number in range(100, 112)], "ranker", QUICK).model
    registry.set_champion(champion := register(registry, good))
    labels = [label_of(number) for number in range(26)]
    swapped = [
        replace(each, values=each.values | {"advertiser": each.values["agency"]}) for each in labels
    ]
    pdfs = folder_with(tmp_path / "pdfs", *range(26))
    add(lake, write_manifest(tmp_path / "labels.jsonl", swapped), pdfs)
    _, contest = training.train(lake, registry, "ranker", QUICK)
    assert "It is worse" in contest.reason and registry.champion() == champion


def test_three_labelled_files_teach_the_champion_a_template(execute, registry, tmp_path):
    (pdfs := tmp_path / "pdfs").mkdir()
    filings = [odd_filing(number) for number in range(8)]
    for label, pdf in filings:
        (pdfs / f"{label.file_id}.pdf").write_bytes(pdf)
    manifest = write_manifest(tmp_path / "labels.jsonl", [label for label, _ in filings[:3]])
    result = execute(
        "train", "odd", config_of("label_manifest", path=str(manifest), pdfs=str(pdfs))
    )
    assert facts(result, "trained_model")["is_champion"], facts(result, "trained_model")["reason"]
    rows = deepform_dagster.extract(pdfs, model="champion", jobs=1).to_dict("records")
    for row, (label, _) in zip(rows[3:], filings[3:], strict=True):
        assert {name: row[name] for name in label.values} == label.values


def test_models_learn_from_the_stored_labeled_tokens(lake, tmp_path):
    pdfs = folder_with(tmp_path / "pdfs", 1)
    add(lake, manifest := write_manifest(tmp_path / "labels.jsonl", [label_of(1)]), pdfs)
    name = labels.label_source(manifest, pdfs).name
    training.update_labeled_tokens(lake, name)
    table = lake.table(LABELED_TOKENS, partition=name)
    rows = table.read()
    halves = pa.array([0.5] * len(rows))
    table.replace(rows.set_column(rows.column_names.index("advertiser"), "advertiser", halves))
    [stored] = training.training_examples(lake)
    assert set(stored.token_scores(stored.label.values["advertiser"])) == {0.5}


def test_the_public_manifests_number_is_the_invoices_on_an_invoice(lake, tmp_path):
    rows = [json.loads(line) for line in samples.LABELS.read_text().splitlines()]
    invoice = next(row for row in rows if row["file_id"] == "lunquist-wqxz-invoice")
    order = next(row for row in rows if row["file_id"] == "lunquist-wqxz-contract")
    (manifest := tmp_path / "2020.csv").write_text(
        "file_id,contract_num,issues\n"
        f"{order['file_id']},{order['contract_num']} / 5,\n"
        f"{invoice['file_id']},{invoice['invoice_num']},\n"
    )
    add(lake, manifest, samples.FOLDER)
    assert [each.label.values for each in training.training_examples(lake)] == [
        {"contract_num": order["contract_num"]},
        {"invoice_num": invoice["invoice_num"]},
    ]


def test_training_shares_tokens_with_ingest_and_takes_token_files(lake, tmp_path):
    pdfs = folder_with(tmp_path / "pdfs", 1)
    ingest(lake, pdfs)
    pq.write_table(token_table(read_pdf(filing(2).pdf)), pdfs / "order-2.parquet")
    (pdfs / "order-3.pdf").touch()
    files = add(lake, write_manifest(tmp_path / "labels.jsonl", map(label_of, (1, 2, 3))), pdfs)
    assert [bool(error) for error in files["error"].to_pylist()] == [False, False, True]
    assert reading.STAGE.table(lake).read().num_rows == 3
    first, second = training.training_examples(lake)
    assert first.pdf.read_bytes() == filing(1).pdf
    assert second.pdf is None and second.pages[0].words


def test_the_latest_manifest_wins_and_earlier_ones_fill_in(lake, tmp_path):
    pdfs = folder_with(tmp_path / "pdfs", 1)
    add(lake, write_manifest(tmp_path / "old.jsonl", [label_of(1)]), pdfs)
    add(
        lake,
        write_manifest(tmp_path / "new.jsonl", [label_of(1, values={"station": "KXYZ"})]),
        pdfs,
    )
    [merged] = training.training_examples(lake)
    assert merged.label.values == label_of(1).values | {"station": "KXYZ"}
