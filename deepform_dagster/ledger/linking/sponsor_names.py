"""Reads a sponsor's printed name both ways: as a group's words, and as a candidate's name."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache

from deepform_dagster.ledger.linking.clustering import Traits
from deepform_dagster.ledger.linking.people import (
    LONGEST_NAME,
    Person,
    is_given_name,
    parse_person,
    plain,
)
from deepform_dagster.ledger.linking.vocabulary import (
    ABBREVIATIONS,
    ANY_OFFICE,
    FILLER,
    GROUP_WORDS,
    OFFICES,
    PARTIES,
    STATES,
)

_PREFIX = re.compile(r"^\W*(?:(?:P[O0]L\w{0,6}|ISS\w{0,2}|PAC|CAND\w*) ?[/:-]|POL |ISS )\W*", re.I)
_ACCOUNT = re.compile(r"[(\[#]+ ?\d{3,}\b[)\]]*|\b\d{5,}\W*$|\bC/O\b.*|#+|\([A-CE-HP]\)", re.I)
_CAMEL_CASE = re.compile(r"(?<=[A-Za-z][a-z]{2})(?<!Mac)(?=[A-Z][a-z])|(?<=[A-Za-z]{3})(?=\d)")
_RUN_TOGETHER = re.compile(r"(?<=\d)(?=[A-Z]{3})|(?<=[A-Z]{3})(?=FOR(?:CONGRESS|SENATE))")
_STATE_NAMES = re.compile(rf"\b(?:{'|'.join(STATES.values())})\b")
_STATE_CODES = {name: code for code, name in STATES.items()}
_SUPPORTERS = re.compile(
    r"""^(?:(?P<sure>
            (?:(?:COMMITTEE|CAMPAIGN|CITIZENS|FRIENDS|PEOPLE)\ )?(?:TO\ )?(?:RE[ -]*)?ELECT
            |FRIENDS\ (?:OF|FOR)|CTE)
        |(?:CITIZENS|PEOPLE|COMMITTEE|VOLUNTEERS|HOOSIERS|MAINERS|(?!AMERIC|REPUB|VETER)\w+ANS)\ FOR
        |TEAM|VOTE(?:\ FOR)?)\ """,
    re.VERBOSE,
)
_TITLE = re.compile(r"^(?:JUDGE|JUSTICE|SHERIFF|MAYOR|SENATOR|SEN|GOVERNOR|GOV|REP) (?=\w+ \w)")
_NAME_ENDS = re.compile(
    rf"""\ (?:[/(]|(?:FOR|FO$|F$|CAMPAIGN|COMMITTEE|ELECTION|INC|LLC|US|STATE|DISTRICT|\d+
    |DEMOCRAT|REPUBLICAN|DEM)\b|[-,]\ (?:[A-Z]{{1,2}}|REP|IND)\b(?=$|\ [-/(])|[DR]$)""",
    re.VERBOSE,
)
_DISTRICT = re.compile(
    r"\b(?:CD|HD|SD|DIST\w*|[A-Z]{2} -) (?:- )?(\d{1,3})\b|\b(\d+) ?(?:TH|ND|RD)"
)
_YEAR = re.compile(r"(?:19|20)\d\d")


class Campaign(IntEnum):
    """How clearly a name is that of a candidate's own campaign."""

    GROUP = 0
    NO_SIGN = 1
    HINTED = 2
    SURE = 3


@dataclass(frozen=True, slots=True)
class SponsorName:
    words: tuple[str, ...]
    person: Person
    campaign: Campaign
    says_pac: bool
    traits: Traits = field(hash=False)
    district: int | None
    year: str
    printed_length: int = field(compare=False)

    @property
    def is_partial(self) -> bool:
        """A surname, a given name or an initial and surname, which many candidates may share."""
        return self.campaign >= Campaign.HINTED and len(self.person.first) < 2

    @property
    def acronym(self) -> str:
        words = [word for word in self.words if word not in ("OF", "FOR", "TO", "IN")]
        return "".join(word[0] for word in words) + "P" * self.says_pac


def without_codes(printed: str) -> str:
    """Without what a station's traffic system adds, such as `POL/` and an account number."""
    return " ".join(_ACCOUNT.sub(" ", _PREFIX.sub("", printed[:LONGEST_NAME])).split()).strip(
        " -/,"
    )


@lru_cache(maxsize=65536)
def parse_sponsor(printed: str) -> SponsorName:
    text = _spaced(without_codes(printed))
    is_issue = printed.lstrip()[:3].upper() == "ISS"
    head, tail, campaign = _split_candidate(text)
    traits = _traits(tail)
    has_group_word = not GROUP_WORDS.isdisjoint(
        head.split() if "office" in traits else text.split()
    )
    if "office" in traits and not (is_issue and campaign < Campaign.HINTED):
        campaign = Campaign.SURE
    elif "party" in traits or tail.startswith("FOR ") or _YEAR.match(tail):
        campaign = max(campaign, Campaign.HINTED)
    person = parse_person(head)
    if (has_group_word and "CAMPAIGN FUND" not in text) or len(person.middle.split()) > 2:
        campaign, person, traits = Campaign.GROUP, Person(), {}
    district = _DISTRICT.search(tail) if traits else None
    words = _words(text)
    return SponsorName(
        tuple(word for word in words if word != "PAC") or tuple(words),
        person,
        campaign,
        "PAC" in words,
        traits,
        int(district[1] or district[2]) if district else None,
        "".join(_YEAR.findall(text)[:1]),
        len(printed.strip()),
    )


def _spaced(text: str) -> str:
    """Words and the marks that divide a name, each with one space between."""
    text = _RUN_TOGETHER.sub(" ", plain(_CAMEL_CASE.sub(" ", text)))
    text = re.sub(r"\b([A-Z])\.(?=[A-Z]\b)", r"\1", text).replace("FORCONGRESS", "FOR CONGRESS")
    tokens = re.findall(r"[A-Z0-9]+|[/(,-]", text)
    text = " ".join(ABBREVIATIONS.get(word, word) for word in tokens[:-1]) + " "
    text += "".join(ABBREVIATIONS.get(w, w) if w != "4" else w for w in tokens[-1:])
    text = re.sub(r"\b(?:UNITED STATES|U S)\b", "US", text)
    return re.sub(r"\b(?:SUPER ?PAC|POLITICAL ACTION (?:COM\w*|FUND))\b", "PAC", text).strip()


def _words(text: str) -> list[str]:
    text = re.sub(r" [-/(] (?:[A-Z]|DEM|REP)$", "", text)
    coded = _STATE_NAMES.sub(lambda state: _STATE_CODES[state[0]], text)
    words = re.findall(r"\w+", coded)
    return [word for word in words if word not in FILLER] or words


def _split_candidate(text: str) -> tuple[str, str, Campaign]:
    """What would be the candidate's name, what follows it, and what the start gives away."""
    campaign = Campaign.NO_SIGN
    if supporters := _SUPPORTERS.match(text):
        text = text[supporters.end() :]
        campaign = Campaign.SURE if supporters["sure"] else Campaign.HINTED
    text = _TITLE.sub("", text)
    after_first_word = len(text.partition(" ")[0])
    ends = (pattern.search(text, after_first_word) for pattern in (_NAME_ENDS, ANY_OFFICE))
    end = min((found.start() for found in ends if found), default=len(text))
    head, tail = text[:end].strip(" -,"), text[end:].strip()
    # Without "for", the state comes straight after the name: JANE DOE OH SENATE.
    state = re.search(rf" (?:- )?(?:{'|'.join(STATES)}|{_STATE_NAMES.pattern})$", head)
    if state and not tail.startswith(("FOR", "/")) and (len(state[0]) == 3 or head.count(" ") > 1):
        head, tail = head[: state.start()], f"{state[0]} {tail}".strip()
    if (given := re.match(r"/ (\w{3,}) (?=/)", tail)) and " " not in head:  # DOE/JANE/D/SENATE
        if is_given_name(given[1]) and not _traits(given[1]):
            head, tail = f"{head}, {given[1]}", tail[given.end() :]
    return head, tail, campaign


def _traits(tail: str) -> dict[str, frozenset[str]]:
    traits = {}
    if not tail:
        return traits
    text = " ".join(re.findall(r"\w+", _STATE_NAMES.sub(lambda s: _STATE_CODES[s[0]], tail)))
    if ANY_OFFICE.search(text):
        pattern, traits["office"] = next(pair for pair in OFFICES if pair[0].search(text))
        text = pattern.sub(" ", text, count=1)
    words = re.sub(r"\bSD \d+|\w{4,} CO\b", "", text).split()  # a senate district; a county
    if parties := [PARTIES[word] for word in words if word in PARTIES]:
        traits["party"] = frozenset(parties[:1])
    states = [word for word in words if word in STATES]
    if states and traits.get("office") != {"president"}:
        traits["state"] = frozenset(states[:1])
    return traits
