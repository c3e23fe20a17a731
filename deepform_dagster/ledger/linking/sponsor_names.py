"""Reads a sponsor's printed name both ways: as a group's words, and as a candidate's name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache

from deepform_dagster.ledger.linking.clustering import Traits
from deepform_dagster.ledger.linking.dictionary import (
    is_common_word,
    is_only_a_word,
    is_proper_name,
)
from deepform_dagster.ledger.linking.people import (
    LONGEST_NAME,
    Person,
    is_given_name,
    parse_person,
)
from deepform_dagster.ledger.linking.sponsor_text import RACE_CODE, spaced, without_codes
from deepform_dagster.ledger.linking.sponsor_traits import (
    STATE_NAME,
    YEAR,
    campaign_traits,
    group_traits,
)
from deepform_dagster.ledger.linking.vocabulary import (
    ANY_OFFICE,
    ANY_STATE,
    CODES_THAT_ARE_WORDS,
    FILLER,
    GROUP_WORDS,
    PARTIES,
    PARTY_COMMITTEES,
)
from deepform_dagster.schema.states import STATE_CODES, STATES

NATIONWIDE = "US"
NARROWEST_BOX = 24  # letters; a shorter name was not cut off

_ISSUE = re.compile(r"\bISS(?:UES?)? ?[/:-]", re.I)
_TAGGED_AS_PAC = re.compile(r"POL\w* ?/.* PAC$", re.I)  # as some stations end every group's name
_TAG_START = re.compile(r"(?<=\w) ?(?:/| - |\() ?")
_RACE_WORD = re.compile("|".join([*STATES, *PARTIES, "US", r"\d\d?"]))
_LAST_STATE = re.compile(rf" (?:- )?(?:{ANY_STATE})$")
_SUPPORTERS = re.compile(
    rf"""^(?:(?P<sure>
            (?:(?:COMMITTEE|CAMPAIGN|CITIZENS|FRIENDS|PEOPLE)\ )?(?:TO\ )?(?:RE[ -]*)?ELECT
            |FRIENDS\ (?:OF|FOR)|RETAIN|KEEP(?=\ JUDGE|\ JUSTICE))
        |(?:CITIZENS|PEOPLE|COMMITTEE|CAMPAIGN|HOOSIERS|MAINERS|(?!AMERIC|REPUB|VETER)\w+ANS)\ FOR
        |(?:{"|".join(map(re.escape, STATE_CODES))})\ FOR
        |TEAM|VOTE(?:\ FOR)?)\ """,
    re.VERBOSE,
)
_TITLE = re.compile(
    r"^(?:JUDGE|JUSTICE|SHERIFF|MAYOR|SEN(?:ATOR)?|GOV(?:ERNOR)?|REP|PRES(?:IDENT)?|DOCTOR"
    r"|CONGRESS(?:WO)?MAN) (?!FOR\b)(?=\w)"
)
_NAME_ENDS = re.compile(
    r"""\ (?:[/(\d]|(?:FOR|FO$|F$|CAMPAIGN|COMMITTEE|ELECTION|INC|LLC|US|STATE|DISTRICT
    |DEMOCRAT|REPUBLICAN|DEM)\b|[-,]\ (?:[A-Z]{1,2}|REP|IND)\b(?=$|\ [-/(])|[DR]$)""",
    re.VERBOSE,
)
# REPUBLICAN GOVERNORS ASSOCIATION and OHIO HOUSE DEMOCRATS name an office, but no candidate.
_PARTY_ARM = re.compile(rf"(?:(?:{ANY_STATE}|DEMOCRATIC|REPUBLICAN|GOP|SENATE|HOUSE|SUPREME)\b ?)+")
# A party's committee and the candidate whom it pays for, as in XYZC - DOE FOR SENATE.
_COORDINATED = re.compile(r"[^\W\dAEIOUY]{3,5} [-/] \w{2}")
_JOINT_COMMITTEE = re.compile(r"\d{1,3} COMMITTEE")
_MEASURE = re.compile(
    r"\b(?:(?:YES|NO) (?:ON|FOR|TO|\d{1,3})|VOTE (?:YES|NO)|BALLOT (?:COMMITTEE|MEASURE|QUESTION)"
    r"|(?:PROP|PROPOSITION|PROPOSAL|MEASURE|AMENDMENT|QUESTION|INITIATIVE|REFERENDUM|ISSUE|SQ)"
    r" (?:\d{1,3}|[A-Z])|LEVY|REFERENDUM|SCHOOL BOND)\b"
)
_DISTRICT = re.compile(
    r"\b(?:CD|HD|SD|DIST\w*|[A-Z]{2} -) (?:- )?(\d{1,3})\b|\b(\d+) ?(?:TH|ND|RD)"
)
_PLACE_FIRST = re.compile(r"(?:CITY|COUNTY|TOWN) ")
_PLACES = frozenset([*STATE_CODES, "AMERICA", "CAROLINA", "DAKOTA"]) - {"WASHINGTON"}
_SPACE = re.compile(" ")
_LINKING_WORDS = frozenset(["OF", "FOR", "TO", "IN", "THE", "ON"])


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
    is_measure: bool = False
    verbatim: str = field(default="", compare=False)
    """Its letters and digits with nothing left out, not even THE or PAC, where they are its own."""
    homes: frozenset[str] = frozenset()
    """The states of the stations that printed it."""
    elections: frozenset[int] = frozenset()
    """The years in which it was, or can have been, on the air. Empty if they are not known."""

    @property
    def is_of_one_election(self) -> bool:
        """In another election, the same words may mean another sponsor."""
        return self.is_measure or self.is_partial

    @property
    def is_partial(self) -> bool:
        """A surname, a given name or an initial and surname, which many candidates may share."""
        return self.campaign >= Campaign.HINTED and len(self.person.first) < 2

    @property
    def acronym(self) -> str:
        return _initials(self.words) + "P" * self.says_pac

    @property
    def acronyms(self) -> tuple[str, ...]:
        """With and without its P for PAC, and without a first word that is the acronym itself."""
        if self.campaign == Campaign.SURE or len(self.words) < 2 or len(whole := self.acronym) < 3:
            return ()
        return tuple(dict.fromkeys([whole, whole[: -1 if self.says_pac else None], whole[1:]]))

    @property
    def contractions(self) -> tuple[str, ...]:
        """Its letters with the first or last words as initials: LCVVICTORYFUND, NRAPVF."""
        words = self.words
        if self.campaign == Campaign.SURE or not 3 < len(words) < 9:
            return ()
        found = {words[0] + _initials(words[1:])} if len(words[0]) < 6 else set()
        every = without_links = ""
        for end, word in enumerate(words[:-1], start=1):
            every += word[0]
            if word not in _LINKING_WORDS:
                without_links += word[0]
                rest = "".join(words[end:])
                found.update(each + rest for each in (every, without_links) if len(each) > 2)
        return tuple(sorted(found))


@lru_cache(maxsize=65536)
def parse_sponsor(printed: str) -> SponsorName:
    text = _with_race_in_words(without_race_tag(without_codes(printed)))
    words = _words(text)
    head, tail, campaign = _split_candidate(text)
    if tail in ("D", "R") and len(printed) >= NARROWEST_BOX:  # it may be a name's first letter
        tail = ""
    person, traits = parse_person(head), dict(campaign_traits(tail))
    # JANE FOR AMERICA
    if re.match(r"FOR AMERICA\b(?! [A-Z]{4}| PAC)", tail) and is_given_name(head):
        traits.setdefault("office", frozenset(["president"]))
    if "office" in traits and not _ISSUE.search(printed[:LONGEST_NAME]):
        campaign = Campaign.SURE
    elif "party" in traits or tail.startswith("FOR ") or YEAR.match(tail):
        campaign = max(campaign, Campaign.HINTED)
    district = _DISTRICT.search(tail)
    is_measure = "office" not in traits and bool(_MEASURE.search(text))
    if is_measure or _is_group(head, tail, person, traits):
        campaign, person, traits, district = Campaign.GROUP, Person(), {}, None
    if campaign < Campaign.SURE:
        traits |= group_traits(words, text)
    elif district and not traits.get("office", set()) & {"house", "senate"}:
        traits["district"] = frozenset([(district[1] or district[2]).lstrip("0")])
    return SponsorName(
        tuple(word for word in words if word != "PAC") or tuple(words),
        person,
        campaign,
        "PAC" in words,
        traits,
        int(district[1] or district[2]) if district else None,
        "".join(YEAR.findall(text)[:1]),
        len(printed.strip()),
        is_measure,
        "" if _TAGGED_AS_PAC.match(printed) else re.sub(r"\W| - [A-Z]$", "", text),
    )


def sounds_like_a_person(person: Person) -> bool:
    """True for JANE BROWN or JANELLE OKAFOR, and false for IOWA FORWARD."""
    if not _PLACES.isdisjoint((person.first, person.last)):
        return False
    others = person.last, *(word for word in person.middle.split() if word[1:])
    is_named = is_proper_name(person.first) and not any(map(is_only_a_word, others))
    return is_named or is_given_name(person.first)


@lru_cache(maxsize=65536)
def without_race_tag(printed: str) -> str:
    """A group's name without the race that a station has added: `/R/Senate`, or `NM-02`."""
    if tag := _TAG_START.search(printed):
        head, rest = printed[: tag.start()], spaced(printed[tag.end() :])
        if (
            ANY_OFFICE.search(rest)
            and all(map(_RACE_WORD.fullmatch, _besides_office(rest)))
            and _is_no_person(head)
        ):
            return head
    if code := RACE_CODE.search(printed):
        name = parse_sponsor(printed[: code.start()])
        if not ("office" in name.traits or name.is_measure or _may_be_a_name(name.person)):
            return printed[: code.start()]
    return printed


def _besides_office(text: str) -> list[str]:
    return re.findall(r"\w+", STATE_NAME.sub("", ANY_OFFICE.sub("", text)))


def _is_no_person(printed: str) -> bool:
    name = parse_sponsor(printed)
    first, *others = name.words or ("",)
    is_slogan = bool(others) and is_only_a_word(first) and not is_given_name(first)
    is_slogan &= all(word == "USA" or is_common_word(word) for word in others)
    is_group = name.campaign == Campaign.GROUP or (is_slogan and name.campaign < Campaign.HINTED)
    return is_group or spaced(printed) in PARTY_COMMITTEES


def _may_be_a_name(person: Person) -> bool:
    # Initials, such as a group's, have fewer than two vowels or fewer than five letters.
    is_unlisted = re.search("[AEIOUY].*[AEIOUY]", person.last) and person.last[4:]
    is_surname = is_proper_name(person.last) or (is_unlisted and not is_only_a_word(person.last))
    return sounds_like_a_person(person) or bool(is_surname and not is_only_a_word(person.first))


def _with_race_in_words(printed: str) -> str:
    """After a candidate's name, a district's code stands for the office."""
    code = RACE_CODE.search(printed)
    if (
        code
        and (name := parse_sponsor(printed[: code.start()])).person.last
        and "office" not in name.traits
    ):
        return f"{spaced(printed[: code.start()])} FOR CONGRESS {code[1]} - {code[2]}"
    return spaced(printed)


def _is_group(head: str, tail: str, person: Person, traits: Traits) -> bool:
    words = head.split()
    if not _LINKING_WORDS.isdisjoint(words) or len(person.middle.split()) > 2:
        return True
    if _COORDINATED.match(f"{head} {tail}") or _JOINT_COMMITTEE.match(tail):
        return True
    is_body = _PARTY_ARM.fullmatch(head) or "ASSOCIATION" in tail
    if is_body and not tail.startswith(("FOR", "/")):
        return True
    is_slogan = tail.endswith(" PAC") or all(map(is_only_a_word, words))  # SAVE OUR SENATE
    if is_slogan and ANY_OFFICE.match(tail):
        return True
    if "office" not in traits:
        if re.match(r"(?:DEMOCRAT|REPUBLICAN) (?!FOR)\w{4}", tail):  # VALLEY REPUBLICAN WOMEN
            return True
        words += tail.replace("CAMPAIGN FUND", "").split()
        # NURSES FOR LOWER PRICES, as against ROBERTS FOR OHIO
        is_plural = not person.first and head.endswith("S") and not is_given_name(head)
        if is_plural and re.match(rf"FOR (?!(?:{ANY_STATE}|AMERICA)\b)", tail):
            return True
    return not GROUP_WORDS.isdisjoint(words)


def _words(text: str) -> list[str]:
    """With states spelled out, and without a party's letter or the name's own acronym."""
    printed = re.findall(r"\w+", re.sub(r" [-/(] (?:[A-Z]|DEM|REP)$", "", text))
    spelled = (w if w in CODES_THAT_ARE_WORDS else STATES.get(w, w) for w in printed)
    words = [word for word in " ".join(spelled).split() if word not in FILLER] or printed
    for letters, rest in ((words[:1], words[1:]), (words[-1:], words[:-1])):
        initials, every = _initials(rest), "".join(word[0] for word in rest)
        if len(rest) > 2 and letters[0] in (initials, initials.removesuffix("P"), every):
            return rest
    return words


def _initials(words: Iterable[str]) -> str:
    return "".join([word[0] for word in words if word not in _LINKING_WORDS])


def _split_candidate(text: str) -> tuple[str, str, Campaign]:
    """What would be the candidate's name, what follows it, and what the start gives away."""
    campaign = Campaign.NO_SIGN
    if supporters := _SUPPORTERS.match(text):
        text = text[supporters.end() :]
        campaign = Campaign.SURE if supporters["sure"] else Campaign.HINTED
    text = _TITLE.sub("", text)
    after_first_word = len(text.partition(" ")[0])
    mark = _NAME_ENDS.search(text, after_first_word)
    end = mark.start() if mark else len(text)
    starts = (space.end() for space in _SPACE.finditer(text, after_first_word, end))
    end = next((start for start in starts if ANY_OFFICE.match(text, start)), end)
    head, tail = text[:end].strip(" -,"), text[end:].strip()
    # Without "for", the state comes straight after the name: JANE DOE OH SENATE.
    state = _LAST_STATE.search(head)
    if state and not tail.startswith(("FOR", "/")) and (len(state[0]) == 3 or head.count(" ") > 1):
        head, tail = head[: state.start()], f"{state[0]} {tail}".strip()
    # JANE DOE DAYTON CITY COUNCIL
    names = head.split()
    if (
        len(names) == 3
        and _PLACE_FIRST.match(tail)
        and names[1][2:]
        and not is_given_name(names[1])
    ):
        head, tail = " ".join(names[:2]), f"{names[2]} {tail}"
    given = None if " " in head else re.match(r"/ (\w{3,}) (?=/)", tail)  # DOE/JANE/D/SENATE
    if given and is_given_name(given[1]) and not campaign_traits(given[1]):
        head, tail = f"{head}, {given[1]}", tail[given.end() :]
    return head, tail, campaign
