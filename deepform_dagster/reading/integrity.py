"""Finds, in a PDF's bytes, the damage that PDFium passes over in silence."""

import re
import zlib
from collections.abc import Iterator

from deepform_dagster.errors import UnreadableFileError

OBJECT_START = re.compile(rb"\s{0,9}\d{1,10}\s{1,9}\d{1,5}\s{1,9}obj")
CROSS_REFERENCE = re.compile(rb"(\d{10}) \d{5} n")
STREAM_START = re.compile(rb"stream\r?\n(?!\s*endstream)")
FLATE_FIRST = re.compile(rb"/Filter\s*\[?\s*/FlateDecode")
PICTURE_OR_FONT = re.compile(rb"/BitsPerComponent|/ImageMask|/Length1")
# Bytes that may lie between the start of an object and its stream.
DICTIONARY_REACH = 2000
CHUNK_BYTES = 16_384


def is_cut_off(data: bytes) -> bool:
    """PDFium opens what is left of some cut files, and shows the lost pages as blank."""
    end = data.rfind(b"startxref")
    if end < 0:
        end = data.rfind(b"%%EOF")
    return end < 0 or data.find(b" 0 obj", end) >= 0


def has_wrong_offsets(data: bytes) -> bool:
    """PDFium takes an object that is not where the table says for a missing one."""
    table = data[max(data.rfind(b"\nxref"), 0) or len(data) :]
    offsets = map(int, CROSS_REFERENCE.findall(table))
    return not all(OBJECT_START.match(data, offset) for offset in offsets if offset)


def has_corrupt_stream(data: bytes, max_bytes: int) -> bool:
    """PDFium draws a page up to the fault in its stream, and says nothing."""
    if b"/Encrypt" in data:
        return False
    try:
        for stream in _compressed_streams(data):
            inflater, size = zlib.decompressobj(), 0
            for start in range(0, len(stream), CHUNK_BYTES):
                size += len(inflater.decompress(stream[start : start + CHUNK_BYTES]))
                if size > max_bytes:
                    limit = f"the limit of {max_bytes // 10**6} MB"
                    raise UnreadableFileError(f"a part of the PDF unpacks to more than {limit}")
    except zlib.error:
        return True
    return False


def _compressed_streams(data: bytes) -> Iterator[memoryview]:
    """All but pictures and fonts, which are large and slow to check."""
    end = 0
    while match := STREAM_START.search(data, end):
        before = data[max(match.start() - DICTIONARY_REACH, end) : match.start()]
        end = data.find(b"endstream", match.end())
        if end < 0:
            return
        dictionary = before.rpartition(b"obj")[2]
        if FLATE_FIRST.search(dictionary) and not PICTURE_OR_FONT.search(dictionary):
            yield memoryview(data)[match.end() : end]
        end += len(b"endstream")
