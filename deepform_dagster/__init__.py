"""Political TV-ad filings in, an open dataset out."""

from deepform_dagster.api import extract, extract_tables, load

__all__ = ["extract", "extract_tables", "load"]
