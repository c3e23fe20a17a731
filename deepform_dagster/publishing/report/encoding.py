"""Packs tables into the scripts that `static/data.js` loads.

Each column is compressed by itself. Numbers are arrays that the browser takes without parsing:
money as cents, and blanks as NaN. Text and dates are their distinct values, with a code per row.
"""

import json
import zlib
from base64 import b64encode
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_ARRAY_TYPES = {"Int8Array": "<i1", "Int16Array": "<i2", "Int32Array": "<i4"}
_QUICKEST = 1


def packed(tables: Mapping[str, pa.Table]) -> str:
    """Gives the tables as JSON."""
    return json.dumps(
        {
            name: {column: _column(table[column].combine_chunks()) for column in table.column_names}
            for name, table in tables.items()
        }
    )


def script(part: str, version: str, tables: str) -> str:
    return f'receivePart("{part}", "{version}", {tables});\n'


def _column(column: pa.Array) -> dict[str, str]:
    if pa.types.is_string(column.type) or pa.types.is_date(column.type):
        coded = column.cast(pa.string()).dictionary_encode(null_encoding="encode")
        values = json.dumps(coded.dictionary.to_pylist(), separators=(",", ":"))
        return _numbers(coded.indices) | {"values": _compressed(values.encode())}
    if pa.types.is_decimal(column.type):
        column = pc.multiply(column.cast(pa.decimal128(18, 2)), pa.scalar(100, pa.int16()))
    return _numbers(column.cast(pa.int64()))


def _numbers(column: pa.Array) -> dict[str, str]:
    numbers = column.to_numpy(zero_copy_only=False)
    largest = np.abs(numbers).max(initial=0)  # NaN, which fits no integer type, if any is blank
    fitting = (each for each in _ARRAY_TYPES.items() if largest <= np.iinfo(each[1]).max)
    name, dtype = next(fitting, ("Float64Array", "<f8"))
    return {"type": name, "numbers": _compressed(numbers.astype(dtype).tobytes())}


def _compressed(data: bytes) -> str:
    return b64encode(zlib.compress(data, _QUICKEST)).decode()
