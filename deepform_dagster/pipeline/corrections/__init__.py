"""What people corrected: an append-only record, laid over whatever the model extracts."""

from deepform_dagster.pipeline.corrections.overlay import apply
from deepform_dagster.pipeline.corrections.record import sponsor_overrides, table
from deepform_dagster.pipeline.corrections.teaching import labels, later_examples

__all__ = ["apply", "labels", "later_examples", "sponsor_overrides", "table"]
