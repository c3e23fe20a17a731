"""Tells a sound text layer from one whose fonts do not say which letter each glyph is."""

import math
import re
from itertools import islice

MIN_WORDS = 12
SAMPLE_WORDS = 400
# Sound pages of the corpus have at least 0.11 familiar words and at most 0.007 odd characters.
MIN_FAMILIAR_SHARE = 0.04
MAX_ODD_SHARE = 0.02
STRAY_SYMBOLS = 3

COMMON_WORDS = """
    the and for not any are this that with from will all per our you your has have
    advertiser agency station contract order invoice total totals gross net amount rate date dates
    page spot spots week time line start end day days news political product estimate name address
    """
DATE_AMOUNT_OR_TIME = r"\d\d?/\d\d?\b|\$?[\d,]{1,12}\.\d\d\b|\d\d?:\d\d"
FAMILIAR = re.compile(rf" (?:(?:{'|'.join(COMMON_WORDS.split())}):?(?= )|{DATE_AMOUNT_OR_TIME})")
# Control codes, private-use and foreign letters, and punctuation that filings hardly use.
ODD = re.compile(r"[^ -\[\]_a-z|áéíóúñü\u2010-\u2027©®§°½]")


def is_gibberish(words: list[str]) -> bool:
    sample = words[:: len(words) // SAMPLE_WORDS + 1]
    text = f" {' '.join(sample).lower()} "
    if len(ODD.findall(text)) > max(MAX_ODD_SHARE * len(text), STRAY_SYMBOLS):
        return True
    enough = math.ceil(MIN_FAMILIAR_SHARE * len(sample))
    return len(sample) >= MIN_WORDS and len(list(islice(FAMILIAR.finditer(text), enough))) < enough
