"""Puts the definitions together. Embedded or deployed, only the environment differs."""

from typing import Any

import dagster as dg
from dagster_aws.s3 import S3Resource

from deepform_dagster.orchestration import automation
from deepform_dagster.orchestration.assets import ingest, release, stations, training
from deepform_dagster.orchestration.jobs import JOBS
from deepform_dagster.orchestration.resources import Models, Storage, logged_progress
from deepform_dagster.pipeline import settings


def build_definitions(**overrides: Any) -> dg.Definitions:
    """`overrides` replace resources by name."""
    resources = {
        "storage": Storage(root=settings.lake_root(), s3=S3Resource()),
        "models": Models(tracking_uri=settings.tracking_uri()),
        "progress": logged_progress,
    }
    return dg.Definitions(
        assets=dg.load_assets_from_modules([stations, ingest, release, training]),
        jobs=JOBS,
        schedules=[automation.nightly],
        sensors=[
            automation.drop_folder,
            automation.new_labels,
            automation.new_champion,
            automation.refresh_releases,
        ],
        resources=resources | overrides,
        executor=_executor(),
    )


def _executor() -> dg.ExecutorDefinition:
    """Steps run one after another and each has its own pool, so more processes only add delay."""
    broker = settings.celery_broker()
    if not broker:
        return dg.in_process_executor
    from dagster_celery import celery_executor

    executor: dg.ExecutorDefinition = celery_executor.configured(
        {"broker": broker, "backend": broker}
    )
    return executor
