"""Reads a PDF into pages of tokens."""

import numpy as np
import pypdfium2 as pdfium

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading.images import render
from deepform_dagster.reading.opening import open_sheets
from deepform_dagster.reading.page import Page
from deepform_dagster.reading.text_layer import read_text_layer

READER_VERSION = "1"


def read_pdf(data: bytes) -> list[Page]:
    try:
        with open_sheets(data) as sheets:
            pages = []
            for number, sheet in enumerate(sheets, start=1):
                with sheet.load() as pdf_page:
                    pages.append(read_text_layer(pdf_page, number))
            return pages
    except pdfium.PdfiumError as error:
        raise UnreadableFileError(str(error)) from error
