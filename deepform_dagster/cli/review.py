"""`deepform review`."""

import errno
import logging
import socket
import threading
from contextlib import suppress
from typing import Annotated

import typer

from deepform_dagster.errors import DeepformError

HOST = "127.0.0.1"
THREADS = 8


def review(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
) -> None:
    """Serve the review page on this machine only."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise DeepformError(f"port {port} is in use: choose another with --port") from error
        raise
    import waitress
    from rich.console import Console

    from deepform_dagster.pipeline import settings
    from deepform_dagster.review.app import create_app

    with Console(stderr=True).status(f"Opening the lake in {settings.lake_root()}"):
        app = create_app()

    def load_model() -> None:
        with suppress(DeepformError):  # the page says so when it needs the model
            app.extensions["desk"].model()

    threading.Thread(target=load_model, daemon=True).start()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    url = f"http://{HOST}:{listener.getsockname()[1]}/"
    typer.echo(f"Review {settings.lake_root()} at {url} (Ctrl-C stops it)")
    # Waitress stores a whole request before the app sees it, so it needs a limit of its own.
    limit = 2 * app.config["MAX_CONTENT_LENGTH"]
    waitress.serve(app, sockets=[listener], threads=THREADS, max_request_body_size=limit)
