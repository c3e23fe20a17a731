"""Failures that are shown to people as one line, with no traceback."""


class DeepformError(Exception):
    """A problem that the user can act on. The message names the cause."""


class UnreadableFileError(DeepformError):
    """One file cannot be read. It becomes an error row and its batch goes on."""
