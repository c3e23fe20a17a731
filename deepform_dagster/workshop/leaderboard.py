"""Every kind of model on one split: how right each is, and how much CPU it takes."""

import io
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from deepform_dagster.errors import DeepformError
from deepform_dagster.models.architectures import ARCHITECTURES
from deepform_dagster.models.model import load_model
from deepform_dagster.schema.table import Row
from deepform_dagster.workers import ONE_THREAD
from deepform_dagster.workshop.evaluation import evaluate
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.recipe import fit, fold_of, split_off

SCORES = ("five_fields", "five_fields_digital", "five_fields_scanned", "advertiser", "kind")


def leaderboard_split(examples: list[Example]) -> tuple[list[Example], list[Example]]:
    """Splits off the first fold for testing, which `train_model` keeps from every slow model."""
    folds = sorted({fold_of(example.label) for example in examples})
    if len(folds) < 2:
        raise DeepformError(
            f"a leaderboard needs labels in 2 folds or more, and the lake has {len(folds)}: "
            "add labels with `deepform train MANIFEST`"
        )
    return split_off(examples, folds[0])


def leaderboard_rows(
    examples: list[Example], registered: Sequence[Path], wanted: Sequence[str] = ()
) -> Iterator[Row]:
    """Scores, of each slow kind, the last registered model that has seen no test file.

    A quick kind, or a `wanted` one that has none, is trained here with its latest settings.
    """
    training, test = leaderboard_split(examples)
    folders, settings = {}, {}
    for stored in registered:
        model = load_model(stored)
        settings[model.name] = model.settings
        if not ARCHITECTURES[model.name].is_quick and not any(e.was_seen_by(model) for e in test):
            folders[model.name] = stored
    for name in ARCHITECTURES:
        if name in folders:
            yield _measured_apart(folders[name], test)
        elif name in wanted or ARCHITECTURES[name].is_quick:
            with tempfile.TemporaryDirectory() as folder:
                fit(training, name, settings.get(name)).model.save(Path(folder))
                yield _measured_apart(Path(folder), test)


def plot(rows: list[Row]) -> bytes:
    """A PNG of accuracy against CPU time."""
    from matplotlib.figure import Figure

    axes = (figure := Figure(figsize=(7, 4.2), dpi=120, layout="constrained")).subplots()
    for row, marker in zip(rows, "osD^vPX*" * len(rows), strict=False):
        axes.plot(row["cpu_ms_per_page"], row["five_fields"], marker, ms=8, label=row["model"])
    axes.set(xscale="log", xlabel="CPU milliseconds a page, after reading")
    axes.set(ylabel="Five fields right, percent", title=f"{rows[0]['test_files']} unseen filings")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def _measured_apart(folder: Path, test: list[Example]) -> Row:
    """Measures a model in a new process, so that it gains nothing from another's caches."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measured, folder, test).result()


def _measured(folder: Path, test: list[Example]) -> Row:
    os.environ.update(ONE_THREAD)
    started = time.process_time()
    model = load_model(folder)
    evaluate(model, test[:1])  # a neural model loads its framework on first use
    ready = time.process_time()
    scores = evaluate(model, test).scores
    seconds = time.process_time() - ready
    return {
        "model": model.name,
        **{name: round(scores[name], 1) if name in scores else None for name in SCORES},
        "cpu_ms_per_page": round(1000 * seconds / sum(len(example.pages) for example in test), 1),
        "load_seconds": round(ready - started, 1),
        "training_files": model.file_count,
        "test_files": len(test),
        "model_version": model.version,
    }
