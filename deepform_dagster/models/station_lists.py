"""What the whole document adds to a station's candidates: its band, and its fellow stations."""

import re
from collections.abc import Iterator

import numpy as np

from deepform_dagster.models.cells import TRAIT, Cell, Sheet
from deepform_dagster.models.mentions import BAND, Candidate, station_mention, syscodes_in

_CODED = re.compile(r"9999(?:$| ?-? ?[A-Z][A-Za-z])")  # a code, alone or before its zone's name


def with_bands_and_lists(
    candidates: list[Candidate], cells: list[Cell], sheets: list[Sheet]
) -> list[Candidate]:
    """Gives each call sign the band that is printed with it anywhere in the document.

    One order may cover several stations and name them only in its schedule. Their list is offered
    at each place where the first of them is.
    """
    bands: dict[str, str] = {}
    scheduled: list[str] = []
    for sheet in sheets:
        for index in np.flatnonzero(sheet.traits[:, TRAIT["has_band"]]).tolist():
            for call, band in BAND.findall(sheet.cells[index].text):
                bands.setdefault(call, f"{call}-{band}")
                if _is_by_money(sheet, index):
                    scheduled.append(f"{call}-{band}")
        scheduled += _syscodes_of_sections(sheet)
    scheduled = list(dict.fromkeys(scheduled))
    if not bands and len(scheduled) < 2:
        return candidates
    found = []
    for mention, where in candidates:
        text, span = cells[where[0]].text, (mention.start, mention.end)
        own = [f"{call}-{band}" for call, band in BAND.findall(text, mention.start)]
        calls = str(mention.value).split("+")
        stations = own[: len(calls)] if own and own[0].startswith(calls[0]) else []
        stations += [bands.get(call, call) for call in calls[len(stations) :]]
        banded = station_mention(stations, span)._replace(is_trimmed=mention.is_trimmed)
        found.append(Candidate(banded, where))
        if len(scheduled) > 1 and banded.value == scheduled[0]:
            found.append(Candidate(station_mention(scheduled, span), where))
    return found


def _is_by_money(sheet: Sheet, index: int) -> bool:
    """Tells whether a cell is on an amount's row or just under it, as a line's station is."""
    drops = sheet.boxes[index, 1] - sheet.boxes[sheet.traits[:, TRAIT["has_amount"]] > 0, 1]
    return bool(((drops > -0.6) & (drops < 2.6)).any())


def _syscodes_of_sections(sheet: Sheet) -> Iterator[str]:
    """Finds each syscode that stands in or right after a cell that says "syscode"."""
    for index in np.flatnonzero(sheet.traits[:, TRAIT["syscode"]]).tolist():
        cell, *following = sheet.cells[index : index + 2]
        texts = [cell.text] + [each.text for each in following if _CODED.match(each.shape)]
        yield from [str(code.value) for code in syscodes_in(" ".join(texts))][:1]
