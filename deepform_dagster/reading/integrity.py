"""Finds, in a PDF's bytes, the damage that PDFium passes over in silence."""

import re
from base64 import a85decode

from zlib_ng import zlib_ng  # two to six times as fast as zlib

from deepform_dagster.errors import UnreadableFileError

OBJECT_START = re.compile(rb"\s{0,9}\d{1,10}\s{1,9}\d{1,5}\s{1,9}obj")
CROSS_REFERENCE = re.compile(rb"(\d{10}) \d{5} n")
STREAM_START = re.compile(rb"stream(?<!endstream)\r?\n(?!\s*endstream)")
STREAM_END = re.compile(rb"\s*endstream")
FLATE_FIRST = re.compile(rb"/Filter\s*\[?\s*(?P<as_text>/ASCII85Decode\s*)?/FlateDecode")
# What a stream is, by a word in its dictionary.
PARTS = {b"/Height": "a picture", b"/Length1": "a font", b"": "compressed data"}
# Bytes that may lie between the start of an object and its stream.
DICTIONARY_REACH = 2000
CHUNK_BYTES = 16_384


def is_cut_off(data: bytes) -> bool:
    """Whether the file ends early. PDFium would show the lost pages of some such as blank."""
    ends = (data.rfind(mark) for mark in (b"startxref", b"%%EOF", b"trailer"))
    end = next((end for end in ends if end >= 0), -1)
    return end < 0 or data.find(b" 0 obj", end) >= 0


def lacks_last_table(data: bytes) -> bool:
    """Whether it has no table at its end. One made for the web has a first that points nowhere."""
    before, _, after = data.rpartition(b"startxref")
    return after.split(maxsplit=1)[:1] in ([], [b"0"]) if before else b"%%EOF" not in data


def has_wrong_offsets(data: bytes) -> bool:
    """Whether an object is not where the table says. PDFium would take it for missing."""
    table = data[max(data.rfind(b"\nxref"), 0) or len(data) :]
    offsets = map(int, CROSS_REFERENCE.findall(table))
    return not all(OBJECT_START.match(data, offset) for offset in offsets if offset)


def corrupt_part(data: bytes, max_bytes: int) -> str | None:
    """Names the first stream that fails its checksum. PDFium reads up to the fault, silently."""
    end = 0
    while match := STREAM_START.search(data, end):
        before = data[max(match.start() - DICTIONARY_REACH, end) : match.start()]
        dictionary = before.rpartition(b"obj")[2]
        end = data.find(b"endstream", match.end())
        if end < 0:
            break
        if flate := FLATE_FIRST.search(dictionary):
            try:
                if flate["as_text"]:
                    text = data[match.end() : end].partition(b"~")[0]
                    _inflate(a85decode(text), 0, max_bytes)
                else:  # the stream may hold the word "endstream" itself, as attachments do
                    end = _inflate(data, match.end(), max_bytes)
            except (ValueError, zlib_ng.error):  # type: ignore[misc]
                return next(name for sign, name in PARTS.items() if sign in dictionary)
    return None


def _inflate(data: bytes, start: int, max_bytes: int) -> int:
    """Where the zlib stream at `start` ends. Some programs leave out its checksum."""
    inflater, checksum, size = zlib_ng.decompressobj(-zlib_ng.MAX_WBITS), 1, 0
    if int.from_bytes(data[start : start + 2]) % 31:
        raise ValueError("wrong header")
    position = start + 2
    while not inflater.eof:
        if not (chunk := data[position : position + CHUNK_BYTES]):
            raise ValueError("cut off")
        inflated = inflater.decompress(chunk)
        checksum, size = zlib_ng.adler32(inflated, checksum), size + len(inflated)
        position += len(chunk) - len(inflater.unused_data)
        if size > max_bytes:
            limit = f"the limit of {max_bytes // 10**6} MB"
            raise UnreadableFileError(f"a part of the PDF unpacks to more than {limit}")
    if data.startswith(checksum.to_bytes(4), position):
        return position + 4
    if not STREAM_END.match(data, position):
        raise ValueError("wrong checksum")
    return position
