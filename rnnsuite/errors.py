"""Mistakes that a user can mend. Each message names the place, the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class Error(Exception):
    """A mistake in the call or the data. The command line prints it and exits with status 2."""


class UsageError(Error, ValueError):
    """An option or argument that cannot be used."""


class DataError(Error):
    """A file, row or input that cannot be read."""


class CheckpointError(Error):
    """A model that cannot be found or opened."""


def choices_hint(given: str, choices: Iterable[str]) -> str:
    """The sentence that ends a message about a wrong name."""
    choices = list(choices)
    close = get_close_matches(given, choices, n=1)
    return (f"Did you mean {close[0]}? " if close else "") + f"Choose from: {', '.join(choices)}."


def require_extra(extra: str, needed_by: str, *modules: str) -> None:
    """Raise UsageError, with the command that installs them, where any of the modules is missing."""
    if missing := [module for module in modules if not find_spec(module)]:
        package = f"'rnnsuite[{extra}]'" if extra else "rnnsuite"
        raise UsageError(f"{needed_by} needs {' and '.join(missing)}. Install it with: pip install {package}")
