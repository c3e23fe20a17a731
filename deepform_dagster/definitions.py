"""What Dagster loads."""

from deepform_dagster.orchestration.build import build_definitions

defs = build_definitions()
