"""What a tab says of its model, and the examples that suit it."""

from collections.abc import Callable, Iterator
from html import escape
from importlib.util import find_spec
from pathlib import Path

from rnnsuite.apps.common.controls import OWN_EXAMPLE, Example
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.terminal import count, figure

_LABELS_LISTED = 24


def about_html(model: Predictor, reworded: Callable[[object], str]) -> str:
    header = model.saved_as[1] if model.saved_as else None
    card, summary = header.card if header else {}, model.app.summary
    said = [card.get("does") or f"{summary[0].upper()}{summary[1:]}."]
    more = {"Data": card.get("data"), "Terms": card.get("terms")}
    if header and header.origin:
        learned = f"It learned from {count(header.origin[-1]['examples'], 'example')}"
        said.append(card.get("limits") or f"{learned}, and is less sure of anything that is unlike them.")
        scores = card.get("test score") or header.scores
        more[f"Scores on {'test' if card else 'dev'} data"] = ", ".join(f"{n} {figure(v)}" for n, v in scores.items())
    paragraphs = [reworded(each).replace("`", "") for each in said]
    if len(model.labels) > _LABELS_LISTED:
        more[f"Its {len(model.labels):,} labels"] = ", ".join(model.labels)
    elif model.labels:
        paragraphs.append(f"Labels: {', '.join(model.labels)}.")
    entries = "".join(f"<dt>{escape(title)}</dt><dd>{escape(text)}</dd>" for title, text in more.items() if text)
    details = f"<details><summary>More about this model</summary><dl>{entries}</dl></details>" * bool(entries)
    return f'<div class="about">{"".join(f"<p>{escape(each)}</p>" for each in paragraphs)}{details}</div>'


def examples_for(model: Predictor) -> Iterator[tuple[Example, Path | None]]:
    """Each with its file. A model of the user's own data has none, since that data is not for visitors to see."""
    if not model.saved_as or not (header := model.saved_as[1]).origin:
        return
    is_own = header.origin[-1].get("data") == [model.app.example.name]
    for example in model.app.examples.get(OWN_EXAMPLE if is_own else Path(header.card.get("recipe", "")).stem, ()):
        package, _, name = (example.file or "").rpartition(":")
        found = find_spec(package) if package else None
        path = (Path(str(found.origin)).parent if found else model.app.example) / name
        if not example.file or path.is_file():
            yield example, path if example.file else None
