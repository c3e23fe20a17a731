"""The commands that train and compare the neural models, with Dagster and MLflow."""

import csv
import io
import json
import random
from contextlib import redirect_stdout

import pytest

from deepform_dagster.cli import app
from deepform_dagster.errors import DeepformError
from deepform_dagster.workshop.labels.doccano import AnnotatedText, Span, read_doccano
from deepform_dagster.workshop.recipe import fit
from deepform_dagster.workshop.text_tagging import split_texts, tagged_text
from deepform_dagster_tests.workshop.neural.test_learning import QUICK, TINY_BERT, needs_bert

SWEEP = """
trials: 3
models:
  ranker: {generated_filings: 0, rounds: {low: 3, high: 6}}
  window: {generated_filings: 0, rounds: 3, steps: 0}
"""


def deepform(*words, **settings):
    changes = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    # CliRunner also replaces standard error, and TensorFlow's logger then closes pytest's own.
    with redirect_stdout(io.StringIO()) as output:
        assert not app([*map(str, words), *changes], standalone_mode=False)
    return output.getvalue()


def test_a_model_is_trained_registered_used_and_compared(examples, manifest, registry, tmp_path):
    quick = QUICK | {"steps": 200, "batch_size": 32, "units": 96}
    deepform("train", manifest, "--pdfs", manifest.parent, "--model", "window", **quick)
    version, client = registry.find("window"), registry.client
    assert len(client.get_metric_history(version.run_id, "loss")) > 10
    assert len(client.list_artifacts(version.run_id, "predictions")) >= 2

    deepform("extract", examples[1].pdf, "-o", tmp_path / "a.jsonl", "--model", "window")
    row = json.loads((tmp_path / "a.jsonl").read_text())
    assert row["model_version"] == version.model_version
    assert row["advertiser"] == examples[1].label.values["advertiser"]

    registry.register(fit(examples, "ranker", QUICK))
    deepform("leaderboard", "-o", tmp_path / "board.csv")
    lines = (tmp_path / "board.csv").read_text(encoding="utf-8-sig").splitlines()
    board = {row["model"]: row for row in csv.DictReader(lines)}
    assert board.keys() == {"ranker", "window"}
    assert board["ranker"]["training_files"] == board["window"]["training_files"] == "36"
    reported = client.get_run(version.run_id).data.metrics["five_fields"]
    assert float(board["window"]["five_fields"]) == pytest.approx(reported, abs=0.05)
    assert (tmp_path / "board.png").read_bytes().startswith(b"\x89PNG")

    (tmp_path / "sweep.yaml").write_text(SWEEP)
    output = deepform("sweep", tmp_path / "sweep.yaml")
    assert "the setting steps must be above 0" in output
    assert "deepform train MANIFEST --model ranker" in output
    runs = client.search_runs([registry.experiment_id()])
    [parent] = [run.info.run_id for run in runs if run.info.run_name == "sweep sweep"]
    trials = [run for run in runs if run.data.tags.get("mlflow.parentRunId") == parent]
    assert len(trials) == 3
    assert {run.data.params.get("training_files") for run in trials} == {"18", None}
    assert len(registry.versions()) == 3


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("bilstm-crf", {"units": 24}),
        pytest.param("bert", {"encoder": TINY_BERT, "learning_rate": 0.001}, marks=needs_bert),
    ],
)
def test_a_tagger_learns_an_exports_own_labels(model, settings, registry, tmp_path):
    rng, rows = random.Random(0), []
    for number in range(60):
        dish = " ".join(rng.sample(["pea", "leek", "crab", "corn", "bean", "fish"], 1 + number % 2))
        before = rng.choice(["We ordered ", "They cooked ", "Later she served "])
        text = f"{before}{dish} soup for {number} people."
        rows.append({"data": text, "label": [[len(before), text.index(" for"), "DISH"]]})
    (tmp_path / "export.jsonl").write_text("\n".join(map(json.dumps, rows)))
    folder = tmp_path / "tagger"
    options = ["-o", folder, "--model", model]
    deepform(
        "tagger", "train", tmp_path / "export.jsonl", *options, steps=60, window=10, **settings
    )
    runs = registry.client.search_runs([registry.experiment_id()], "run_name = 'tagger export'")
    assert runs[0].data.metrics["f1_DISH"] > 0.9
    assert runs[0].data.metrics["support_DISH"] == 12

    (tmp_path / "new.txt").write_text("They cooked crab soup for 99 people.")
    tagged = json.loads(deepform("tagger", "tag", folder, tmp_path / "new.txt"))
    assert tagged["label"] == [[12, 21, "DISH"]]


def test_real_exports_keep_their_spans_as_tokens(shared):
    for annotated in read_doccano(shared / "doccano" / "text_labels__transformer.jsonl"):
        tagged = tagged_text(annotated)
        covered = ["".join(tagged.passage.words[start:end]) for start, end, _ in tagged.entities]
        assert covered == ["".join(annotated.text[a:b].split()) for a, b, _ in annotated.spans]


def test_copies_of_a_text_are_never_on_both_sides():
    texts = [AnnotatedText(f"text {number % 10}", [Span(0, 4, "A")], {}) for number in range(30)]
    training, test = split_texts(texts)
    assert len(test) == 6
    assert {each.text for each in training}.isdisjoint(each.text for each in test)


def test_comparing_needs_labels(registry):
    with pytest.raises(DeepformError, match="has no labels"):
        deepform("leaderboard")
