"""What a path such as `Political Files/2020/Federal/US House/Jane Roe/Invoices` says."""

import re

from deepform_dagster.schema.table import Row

ROOT = "Political Files"
_CATEGORIES_WITH_OFFICES = ("federal", "state", "local")


def _made_only_of(words: str) -> re.Pattern[str]:
    word = "|".join(words.split())
    return re.compile(rf"(?:(?:{word})s?\b|[\W\d])+", re.IGNORECASE)


# Stations invent everything below the category, so a level is told by its words.
_OFFICE = _made_only_of(
    r"u\.?s president presidential senate senator house congress congressional representative rep "
    "state governor gubernatorial lieutenant lt attorney general secretary of the treasurer "
    "auditor comptroller assembly legislature delegate district supreme circuit court judge "
    "judicial justice mayor city county council commission commissioner sheriff school board"
)
_KIND = _made_only_of(
    "order contract invoice receipt revision revised nab pb form agreement candidate non issue "
    "signed disclosure check payment rebate credit affidavit request paperwork document "
    "and political other misc primary general election final"
)


def is_political(path: str) -> bool:
    return path.strip("/ ").partition("/")[0].lower() == ROOT.lower()


def describe(path: str) -> Row:
    """The `LISTING` columns that come from the folder path."""
    levels = [level.strip() for level in path.split("/") if level.strip()][1:]
    year = int(levels.pop(0)) if levels and re.fullmatch(r"\d{4}", levels[0]) else None
    category = levels.pop(0) if levels else ""
    offices = []
    while category.lower() in _CATEGORIES_WITH_OFFICES and levels and _OFFICE.fullmatch(levels[0]):
        offices.append(levels.pop(0))
    return {
        "folder_path": path,
        "folder_year": year,
        "category": category or None,
        "office": " ".join(offices) or None,
        "buyer": next((level for level in levels if not _KIND.fullmatch(level)), None),
    }
