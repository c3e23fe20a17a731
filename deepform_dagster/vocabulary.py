"""The words of captions, and how OCR misspells them.

Each group holds the words that traffic systems use for one thing. The field models and the columns
of a schedule both build their captions from these, so a new wording is added here, once.
"""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

WORDS = {
    "spots": "spots spot spts spt units qty quantity anncs annc announcements ads airings "
    "insertions bdcst bdcsts",
    "total": "total totals tot totl ttl",
    "amount": "amount amt dollars value investment",
    "price": "cost price charge charges $",
    "rate": "rate rates",
    "commission": "commission comm discount",
    "rating": "rating ratings rtg rtn grp grps cpp cpm impressions",
    "number": "# no num number nbr",
    "start": "start starts starting begin begins beginning from",
    "end": "end ends ending stop thru through until",
    "week": "week weeks wk wks weekly wkly",
    "station": "station stations sta stn vendor property callsign outlet",
    "system": "system syscode zone",
    "line": "line ln",
    "program": "program programs programme programming pgm",
    "length": "length len lgth lngth dur duration",
    "remark": "comment comments note notes remark remarks",
}
SHORTEST_RESPELLED = 5  # shorter words are often one letter from another word
_SHORTEST_WITH_TWO_SLIPS = 11


def any_word(*groups: str) -> str:
    """A regular expression for any word of these groups."""
    words = (word for group in groups for word in WORDS[group].split())
    return f"(?:{'|'.join(words)})".replace("$", r"\$")


def respelled(word: str, known: Sequence[str]) -> str:
    """The known word that OCR has misread as this one, else the word itself."""
    if len(word) < SHORTEST_RESPELLED:
        return word
    slips = 1 if len(word) < _SHORTEST_WITH_TWO_SLIPS else 2
    match = extractOne(word, known, scorer=Levenshtein.distance, score_cutoff=slips)
    return match[0] if match else word
