import shutil
import threading

import pytest
from werkzeug.serving import make_server

from deepform_dagster import samples
from deepform_dagster.lake.lake import Lake
from deepform_dagster.pipeline import settings
from deepform_dagster.review import counting
from deepform_dagster.review.app import create_app
from deepform_dagster.schema.doubts import Doubt, doubt_columns
from deepform_dagster_tests.browser import browser, tab  # noqa: F401
from deepform_dagster_tests.pipeline.conftest import home  # noqa: F401
from deepform_dagster_tests.pipeline.helpers import ingest
from deepform_dagster_tests.review.helpers import Reviewer, new_model, wait_for_count


@pytest.fixture(scope="session")
def sample_lake(tmp_path_factory):
    """The samples, as read by a model that doubts two of them."""
    folder = tmp_path_factory.mktemp("sample-lake")
    lake = Lake.at(folder)
    ingest(lake, samples.FOLDER)
    sure = doubt_columns([])
    doubt = doubt_columns([Doubt("uncertain", "gross_amount"), Doubt("missing_pages")])
    for pdf in samples.FOLDER.glob("*.pdf"):
        is_doubted = pdf.stem in ("bridges-kxqw-order", "lunquist-wqxz-invoice")
        new_model(lake, pdf.stem, **(doubt if is_doubted else sure))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEEPFORM_HOME", str(folder))
        patch.delenv("DEEPFORM_LAKE", raising=False)
        counting.count(lake)
    return folder


@pytest.fixture
def lake(sample_lake, home):  # noqa: F811
    shutil.copytree(sample_lake, home)
    return settings.open_lake()


@pytest.fixture
def app(lake, monkeypatch):
    made = create_app()
    made.testing = True
    index = made.extensions["desk"].index

    refresh = index.refresh

    def count_here(inputs):  # a process of its own costs seconds; test_views starts one
        counting.count(lake)
        index._load()

    def refresh_and_wait(is_urgent):  # so that no count runs behind a test's back
        refresh(is_urgent)
        wait_for_count(made)

    monkeypatch.setattr(index, "_recount", count_here)
    monkeypatch.setattr(index, "refresh", refresh_and_wait)
    return made


@pytest.fixture
def page(browser, app):  # noqa: F811
    """A browser's tab on the app. Its reviewer is whoever runs the tests."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    try:
        with tab(browser, f"http://127.0.0.1:{server.port}") as opened:
            yield opened
    finally:
        server.shutdown()


@pytest.fixture
def ana(app):
    return Reviewer(app, "ana")


@pytest.fixture
def ben(app):
    return Reviewer(app, "ben")
