"""Where the FCC is and what to take from it. Read from the environment, so that workers agree."""

import os
import re
from dataclasses import dataclass

from deepform_dagster.errors import DeepformError

# The FCC's codes for each name in DEEPFORM_FCC_SERVICES, in the order in which they are taken.
SERVICES = {
    "TV": ("TV",),
    "CABLE": ("CABLE",),
    "RADIO": ("AM", "FM"),
    "SATELLITE": ("DBS", "SDARS"),
}
DEFAULT_SERVICES = ("TV", "CABLE")


@dataclass(frozen=True)
class Filters:
    """Which files to take. An empty filter takes everything."""

    years: frozenset[int] = frozenset()
    services: tuple[str, ...] = DEFAULT_SERVICES
    stations: frozenset[str] = frozenset()
    words: frozenset[str] = frozenset()

    def takes_year(self, year: int | None) -> bool:
        return not self.years or year in self.years

    def takes_name(self, file_name: str) -> bool:
        return not self.words or any(word in file_name.upper() for word in self.words)


@dataclass(frozen=True)
class FccSettings:
    api_url: str = "https://publicfiles.fcc.gov"
    files_url: str = "https://files.fcc.gov"
    interval_seconds: float = 1.0
    timeout_seconds: float = 60.0
    contact: str = ""
    redis_url: str = ""
    filters: Filters = Filters()

    @classmethod
    def from_environment(cls) -> "FccSettings":
        interval = _checked("INTERVAL", r"\d*\.?\d+", "a number of seconds")
        years = _checked("YEARS", r"(20\d\d[,;\s]*)+", "years such as 2020,2024")
        any_service = rf"(({'|'.join(SERVICES)})([,;\s]+|$))+"
        _checked("SERVICES", any_service, "any of tv, cable, radio and satellite")
        names = _items("SERVICES") or DEFAULT_SERVICES
        api_url, files_url = (
            _checked(name, r"https?://[!-~]+", "an http(s) address").rstrip("/")
            for name in ("URL", "FILES_URL")
        )
        return cls(
            api_url=api_url or cls.api_url,
            files_url=files_url or api_url or cls.files_url,
            interval_seconds=float(interval or cls.interval_seconds),
            contact=_checked("CONTACT", r"[ -~]+", "an e-mail or web address"),
            redis_url=os.environ.get("DEEPFORM_REDIS_URL", ""),
            filters=Filters(
                years=frozenset(map(int, re.findall(r"\d{4}", years))),
                services=tuple(
                    code for name in SERVICES if name in names for code in SERVICES[name]
                ),
                stations=_items("STATIONS"),
                words=_items("WORDS"),
            ),
        )


def _setting(name: str) -> str:
    return os.environ.get(f"DEEPFORM_FCC_{name}", "").strip()


def _items(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^,;\s]+", _setting(name).upper()))


def _checked(name: str, pattern: str, expected: str) -> str:
    value = _setting(name)
    if value and not re.fullmatch(pattern, value, re.IGNORECASE | re.ASCII):
        raise DeepformError(f"DEEPFORM_FCC_{name} must be {expected}, not {value!r}")
    return value
