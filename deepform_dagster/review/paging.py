"""Cuts long lists into pages."""

from urllib.parse import urlencode

from flask import request

PAGE_ROWS = 50
_LAST_PAGE = 10**6


def offset() -> int:
    page = request.args.get("page", 1, type=int)
    return (min(max(page, 1), _LAST_PAGE) - 1) * PAGE_ROWS


def page_url(step: int) -> str:
    """The address of this list, `step` pages on."""
    return "?" + urlencode(request.args.to_dict() | {"page": offset() // PAGE_ROWS + 1 + step})
