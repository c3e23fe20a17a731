"""Turns one printed or registered name into a name that a reporter can print."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from deepform_dagster.ledger.linking.dictionary import (
    is_common_word,
    is_only_a_word,
    is_proper_name,
)
from deepform_dagster.ledger.linking.people import Person, ascii_capitals
from deepform_dagster.ledger.linking.sponsor_names import Campaign, parse_sponsor, without_race_tag
from deepform_dagster.ledger.linking.sponsor_text import without_codes
from deepform_dagster.ledger.linking.vocabulary import (
    ABBREVIATIONS,
    ANY_OFFICE,
    CODES_THAT_ARE_WORDS,
)
from deepform_dagster.schema.states import STATES

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)?")
_SMALL_WORDS = frozenset(["A", "AN", "AND", "AT", "BY", "FOR", "IN", "OF", "ON", "OR", "THE", "TO"])
_CAPITALS = frozenset(["PAC", "US", "USA", "II", "III", "IV", "GOP", "CIO", "DA", "AG", "IE"])
_SHORTENED = frozenset(["JR", "SR", "MR", "MRS", "MS", "DR", "ST", "FT", "LT", *ABBREVIATIONS])
# A word that no dictionary has is taken for initials if it is short or can't be said.
_INITIALS = re.compile(
    r"^.{1,4}$|^(?=.{5,6}$)(?:(?!MC|SCH|S[CPT]R|SPL|[STCP]HR)[^AEIOUY]{3}|.*FSC)"
)
# What stations add at the end: a party, a letter for the kind of account, or their owner's code.
_TAGS = re.compile(
    r"""(?:\s*-\s*(?:[A-Z]|(?i:dem|rep|ind|issue|democrat|republican))
    |\s*\((?:[A-Z]|(?i:dem|rep))\)|(?<=[a-z])-[A-Z]{3,5}|[\s-]IE|\sDEM|[\s,(-])+$""",
    re.VERBOSE,
)
_NOT_PROSE = re.compile(
    r"[/()]|,(?! ?(?:inc|llc|jr|sr|iii)\b)|\s-|-\s|\b(?!20\d\d\b)\w*\d", re.IGNORECASE
)
_USUAL_BOX = 34  # letters, after which one traffic system cuts a name
_CUT_WORD = re.compile(r"(?<=[a-z]{4}) (?![JS]r)[A-Z][a-z]?$")
_SAYS_WHOSE = re.compile(r"\b(?:for|friends|elect|campaign|committee|team|vote|20\d\d)\b", re.I)
_OFFICE_TITLES = {
    "president": "President",
    "senate": "U.S. Senate",
    "house": "Congress",
    "senate state_senate": "Senate",
    "house state_house": "House",
    "state_senate": "State Senate",
    "state_house": "State House",
    "governor": "Governor",
    "lieutenant_governor": "Lieutenant Governor",
    "attorney_general": "Attorney General",
    "secretary_of_state": "Secretary of State",
    "mayor": "Mayor",
}


def in_readable_case(text: str, as_printed: Iterable[str] = ()) -> str:
    """Changes only a text that is all in one case. A word in `as_printed` is spelled as there."""
    if not (text.isupper() or text.islower()):
        return text
    if len(text) <= 5 and " " not in text:
        return text.upper()
    known = {word.upper(): word for word in as_printed}

    def cased(word: re.Match[str]) -> str:
        upper, before = word[0].upper(), text[: word.start()].rstrip()
        is_last = not text[word.end() :].strip(".").strip()
        if upper in STATES and (is_last or upper not in (*CODES_THAT_ARE_WORDS, "AL", "MO")):
            return upper
        if upper in _SMALL_WORDS and before and not is_last and text[word.end()] == " ":
            return upper.lower()
        return known.get(upper) or _capitalized(upper)

    return re.sub(
        r"(?<=\d)(?:St|Nd|Rd|Th|ND|RD|TH)\b", lambda end: end[0].lower(), _WORD.sub(cased, text)
    )


def _capitalized(word: str) -> str:
    if word in ("ORG", "COM"):
        return word.lower()
    is_listed = is_common_word(word) or is_proper_name(word)
    is_known = word in _SHORTENED or (is_listed and re.search("[AEIOUY]", word))
    if word in _CAPITALS or (word.isalpha() and not is_known and _INITIALS.search(word)):
        return word
    return re.sub(r"(?<=\w{4})pac$", "PAC", _capital_first(word))


def as_a_name(word: str) -> str:
    """A word in capitals as a person's name, in which only initials stay so."""
    return (
        word
        if re.fullmatch("[^AEIOUY]{1,2}|[AEO]J", word) and word != "MC"
        else _capital_first(word)
    )


def _capital_first(word: str) -> str:
    inner = re.compile(r"(?:(?<=^Mc)|(?<=^[OD]['\u2019])|(?<=-))\w")
    return inner.sub(lambda letter: letter[0].upper(), word.capitalize())


def distinctive_words(printed: str) -> set[str]:
    """The words whose case a person chose, such as DeWine or the acronym in `RAGA Action Fund`."""
    text = cleaned(printed)
    words = _WORD.findall(text)
    is_typed = 2 * sum(word.isupper() for word in words) <= len(words) or len(words) == 1
    inner = (word for word in words if is_typed and word[1:] != word[1:].lower())
    return {word for word in inner if len(word) <= 4 or re.fullmatch("(?:[A-Z][a-z]+)+", word)}


@lru_cache(maxsize=65536)
def cleaned(printed: str) -> str:
    """Without a traffic system's codes, order numbers, dates and party letters."""
    text = without_race_tag(without_codes(unicodedata.normalize("NFC", printed)))
    if (
        len(printed) >= _USUAL_BOX
        and printed.endswith(text[-3:])
        and not parse_sponsor(printed).is_measure
    ):
        text = _CUT_WORD.sub("", text)
    return _TAGS.sub("", text) or text or printed.strip()


@lru_cache(maxsize=65536)
def printable(printed: str) -> tuple[str, bool]:
    """A name fit to print, and whether the spelling had to be rewritten to give it."""
    text, name = cleaned(printed), parse_sponsor(printed)
    is_campaign = name.campaign > Campaign.NO_SIGN or (name.campaign and _is_surname_first(text))
    office = _office_title(text, name.traits.get("office", frozenset()), name.person)
    last_word = text.rpartition(" ")[2].lower()
    is_cut = office and last_word != office.lower() and office.lower().startswith(last_word)
    is_prose = _SAYS_WHOSE.search(text) and not _NOT_PROSE.search(text) and not is_cut
    is_slogan = not (office or name.person.first) and is_only_a_word(name.person.last)
    if not (is_campaign and name.person.last) or is_prose or is_slogan:
        person_words = [name.person.first, name.person.last] if is_campaign else []
        text = in_readable_case(text, map(as_a_name, person_words))
        text = re.sub(r"(?<=\w )(?:For|To|Of)(?= )", lambda word: word[0].lower(), text)
        return re.sub(r"\b(?:[Pp]ac|Llc|Usa)\b", lambda word: word[0].upper(), text), False
    person = person_as_printed(name.person, text)
    return (f"{person} for {office}" if office else person), True


def _is_surname_first(text: str) -> bool:
    return bool(
        re.fullmatch(r"[^\s,]+, (?!(?:inc|llc|ltd)\b)\w+\.?(?: \w\.?)?", text, re.IGNORECASE)
    )


def person_as_printed(person: Person, text: str) -> str:
    """The given names and the surname, with the accents and capitals that the text gives them."""
    words = _WORD.findall(re.sub(r"(?<=[a-zà-ÿ]{3})(?=[A-Z])", " ", text))
    runs = [words[at : at + count] for count in (3, 2, 1) for at in range(len(words))]
    printed = {ascii_capitals("".join(run)): " ".join(run) for run in runs}
    name = ""
    for part in filter(None, (person.first, *person.middle.split(), person.last)):
        word = printed.get(part, part)
        if word.isupper() or word.islower():
            word = " ".join(as_a_name(each.upper()) for each in word.split())
        is_hyphenated = name and f"{name.split()[-1]}-{word}".upper() in text.upper()
        name += ("-" if is_hyphenated else " ") + word + "." * (len(word) == 1)
    generation = {"JR": "Jr.", "SR": "Sr."}.get(person.generation, person.generation)
    return f"{name} {generation}".strip()


def _office_title(text: str, offices: frozenset[str], person: Person) -> str | None:
    """The usual title, else the part of the text that names the office in full."""
    if title := _OFFICE_TITLES.get(" ".join(sorted(offices))):
        return title
    for part in re.split(r"[/(),]|\s-|-\s|\bfor\b", text, flags=re.IGNORECASE):
        named = ANY_OFFICE.search(ascii_capitals(part))
        if offices and named and len(named[0]) > 3:
            after_name = re.sub(rf"(?i).*\b{person.last}\b\W*", "", part)
            return in_readable_case(after_name.strip()) or None
    return None
