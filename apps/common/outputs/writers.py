"""The writers of results as lines of JSON or text, and as a picture."""

from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from pathlib import Path

from rnnsuite.apps.common.outputs.answers import Predictions, as_dict, as_line
from rnnsuite.terminal import as_json


def json_lines(predictions: Predictions) -> Iterator[str]:
    return (f"{record}\n" for record in _records(predictions))


def write_json_lines(predictions: Predictions, path: Path) -> None:
    write_parts(json_lines(predictions), path)


def write_json(predictions: Predictions, path: Path) -> None:
    records = (f"{',' * bool(number)}\n{record}" for number, record in enumerate(_records(predictions)))
    write_parts(chain("[", records, ["\n]\n"]), path)


def write_text(predictions: Predictions, path: Path) -> None:
    write_parts((" ".join(as_line(*answer).splitlines()) + "\n" for answer in predictions.answers), path)


def write_drawing(predictions: Predictions, path: Path) -> None:
    predictions.model.draw(predictions.results(), path)


def _records(predictions: Predictions) -> Iterator[str]:
    return map(as_json, predictions.rows() if predictions.columns else starmap(as_dict, predictions.answers))


def write_parts(parts: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(parts)
