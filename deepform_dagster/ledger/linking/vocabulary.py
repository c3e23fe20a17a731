"""The words of American politics that stations put around a sponsor's name."""

import re

from deepform_dagster.schema.states import STATE_CODES, STATES

ANY_STATE = "|".join([*STATES, *STATE_CODES])
CODES_THAT_ARE_WORDS = ("IN", "OR", "ME", "HI", "OK", "CO", "DE", "LA")
STATE_WORDS = frozenset(name.split()[-1] for name in STATE_CODES)

PARTIES = {
    **dict.fromkeys(["D", "DEM", "DEMO", "DEMOCRAT", "DEMOCRATIC", "DFL"], "D"),
    **dict.fromkeys(["R", "REP", "REPUB", "REPUBLICAN", "GOP"], "R"),
}

# The first that matches decides. "Senate" alone may be either senate.
_OFFICES = {
    r"(?:CITY |COUNTY |TOWN )?(?:COUNCIL\w*|ALDER\w+)": "council",
    r"(?:L|LT|LIEUT\w*) ?GOV\w*": "lieutenant_governor",
    r"ATT\w* ?GEN\w*|AG": "attorney_general",
    r"(?:DIST\w* |STATES? |CITY )?(?:ATTORNEY|ATTY)|DA|PROSECUT\w+|SOLICITOR": "prosecutor",
    r"(?:SUPREME |SUP |CIRCUIT |SUPERIOR )?COURT|SUPREME|JUDGE|JU[DG]|MAGISTRATE": "judge",
    r"(?:CHIEF|ASSOCIATE) JUSTICE": "judge",
    r"(?:STATE|ST) ?SEN\w*|SEN\w*(?= (?:SD|DIST\w*) (?:- )?\d\d?\b)": "state_senate",
    r"(?:STATE|ST) (?:HOUSE|REP\w*)|ASSEMBLY\w*|DELEGATES?|LEGISLAT\w+|HD": "state_house",
    r"(?:US|FED|FEDERAL) ?SEN\w*|SEN\w* (?:/ )?US": "senate",
    r"(?:US|FED|FEDERAL) ?(?:HOUSE|REP(?:RES\w*)?)|CON|CONG(?!RESSIONAL (?!DIST))\w*|CD": "house",
    r"SEN|SENA|SENAT|SENATE|SENATOR": "senate state_senate",
    r"HOUSE|HSE|REPRESENTATIVE": "house state_house",
    r"PRE|PRES|PRESI(?:D|DE|DEN|DENT|DENTIAL)?|POTUS": "president",
    r"GOV|GOVE(?:R|RN|RNO|RNOR|NOR)?": "governor",
    r"MAYOR": "mayor",
    r"SHERIFF|SHERRIF+|CONSTABLE": "sheriff",
    r"(?:SEC|SECRETARY) (?:OF )?STATE|SECRETARY|SOS": "secretary_of_state",
    r"TREAS\w*|AUD|AUDITOR|COMPTROLLER|CONTROLLER|ASSESSOR|CLERK|CORONER": "official",
    r"COMMISSION(?:ER)?|SUPERVISOR|SCHOOL BOARD|SUPERINTENDENT|EXECUTIVE|PSC": "official",
}
OFFICES = [(re.compile(rf"\b(?:{text})\b"), frozenset(o.split())) for text, o in _OFFICES.items()]
ANY_OFFICE = re.compile(rf"\b(?=\w)(?:{'|'.join(_OFFICES)})\b")
COUNTY_OFFICES = frozenset(["council", "prosecutor", "judge", "sheriff", "official"])
LOCAL_OFFICES = frozenset(["council", "prosecutor", "sheriff", "mayor"])
FEDERAL_OFFICES = {"H": "house", "S": "senate", "P": "president"}

# The national parties' committees, which also share the cost of their candidates' ads.
PARTY_COMMITTEES = {
    "DCCC": r"DEM\w* CONG\w* CAMP\w*",
    "DSCC": r"DEM\w* SEN\w* CAMP\w*",
    "NRCC": r"NATIONAL REP\w* CONG\w*",
    "NRSC": r"NATIONAL REP\w* SEN\w*",
    "DNC": r"DEM\w* NATIONAL(?= COM)",
    "RNC": r"REP\w* NATIONAL(?= COM)",
}
# The races that a party's committee exists for.
COMMITTEE_OFFICES = {
    "DCCC": "us_house",
    "NRCC": "us_house",
    "DSCC": "us_senate",
    "NRSC": "us_senate",
}

ABBREVIATIONS = {
    **dict.fromkeys(["COMM", "CMTE", "CMTEE", "CMT", "CTE", "COMMITEE"], "COMMITTEE"),
    **dict.fromkeys(["ASSN", "ASSOC"], "ASSOCIATION"),
    **dict.fromkeys(["NATL", "NAT"], "NATIONAL"),
    "AMER": "AMERICAN",
    **dict.fromkeys(["FDN", "FNDN"], "FOUNDATION"),
    **dict.fromkeys(["CTY", "CNTY"], "COUNTY"),
    "GOVT": "GOVERNMENT",
    "DEPT": "DEPARTMENT",
    "INTL": "INTERNATIONAL",
}


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These say nothing of who the sponsor is. IE marks an independent expenditure.
FILLER = _word_set("""
    INC INCORPORATED LLC CORP THE AND IE ORG COM A PROP PROPOSITION
""")

# A group's name may be printed with or without these, but they also tell sister groups apart.
GENERIC_WORDS = _word_set("""
    FUND COMMITTEE POLITICAL FEDERAL USA US OF FOR TO IN SUPER NATIONAL AMERICA
    INDEPENDENT EXPENDITURE ISSUE CAMPAIGN TV
""")

GROUP_WORDS = _word_set("""
    PAC ACTION FUND PROJECT VICTORY ASSOCIATION COALITION ALLIANCE FOUNDATION PARTY UNION LEAGUE
    NETWORK INSTITUTE CHAMBER FEDERATION CLUB CAUCUS MAJORITY NATIONAL AGAINST DEFEAT STOP DRAFT
    RECALL YES PROP PROPOSITION AMENDMENT MEASURE VOTERS DEMOCRATS REPUBLICANS LEADERSHIP
""")
