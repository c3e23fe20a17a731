"""Pages as Arrow tables and back, and the original Deepform project's token files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading.page import Box, Page

TOKENS = pa.schema(
    [
        ("page", pa.int32()),
        *[(edge, pa.float32()) for edge in Box._fields],
        ("token", pa.string()),
        ("confidence", pa.float32()),
    ]
)
PAGES = pa.schema(
    [
        ("page", pa.int32()),
        ("width", pa.float64()),
        ("height", pa.float64()),
        ("is_ocr", pa.bool_()),
        ("angle", pa.float64()),
        ("error", pa.string()),
    ]
)
LETTER_POINTS = (612.0, 792.0)
# Of the height of a line, in the fonts that filings use.
CHARACTER_WIDTH = 0.48


def token_table(pages: Sequence[Page]) -> pa.Table:
    """One row per word of one file."""
    boxes = np.concatenate([np.empty((0, 4), np.float32), *(page.boxes for page in pages)])
    columns = [
        np.repeat(
            np.array([page.number for page in pages], np.int32), [len(page.words) for page in pages]
        ),
        *boxes.T,
        [word for page in pages for word in page.words],
        np.concatenate([np.empty(0, np.float32), *(page.confidences for page in pages)]),
    ]
    return pa.table(columns, schema=TOKENS)


def page_table(pages: Sequence[Page]) -> pa.Table:
    """One row per page of one file, blank ones included."""
    columns = [[getattr(page, name) for page in pages] for name in ["number", *PAGES.names[1:]]]
    return pa.table(columns, schema=PAGES)


def pages_from_tables(tokens: pa.Table, pages: pa.Table) -> list[Page]:
    """Undoes `token_table` and `page_table` for one file. Other columns are ignored."""
    numbers = tokens["page"].to_numpy()
    words = np.array(tokens["token"].to_pylist(), dtype=object)
    boxes = _boxes(tokens)
    confidences = tokens["confidence"].to_numpy()
    found = []
    for row in pages.select(PAGES.names).sort_by("page").to_pylist():
        number = row.pop("page")
        here = numbers == number
        found.append(
            Page(
                number,
                words=words[here].tolist(),
                boxes=boxes[here],
                confidences=confidences[here],
                **row,
            )
        )
    return found


def read_token_file(path: Path) -> list[Page]:
    """Reads one of Deepform's files, which count pages from 0 and keep no page sizes."""
    tokens = _read_token_columns(path)
    texts = ["".join(text.split()) for text in tokens["token"].cast(pa.string()).to_pylist()]
    words = np.array(texts, dtype=object)
    boxes = _with_line_heights(_boxes(tokens), np.array([len(text) for text in texts]))
    positions = tokens["page"].to_numpy()
    pages = []
    for number, position in enumerate(np.unique(positions), start=1):
        here = (positions == position) & (words != "")
        width, height = np.vstack([boxes[here, 2:], LETTER_POINTS]).max(axis=0).tolist()
        certain = np.ones(here.sum(), np.float32)
        pages.append(Page(number, width, height, words[here].tolist(), boxes[here], certain))
    return pages


def _read_token_columns(path: Path) -> pa.Table:
    import pyarrow.parquet as pq

    names = TOKENS.names[:-1]
    try:
        table = pq.read_table(path)
    except pa.ArrowInvalid as error:
        raise UnreadableFileError(f"{path.name} is not a Parquet file") from error
    if missing := [name for name in names if name not in table.column_names]:
        raise UnreadableFileError(f"{path.name} lacks the token columns {', '.join(missing)}")
    table = table.select(names).drop_null()
    if not table.num_rows:
        raise UnreadableFileError(f"{path.name} has no tokens")
    return table


def _boxes(tokens: pa.Table) -> NDArray[np.float32]:
    return np.column_stack([tokens[edge].to_numpy() for edge in Box._fields]).astype(np.float32)


def _with_line_heights(
    boxes: NDArray[np.float32], lengths: NDArray[np.intp]
) -> NDArray[np.float32]:
    """Old files have boxes of almost no height, lying on the bottom of their line."""
    widths = (boxes[:, 2] - boxes[:, 0]) / np.maximum(lengths, 1)
    height = np.median(widths) / CHARACTER_WIDTH
    is_flat = boxes[:, 3] - boxes[:, 1] < 0.2 * height
    boxes[is_flat, 1] = boxes[is_flat, 3] - height
    return boxes
