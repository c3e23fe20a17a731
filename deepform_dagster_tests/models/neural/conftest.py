import json
from pathlib import Path

import pytest

from deepform_dagster.labeling.label import Example
from deepform_dagster.labeling.manifests import label_record
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples.filing import random_filing
from deepform_dagster.samples.style import PLAIN
from deepform_dagster_tests.orchestration.conftest import (  # noqa: F401
    empty_mlflow_database,
    home,
    registry,
)

FILINGS = 30


def pytest_collection_modifyitems(items):
    """These run last: once TensorFlow is loaded, workers are spawned, which slows other tests."""
    items.sort(key=lambda item: item.path.is_relative_to(Path(__file__).parent))


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    return tmp_path_factory.mktemp("filings") / "labels.jsonl"


@pytest.fixture(scope="session")
def examples(manifest):
    """Contracts and invoices in one layout and three folds, with their PDFs beside the manifest."""
    examples, records = [], []
    for number in range(FILINGS):
        form = ("contract", "invoice")[number % 2]
        filing = random_filing(1_000_000 + number, form=form, style=PLAIN)
        pdf = manifest.with_name(f"{filing.label.file_id}.pdf")
        pdf.write_bytes(filing.pdf)
        examples.append(Example(filing.label, read_pdf(filing.pdf), f"{number:x}", pdf))
        records.append(json.dumps(label_record(filing.label) | {"fold": number % 3}))
    manifest.write_text("\n".join(records))
    return examples
