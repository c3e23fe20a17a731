"""Puts the definitions together for Dagster's web UI, daemon and commands."""

import dagster as dg
from dagster_aws.s3 import S3Resource

from deepform_dagster.orchestration import automation
from deepform_dagster.orchestration.assets import ingest, references, release, stations, training
from deepform_dagster.orchestration.jobs import JOBS
from deepform_dagster.orchestration.resources import logged_progress, resources_from_settings
from deepform_dagster.pipeline import settings


def build_definitions() -> dg.Definitions:
    return dg.Definitions(
        assets=dg.load_assets_from_modules([stations, ingest, references, release, training]),
        jobs=JOBS,
        schedules=[automation.nightly],
        sensors=[
            automation.drop_folder,
            automation.new_labels,
            automation.new_champion,
            automation.refresh_releases,
        ],
        resources=resources_from_settings(S3Resource(), logged_progress),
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
