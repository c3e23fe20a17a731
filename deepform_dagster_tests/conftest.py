import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    database=None,
    # A busy machine must not fail a test.
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# No test may look for credentials at a cloud metadata address or report usage.
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "MLFLOW_DISABLE_TELEMETRY": "true"}


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real filings and reference data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def corpus_pdf(shared):
    """Finds a real filing by the start of its id."""
    return lambda prefix: next((shared / "corpus" / "pdfs").glob(f"{prefix}*"))
