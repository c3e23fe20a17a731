import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from deepform_dagster.errors import UnreadableFileError
from deepform_dagster.reading.pdf import read_pdf
from deepform_dagster.reading.token_table import (
    page_table,
    pages_from_tables,
    read_token_file,
    token_table,
)
from deepform_dagster_tests.reading import awkward


def test_pages_come_back_from_their_tables(contract):
    pages = read_pdf(awkward.joined(awkward.drawn(id), awkward.with_rotate(contract.pdf, 90)))
    for back, page in zip(
        pages_from_tables(token_table(pages), page_table(pages)), pages, strict=True
    ):
        np.testing.assert_equal(vars(back), {name: vars(page)[name] for name in vars(back)})


@pytest.mark.parametrize("positions", [[0, 0, 1, 2], [0.0, 0.0, 0.5, 1.0]])
def test_deepform_files_with_flat_boxes_get_pages_and_line_heights(positions, tmp_path):
    columns = {
        "page": positions,
        "x0": [245.0, 272.613, 10.0, 10.0],
        "y0": [438.395] * 4,
        "x1": [270.0, 301.525, 30.0, 30.0],
        "y1": [438.439] * 4,
        "token": ["Total", "$275.00", "WXYZ", "0124"],
    }
    pq.write_table(pa.table(columns), tmp_path / "slug.parquet")
    pages = read_token_file(tmp_path / "slug.parquet")
    assert [(page.number, page.words) for page in pages] == [
        (1, ["Total", "$275.00"]),
        (2, ["WXYZ"]),
        (3, ["0124"]),
    ]
    assert 7 < pages[0].line_height < 12
    assert pages[0].phrase_starts.tolist() == [0]


def test_other_files_are_not_token_files(tmp_path):
    path = tmp_path / "slug.parquet"
    path.write_text("page,token")
    with pytest.raises(UnreadableFileError, match="not a Parquet file"):
        read_token_file(path)
    pq.write_table(pa.table({"page": [0], "token": ["a"]}), path)
    with pytest.raises(UnreadableFileError, match="x0, y0, x1, y1"):
        read_token_file(path)
