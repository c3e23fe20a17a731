"""Filings of our own making, with invented sponsors: a bundled few, and a generator of more."""

from pathlib import Path

FOLDER = Path(__file__).parent / "filings"
LABELS = FOLDER / "labels.jsonl"
