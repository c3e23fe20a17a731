"""Thin assets: each finds its partition, calls the pipeline and reports what happened."""
