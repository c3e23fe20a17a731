"""The chance that a chosen value is right: the scorer's opinion, corrected by other evidence.

A scorer cannot know that OCR misread the only copy of a number, or that a layout is new to it.
A logistic regression, fitted on held-out predictions, weighs in what hints at that.
"""

import math
from collections.abc import Mapping

from deepform_dagster.extraction.evidence import Finding
from deepform_dagster.schema.fields import FIVE_FIELDS, TYPE_OF_FIELD

Signals = dict[str, float]

UNCALIBRATED = {"opinion": 1.0, "illegibility": -0.5}


def signals_of(findings: dict[str, Finding], is_scan: bool) -> dict[str, Signals]:
    weakest = _log_odds(min([findings[field].confidence for field in FIVE_FIELDS]))
    signals = {}
    for field, finding in findings.items():
        is_blank = finding.value is None
        may_be_misread = not finding.is_confirmed and (
            is_scan if is_blank else finding.legibility < 1
        )
        signals[field] = {
            "bias": 1.0,
            "opinion": _log_odds(finding.confidence),
            "weakest_field": weakest,
            "is_confirmed": finding.is_confirmed,
            "is_name": TYPE_OF_FIELD[field] in ("name", "product"),
            "is_station": field == "station",
            "is_blank": is_blank,
            "is_needed_and_blank": is_blank and field in FIVE_FIELDS,
        }
        if may_be_misread:
            illegibility = 7 - _log_odds(finding.legibility)
            signals[field] |= {
                "is_ocr": 1.0,
                "illegibility": illegibility,
                "is_only_copy": finding.copies == 1,
                "copies": min(finding.copies, 4),
                "illegibility_of_only_copy": illegibility * (finding.copies == 1),
            }
    return signals


def confidence(signals: Signals, calibration: Mapping[str, float]) -> float:
    weights = calibration or UNCALIBRATED
    evidence = sum([weights.get(name, 0.0) * signal for name, signal in signals.items()])
    return 1 / (1 + math.exp(-evidence))


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 0.001), 0.999)
    return math.log(chance / (1 - chance))
