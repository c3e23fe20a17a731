"""Extracts PDFs on disk with no stored state, for `deepform extract` and the Python API."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import cast

import pyarrow as pa

from deepform_dagster.extraction.filing import Extraction, error_row, extract_filing
from deepform_dagster.models.model import load_model
from deepform_dagster.reading.page import with_pdf
from deepform_dagster.reading.pdf import read_file, read_pdf
from deepform_dagster.reading.second_look import read_region
from deepform_dagster.schema.documents import DOCUMENTS, LINE_ITEMS
from deepform_dagster.schema.listing import FoundFile
from deepform_dagster.workers import Failure, map_files

BATCH_FILES = 500  # rows take far less memory in Arrow than as dictionaries

_model_in = cache(load_model)


def extract_files(
    files: list[FoundFile],
    model_folder: Path,
    jobs: int | None = None,
    on_file: Callable[[], None] = lambda: None,
) -> tuple[pa.Table, pa.Table]:
    """Gives the files' `documents` and `line_items`. One that is not read is an error row."""
    _model_in.cache_clear()
    version = _model_in(model_folder).version  # loaded here, so that forked workers share it
    pdfs = [file for file in files if isinstance(file.content, Path)]
    results = chain(
        ((f, Failure(str(f.content), True)) for f in files if not isinstance(f.content, Path)),
        map_files(partial(_extract_file, model_folder), pdfs, jobs=jobs),
    )
    document_tables, item_tables = [DOCUMENTS.from_rows([])], [LINE_ITEMS.from_rows([])]
    for _ in range(0, len(files), BATCH_FILES):
        documents, items = [], []
        for file, result in islice(results, BATCH_FILES):
            if isinstance(result, Failure):
                result = Extraction([error_row(result.cause) | {"model_version": version}], [])
            origin = {"file_id": file.file_id, "source": file.source}
            documents += [row | origin for row in result.documents]
            items += [row | {"file_id": file.file_id} for row in result.line_items]
            on_file()
        document_tables.append(DOCUMENTS.from_rows(documents))
        item_tables.append(LINE_ITEMS.from_rows(items))
    return (
        pa.concat_tables(document_tables).sort_by("file_id"),
        pa.concat_tables(item_tables).sort_by("file_id"),
    )


def _extract_file(model_folder: Path, file: FoundFile) -> Extraction:
    data = read_file(cast(Path, file.content))
    documents, items = extract_filing(
        with_pdf(read_pdf(data), data), _model_in(model_folder), partial(read_region, data)
    )
    digest = {"sha256": hashlib.sha256(data).hexdigest()}
    return Extraction([row | digest for row in documents], items)
