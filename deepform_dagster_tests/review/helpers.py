"""A person at the page, without a browser, and a way to stand in for a later model."""

import uuid

from bs4 import BeautifulSoup

from deepform_dagster import samples
from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.lake.lake import sha256_of
from deepform_dagster.models.model import shipped_model
from deepform_dagster.pipeline import corrections, extraction, reading
from deepform_dagster.pipeline.current import current
from deepform_dagster.pipeline.stage import no_progress, text_column, with_sha256
from deepform_dagster.schema.documents import DOCUMENTS, LINE_ITEMS

ORDER, INVOICE, BUNDLE = "bridges-kxqw-order", "lunquist-wqxz-invoice", "fenmere-wzjq-bundle"


def pdf_of(file_id):
    return (samples.FOLDER / f"{file_id}.pdf").read_bytes()


def hash_of(file_id):
    return sha256_of(pdf_of(file_id))


def url_of(file_id, first_page=1):
    return f"/files/{hash_of(file_id)}/{first_page}"


def documents_of(lake, file_id):
    return [row for row in current(lake).documents.to_pylist() if row["file_id"] == file_id]


def new_model(lake, file_id, sections=None, **values):
    """Stores the extraction of a model that splits the file so, and reads these values."""
    sha256 = hash_of(file_id)
    found = extract_filing(reading.load_pages(lake, sha256), shipped_model(), None, sections)
    tables = {
        "documents": DOCUMENTS.from_rows(r | values | {"sha256": sha256} for r in found.documents),
        "line_items": with_sha256(LINE_ITEMS.from_rows(found.line_items), sha256),
    }
    results = (each for each in [(sha256, tables)])
    tasks = extraction.due(lake, text_column([sha256]), model_version=uuid.uuid4().hex)
    extraction.STAGE.save(lake, tasks, results, no_progress)


def recorded(lake):
    """Each row of the record as `(action, field, new value)`."""
    rows = corrections.table(lake).read().to_pylist()
    return [(row["action"], row["field"], row["new_value"]) for row in rows]


def press(page, *keys):
    """Presses keys in a browser. The last one loads a page."""
    with page.expect_navigation():
        for key in keys:
            page.keyboard.press(key)


def click(page, selector):
    """Clicks something that loads a page."""
    with page.expect_navigation():
        page.click(selector)


def wait_for_count(app):
    if counter := app.extensions["desk"].index._counter:
        counter.join()


class Reviewer:
    def __init__(self, app, name):
        self.client = app.test_client()
        self.client.post("/reviewer", data={"name": name})

    def open(self, url, status=200):
        return self._page(self.client.get(url, follow_redirects=True), status)

    def post(self, url, data=None, status=200):
        return self._page(self.client.post(url, data=data, follow_redirects=True), status)

    def form(self, url, selector="#fields"):
        """What a browser would send if nothing were touched."""
        form = self.open(url).select_one(selector)
        inputs = form.select("input:not([type=checkbox]), input[checked]")
        chosen = {option.parent["name"]: option["value"] for option in form.select("[selected]")}
        chosen |= {area["name"]: area.text for area in form.select("textarea")}
        return {each["name"]: each.get("value", "") for each in inputs} | chosen

    def correct(self, url, status=200, **texts):
        return self.post(url, self.form(url) | texts, status)

    def accept(self, url):
        return self.correct(url, accept="")

    def split(self, file_id, kinds):
        """`kinds` is by first page."""
        url = f"{url_of(file_id)}/split"
        form = {"shown": self.form(url, "main form")["shown"]}
        for page, kind in kinds.items():
            form |= {f"start.{page}": "on", f"kind.{page}": kind}
        return self.post(url, form)

    def listed(self, query=""):
        return [each.text.split(",")[0] for each in self.open(f"/?{query}").select(".name small")]

    @staticmethod
    def _page(response, status):
        page = BeautifulSoup(response.text, "html.parser")
        assert response.status_code == status, page.select(".messages, .empty, .field p")
        return page
