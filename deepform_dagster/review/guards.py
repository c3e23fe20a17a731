"""Keeps other sites that are open in the same browser from reading or writing through the page."""

from flask import Flask, Response, abort, request

MAX_UPLOAD_MB = 100

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask) -> None:
    # Any other name could belong to a site that has pointed it at this machine.
    app.config["TRUSTED_HOSTS"] = ["localhost", "127.0.0.1"]
    app.config["MAX_CONTENT_LENGTH"] = MAX_UPLOAD_MB * 10**6
    app.config["SESSION_COOKIE_SAMESITE"] = "Strict"
    app.before_request(_refuse_other_sites)
    app.after_request(_with_headers)


def _refuse_other_sites() -> None:
    """Refuses what the browser says comes from another site, unless it only follows a link."""
    own = f"{request.scheme}://{request.host}"
    is_foreign = (
        request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
        or request.headers.get("Origin", own) != own
    )
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "document"
    if is_foreign and not is_link:
        abort(403, "Requests from other sites are refused.")


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
