import json
from importlib.util import find_spec
from pathlib import Path

import pytest

from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.samples import history
from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import render
from deepform_dagster.workshop.labels.label import Example
from deepform_dagster.workshop.labels.manifests import label_record
from deepform_dagster_tests.orchestration.conftest import (  # noqa: F401
    empty_mlflow_database,
    home,
    registry,
)

FILINGS = 54

if not find_spec("tensorflow"):  # it has no wheels for some platforms
    collect_ignore = ["test_commands.py", "test_crf.py", "test_learning.py"]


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
        # Ordinary buys: so few filings cannot also teach cancellations and odd numbers.
        buy = random_buy(1_000_000 + number, order_num=str(104_729 + 28_657 * number))
        filing = render(history.invoices(buy)[0] if number % 2 else buy, file_id=f"buy-{number}")
        pdf = manifest.with_name(f"{filing.label.file_id}.pdf")
        pdf.write_bytes(filing.pdf)
        examples.append(Example(filing.label, read_pdf(filing.pdf), f"{number:x}", pdf))
        records.append(json.dumps(label_record(filing.label) | {"fold": number % 3}))
    manifest.write_text("\n".join(records))
    return examples
