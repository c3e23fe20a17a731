"""Lets Python look at each distinct row of a large table only once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa


def distinct_rows(table: pa.Table, names: Sequence[str]) -> tuple[list[tuple[Any, ...]], pa.Array]:
    """Gives the columns' distinct rows, and each row's place among them.

    A column that the table lacks is blank.
    """
    columns = [
        table[name].combine_chunks() if name in table.column_names else pa.nulls(len(table))
        for name in names
    ]
    codes = np.zeros(len(table), np.int64)
    for column in columns:
        if column.null_count < len(column):
            own = column.dictionary_encode(null_encoding="encode").indices.to_numpy()
            codes = pa.array(codes << 32 | own).dictionary_encode().indices.to_numpy()
            codes = codes.astype(np.int64)
    firsts = np.unique(codes, return_index=True)[1]
    rows = zip(*(column.take(firsts).to_pylist() for column in columns), strict=True)
    return list(rows), pa.array(codes)
