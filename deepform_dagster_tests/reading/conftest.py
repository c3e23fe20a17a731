import pytest

from deepform_dagster.samples.content import random_buy
from deepform_dagster.samples.filing import render


@pytest.fixture(scope="session")
def contract():
    return render(random_buy(1_000_003))
