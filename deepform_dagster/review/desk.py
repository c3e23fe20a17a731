"""What every view shares: the lake, its index, and the PDFs that were dropped on the page."""

import getpass
import threading
from collections import OrderedDict
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import cast

from flask import current_app, request
from werkzeug.exceptions import NotFound

from deepform_dagster.errors import DeepformError
from deepform_dagster.extraction.filing import extract_filing
from deepform_dagster.lake.lake import Lake, sha256_of
from deepform_dagster.models.model import Model, load_model
from deepform_dagster.pipeline import reading, settings
from deepform_dagster.pipeline.corrections.changes import Changes
from deepform_dagster.pipeline.corrections.overlay import ReviewedFile, load_files
from deepform_dagster.pipeline.corrections.reviews import Review
from deepform_dagster.reading.page import Page, with_pdf
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.reading.second_look import read_region
from deepform_dagster.review.index import Index
from deepform_dagster.schema.documents import DOCUMENTS
from deepform_dagster.schema.kinds import Section
from deepform_dagster.schema.table import Row
from deepform_dagster.workers import Failure, map_files

FILES_IN_MEMORY = 8
REVIEWER_COOKIE = "deepform_reviewer"

_model_in = lru_cache(maxsize=1)(load_model)


@dataclass(frozen=True)
class FileUnderReview:
    file_id: str
    file: ReviewedFile
    is_dropped: bool = False  # only looked at: it is not in the lake

    def document_at(self, page: int) -> Row:
        for document in self.file.documents:
            if document["first_page"] <= page <= document["last_page"]:
                return document
        raise NotFound(f"{self.file_id} has no page {page}.")


@dataclass(frozen=True)
class _Drop:
    filing: FileUnderReview
    pdf: bytes
    pages: list[Page]


class Desk:
    def __init__(self, lake: Lake) -> None:
        self.lake = lake
        self.index = Index(lake)
        self.saving = threading.Lock()  # held from checking a form to recording it
        self._drops: OrderedDict[str, _Drop] = OrderedDict()
        self._dropping = threading.Lock()  # one at a time, which bounds the memory
        self._finding_model = threading.Lock()
        self._stored_pdf = lru_cache(2)(lake.get_pdf)  # each page's image needs the whole file
        self._stored_pages = lru_cache(FILES_IN_MEMORY)(
            lambda sha256, _version: reading.load_pages(lake, sha256)
        )

    def filing(self, sha256: str) -> FileUnderReview:
        if filing := self._stored_filing(sha256):
            return filing
        if drop := self._drops.get(sha256):
            return drop.filing
        raise NotFound("That file is not in the lake. If you dropped it here, drop it again.")

    def pages(self, sha256: str) -> list[Page]:
        if drop := self._drops.get(sha256):
            return drop.pages
        return self._stored_pages(sha256, reading.STAGE.table(self.lake).version())

    def pdf(self, sha256: str) -> bytes:
        drop = self._drops.get(sha256)
        return drop.pdf if drop else self._stored_pdf(sha256)

    def model(self) -> Model:
        with self._finding_model:
            return _model_in(settings.registered_model_folder("champion"))

    def extract(self, pdf: bytes, pages: list[Page], split: list[Section] | None) -> list[Row]:
        found = extract_filing(with_pdf(pages, pdf), self.model(), partial(read_region, pdf), split)
        return list(DOCUMENTS.from_rows(found.documents).to_pylist())

    def drop(self, name: str, pdf: bytes) -> str:
        """Reads a PDF in a process of its own, in case it crashes the reader. Returns its hash."""
        sha256 = sha256_of(pdf)
        with self._dropping:
            if self._stored_filing(sha256):
                return sha256
            [(_, pages)] = map_files(read_pdf, [pdf], jobs=1)
            if isinstance(pages, Failure):
                raise DeepformError(f"{name} could not be read: {pages.cause}")
            rows = [row | {"sha256": sha256} for row in self.extract(pdf, pages, None)]
            filing = FileUnderReview(
                name, ReviewedFile(sha256, Review(), rows, rows), is_dropped=True
            )
            self._drops[sha256] = _Drop(filing, pdf, pages)
            if len(self._drops) > FILES_IN_MEMORY:
                self._drops.popitem(last=False)
        return sha256

    def changes(self) -> Changes:
        return Changes(self.lake, reviewer())

    def _stored_filing(self, sha256: str) -> FileUnderReview | None:
        [row] = self.index.rows("SELECT min(file_id) AS id FROM documents WHERE sha256 = ?", sha256)
        file = row["id"] and load_files(self.lake, self.index.record(), [sha256]).get(sha256)
        return FileUnderReview(row["id"], file) if file else None


def desk() -> Desk:
    return cast(Desk, current_app.extensions["desk"])


def reviewer() -> str:
    return request.cookies.get(REVIEWER_COOKIE) or getpass.getuser()
