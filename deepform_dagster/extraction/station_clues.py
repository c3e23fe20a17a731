"""Notes what a document's first page says about its station, for the ledger to weigh."""

import re
from collections.abc import Iterator
from itertools import pairwise

from deepform_dagster.reading.page import Page
from deepform_dagster.schema.places import Clue, clues_column

_CALL_SIGN = re.compile(r"(?<![A-Za-z0-9])([KW][A-Z]{2,3})(?:[- ](TV|FM|AM)\b|(?![A-Za-z]))")
_SITE = re.compile(r"(?:www\.|@|//)([a-z0-9-]{3,})\.(?:com|net|org|tv|fm)\b", re.IGNORECASE)
_MARKET = re.compile(r"\b(?:Market|DMA)(?: Name)?(?: ?: ?| |$)", re.IGNORECASE)
_ADDRESS = re.compile(r"((?:[A-Z][A-Za-z.']+ ){0,2}[A-Z][A-Za-z.']+),? ([A-Z]{2}),? \d{5}\b")
_LOCKBOX = re.compile(r"\b(?:remit|payment|lock ?box|P\.? ?O\.? Box \d{5})", re.IGNORECASE)
_RADIO = re.compile(r"\bradio\b|\b\d{2,3}\.\d ?FM\b", re.IGNORECASE)
_LETTERHEAD = 0.2  # of the page's height; lower addresses are the agency's
_MOST_OF_A_KIND = 6


def station_clues(page: Page, station: str | None) -> str | None:
    """Gives the `station_clues` column. `station` is the document's station as printed."""
    bounds = [*page.phrase_starts.tolist(), len(page.words)] if page.words else []
    spans = sorted(pairwise(bounds), key=lambda span: _position(page, span[0]))
    phrases = [" ".join(page.words[start:end]) for start, end in spans]
    text = "\n".join(phrases)
    found = {
        "call": ["-".join(filter(None, parts)) for parts in _CALL_SIGN.findall(text)],
        "site": [site.lower() for site in _SITE.findall(text)],
        "market": list(_markets(phrases)),
        "beside": list(_beside(phrases, station)) if station else [],
        "radio": ["yes"] if _RADIO.search(text) else [],
    }
    clues = [
        Clue(kind, value)
        for kind, values in found.items()
        for value in list(dict.fromkeys(values))[:_MOST_OF_A_KIND]
    ]
    return clues_column([*clues, *_letterhead(page, [start for start, _ in spans], phrases)])


def _position(page: Page, word: int) -> tuple[int, float]:
    x0, y0, _, y1 = page.boxes[word].tolist()
    return round((y0 + y1) / 2 / page.line_height), x0


def _markets(phrases: list[str]) -> Iterator[str]:
    for phrase, following in pairwise([*phrases, ""]):
        if caption := _MARKET.match(phrase):
            yield (phrase[caption.end() :] or following)[:40]


def _beside(phrases: list[str], station: str) -> Iterator[str]:
    """The words printed with the station, which often name its city: `Macon (EGXA)`."""
    code = re.compile(rf"(?:Station:? )?\(?\b{re.escape(station)}\b(?:-TV)?\)?")
    for phrase in phrases:
        if len(phrase) < 50 and code.search(phrase):
            rest = code.sub("", phrase).strip(" -/:,")
            if re.fullmatch(r"[A-Za-z][A-Za-z .,&/-]{3,}", rest):
                yield rest


def _letterhead(page: Page, starts: list[int], phrases: list[str]) -> Iterator[Clue]:
    """The page's first address, which is the studio's unless it is where to send payment."""
    for number, (start, phrase) in enumerate(zip(starts, phrases, strict=True)):
        if page.boxes[start, 1] > _LETTERHEAD * page.height:
            return
        if address := _ADDRESS.search(phrase):
            is_lockbox = _LOCKBOX.search(" ".join(phrases[: number + 1]))
            yield Clue("remit" if is_lockbox else "studio", " ".join(address.groups()).upper())
            return
