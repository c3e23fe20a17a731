"""The chance that a chosen value is right: the scorer's opinion, corrected by other evidence.

A scorer cannot know that OCR misread the only copy of a number, or that a layout is new to it.
A logistic regression, fitted on held-out predictions, weighs in what hints at that.
"""

import math
from collections.abc import Mapping

from deepform_dagster.extraction.choices import Choice
from deepform_dagster.models.candidates import Candidates
from deepform_dagster.models.mentions import TYPE_OF_FIELD
from deepform_dagster.schema.documents import FIVE_FIELDS

Signals = dict[str, float]

UNCALIBRATED = {"opinion": 1.0, "is_ocr": -1.0}


def signals_of(
    field: str, choices: dict[str, list[Choice]], found: Candidates, is_confirmed: bool
) -> Signals:
    """`is_confirmed` says that the document's arithmetic bears the value out."""
    choice = choices[field][0]
    is_ocr = not found.sheets or found.sheets[0].page.is_ocr
    signals = {
        "bias": 1.0,
        "opinion": _log_odds(choice.chance),
        "weakest_field": _log_odds(min([choices[name][0].chance for name in FIVE_FIELDS])),
        "is_ocr": float(is_ocr and not is_confirmed),
        "is_confirmed": float(is_confirmed),
        "is_name": float(TYPE_OF_FIELD[field] == "name"),
    }
    if not choice.copies:
        return signals | {"is_blank": 1.0, "is_needed_and_blank": float(field in FIVE_FIELDS)}
    if is_ocr and not is_confirmed:
        copies = [found.words_of(copy) for copy in choice.copies]
        legibility = max(float(sheet.page.confidences[words].min()) for sheet, words in copies)
        signals |= {"illegibility": 7 - _log_odds(legibility), "is_alone": float(len(copies) < 2)}
    return signals


def confidence(signals: Signals, calibration: Mapping[str, float]) -> float:
    weights = calibration or UNCALIBRATED
    evidence = sum([weights.get(name, 0.0) * signal for name, signal in signals.items()])
    return 1 / (1 + math.exp(-evidence))


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 0.001), 0.999)
    return math.log(chance / (1 - chance))
