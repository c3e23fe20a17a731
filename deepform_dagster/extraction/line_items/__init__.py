"""The schedule lines and aired spots of one document."""

from deepform_dagster.extraction.line_items.schedule import Schedule, read_schedule

__all__ = ["Schedule", "read_schedule"]
