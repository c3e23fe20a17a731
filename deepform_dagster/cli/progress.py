"""The progress bar that every command shows."""

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def progress_bars(auto_refresh: bool = True) -> Progress:
    """Drawn on standard error, and only on a terminal."""
    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        disable=not console.is_terminal,
        auto_refresh=auto_refresh,
        refresh_per_second=2,
    )
