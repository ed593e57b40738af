"""One folder an app: what joins a network to its data."""

from importlib import import_module

from rnnsuite.apps.common.app import App
from rnnsuite.errors import UsageError, choices_hint

NAMES = (
    "sentiment",
    "ner",
    "speech",
    "translate",
    "caption",
    "handwriting",
    "lm",
    "segment",
    "pos",
    "dialogue",
    "vqa",
    "forecast",
    "tree",
    "graph",
)


def get(name: str) -> App:
    if name not in NAMES:
        raise UsageError(f"There is no app {name!r}. {choices_hint(str(name), NAMES)}")
    return import_module(f"{__name__}.{name}").APP
