"""From label manifests to a registered model."""

import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from deepform_dagster.lake.lake import Lake
from deepform_dagster.orchestration import reports
from deepform_dagster.orchestration.failures import RETRIES, plain_failures
from deepform_dagster.orchestration.partitions import MANIFESTS, partition_keys
from deepform_dagster.orchestration.resources import Models, Storage
from deepform_dagster.pipeline import labels, training
from deepform_dagster.pipeline.stage import Progress
from deepform_dagster.schema.fields import FIVE_FIELDS
from deepform_dagster.schema.labels import LABEL_MANIFEST, LABELED_TOKENS, TOKEN_VOCABULARY
from deepform_dagster.schema.lake import TRAINING_FILES
from deepform_dagster.workshop.labels.manifests import Manifest

ACCURACY_FLOOR = 80.0  # percent of the five main fields
FOUND_FLOOR = 70.0  # percent of labeled values; far fewer means labels of other files


class ManifestConfig(dg.Config):
    path: str = Field(default="", description="The manifest. Blank for this partition's last one.")
    pdfs: str = Field(
        default="", description="The folder of its PDFs or token files. Blank to use its URLs."
    )


class TrainingConfig(dg.Config):
    model: str = Field(
        default="",
        description="A kind of model to train from nothing. Blank to teach the champion.",
    )
    settings: dict[str, Any] = Field(default={}, description="Those that differ from the defaults.")
    manifests: list[str] = Field(default=[], description="Partitions to train on. Empty for all.")


@dg.asset(
    partitions_def=MANIFESTS,
    metadata=reports.columns(LABEL_MANIFEST),
    check_specs=reports.checks("label_manifest", "schema", "labels_readable"),
    group_name="training",
    pool="training",
    retry_policy=RETRIES,
)
@plain_failures()
def label_manifest(
    context: dg.AssetExecutionContext, config: ManifestConfig, storage: Storage
) -> reports.Result:
    """One row per labeled file. A field that the manifest lacks is unknown, not absent."""
    read = cache(lambda key: _read(key, config, storage))
    [name] = partition_keys(context, MANIFESTS, labels.SAMPLES, read)
    source, manifest = read(name)
    rows = labels.store_labels(storage.lake(), source, manifest.labels)
    malformed = "; ".join(f"{m.file_id} {m.field}: {m.text}" for m in manifest.malformed[:5])
    return dg.MaterializeResult(
        metadata={
            "path": source.path,
            "labels": rows.num_rows,
            "malformed_values": len(manifest.malformed),
            "preview": reports.preview(rows, ["file_id", "year", *FIVE_FIELDS]),
        },
        check_results=[
            reports.schema_check([rows], LABEL_MANIFEST.arrow, ["file_id"]),
            reports.warning("labels_readable", not malformed, examples=malformed),
        ],
    )


@dg.asset(
    deps=[label_manifest],
    partitions_def=MANIFESTS,
    metadata=reports.columns(TRAINING_FILES),
    check_specs=reports.checks("training_tokens", "labels_have_files"),
    group_name="training",
    pool="training",
    retry_policy=RETRIES,
)
@plain_failures()
def training_tokens(
    context: dg.AssetExecutionContext, storage: Storage, progress: dg.ResourceParam[Progress]
) -> reports.Result:
    """The tokens of each labeled file, read by the same code as the daily files, and once."""
    lake, name = _manifest_of(context, storage)
    files = labels.read_labeled_files(lake, name, progress)
    causes = Counter(files["error"].drop_null().to_pylist())
    return dg.MaterializeResult(
        metadata={
            "files": files.num_rows - causes.total(),
            "labels_without_a_file": causes.total(),
            "causes": dg.MetadataValue.json(dict(causes.most_common(10))),
            "preview": reports.preview(files),
        },
        check_results=[reports.warning("labels_have_files", not causes, missing=causes.total())],
    )


@dg.asset(
    deps=[training_tokens],
    metadata=reports.columns(TOKEN_VOCABULARY),
    check_specs=reports.checks("token_vocabulary", "schema"),
    group_name="training",
    pool="training",
    retry_policy=RETRIES,
)
@plain_failures()
def token_vocabulary(storage: Storage) -> reports.Result:
    """One row per common token in the files of all the manifests, with its id."""
    rows = training.update_vocabulary(storage.lake())
    return dg.MaterializeResult(
        metadata={"tokens": rows.num_rows, "preview": reports.preview(rows)},
        check_results=[
            reports.schema_check([rows], TOKEN_VOCABULARY.arrow, TOKEN_VOCABULARY.names)
        ],
    )


@dg.asset(
    deps=[training_tokens, token_vocabulary],
    partitions_def=MANIFESTS,
    metadata=reports.columns(LABELED_TOKENS),
    check_specs=reports.checks("labeled_tokens", "labels_found"),
    group_name="training",
    pool="training",
    retry_policy=RETRIES,
)
@plain_failures()
def labeled_tokens(
    context: dg.AssetExecutionContext, storage: Storage, progress: dg.ResourceParam[Progress]
) -> reports.Result:
    """One row per token of a labeled file, with how well it matches each field's label."""
    lake, name = _manifest_of(context, storage)
    counts = training.update_labeled_tokens(lake, name, progress)
    found = round(100 * counts["values_found"] / max(counts["values"], 1), 1)
    return dg.MaterializeResult(
        metadata={**counts, "percent_found": found},
        check_results=[reports.warning("labels_found", found >= FOUND_FLOOR, percent=found)],
    )


@dg.asset(
    deps=[labeled_tokens, token_vocabulary],
    check_specs=reports.checks("trained_model", "accuracy_floor"),
    group_name="training",
    pool="training",
    retry_policy=RETRIES,
)
@plain_failures()
def trained_model(
    config: TrainingConfig, storage: Storage, models: Models, progress: dg.ResourceParam[Progress]
) -> reports.Result:
    """A new version in MLflow's registry. It becomes `@champion` only if no measure is worse."""
    started = time.monotonic()
    progress("Training", 0, 1)
    version, contest = training.train(
        storage.lake(), models.registry(), config.model, config.settings, config.manifests
    )
    progress("Training", 1, 1)
    scores = contest.challenger.report.scores
    score = scores.get("five_fields")
    return dg.MaterializeResult(
        # The documents are stale only once the champion has changed.
        data_version=dg.DataVersion(models.registry().champion().model_version),
        metadata={
            "version": version.number,
            "model": version.model_version,
            "training_files": contest.challenger.model.file_count,
            "is_champion": contest.is_won,
            "reason": contest.reason,
            "scores": dg.MetadataValue.json({name: round(s, 2) for name, s in scores.items()}),
            "seconds": round(time.monotonic() - started, 1),
        },
        check_results=[
            reports.warning(
                "accuracy_floor",
                score is not None and score >= ACCURACY_FLOOR,
                five_fields="too few files to hold any out" if score is None else score,
                floor=ACCURACY_FLOOR,
            )
        ],
    )


def _read(
    name: str, config: ManifestConfig, storage: Storage
) -> tuple[labels.LabelSource, Manifest]:
    if config.path:
        pdfs = Path(config.pdfs) if config.pdfs else None
        source = labels.label_source(Path(config.path), pdfs)._replace(name=name)
    else:
        source = labels.known_source(storage.lake(), name)
    return source, labels.read_manifest(source)


def _manifest_of(context: dg.AssetExecutionContext, storage: Storage) -> tuple[Lake, str]:
    lake = storage.lake()
    [name] = partition_keys(
        context, MANIFESTS, labels.SAMPLES, lambda key: labels.known_source(lake, key)
    )
    return lake, name
