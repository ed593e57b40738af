"""Results as HTML. Whatever comes from a user or a model goes through `escape`."""

import base64
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from rnnsuite.apps.common.outputs.answers import Answer
from rnnsuite.apps.common.outputs.plotting import PlottingPredictor
from rnnsuite.apps.common.predictor import Predictor, Result, is_unfamiliar
from rnnsuite.errors import DataError, UsageError
from rnnsuite.files import pages_of
from rnnsuite.terminal import count, hidden_warnings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BARS, _ROWS, _COLUMNS, _PAGES = 8, 24, 13, 6
_CHARACTERS, _CHARACTERS_A_CELL = 100_000, 600
# A plot of up to this many inches shrinks to fit. The labels of a wider one could then not be read, so it scrolls.
_DPI, _INCHES_THAT_FIT = 90, 9


@runtime_checkable
class HasSvg(Protocol):
    def _repr_svg_(self) -> str: ...


@runtime_checkable
class HasHtml(Protocol):
    def _repr_html_(self) -> str | None: ...


@runtime_checkable
class HasScores(Protocol):
    @property
    def scores(self) -> dict[str, float]: ...


def view(model: Predictor, result: Result | DataError, reworded: Callable[[object], str]) -> str:
    """By what the result can do: show itself, give scores, come in rows, or be plotted. Any can be a text."""
    if isinstance(result, DataError):
        return error_html(result)
    if isinstance(result, HasSvg):
        return _picture(result._repr_svg_().encode(), "svg+xml", str(result))
    try:
        plot = _plot(model, result)
    except UsageError as error:
        plot = note_html(reworded(error))
    if len(parts := list(result.split())) > 1:
        return plot + _parts_html(model, parts)
    if isinstance(result, HasScores) and result.scores:
        return (_own_html(result, _CHARACTERS) or "") + _bars(result) + plot
    cut = note_html("This is only the beginning. A download has all.") * (len(str(result)) > _CHARACTERS)
    return cut + _scrolling(_line_html(result, _CHARACTERS)) + plot


def rows_html(answers: Sequence[Answer]) -> str:
    """Each result's line, after its input where the line does not repeat that."""
    rows = []
    for number, (item, result) in enumerate(answers, 1):
        shown = error_html(result) if isinstance(result, DataError) else _line_html(result, _CHARACTERS_A_CELL)
        given = item.value if isinstance(item.value, str) else ""
        said = "" if isinstance(result, DataError) else "".join(text for text, _ in result.parts())
        is_hidden = isinstance(result, Result) and result.hides_its_input()
        if "".join(given.split()) not in "".join(said.split()) and not is_hidden:
            shown = note_html(_shortened(given, _CHARACTERS_A_CELL)) + shown
        rows.append([str(number), shown + notice_html("unfamiliar") * is_unfamiliar(result)])
    return _table([], rows)


def pages_html(model: Predictor, answers: Sequence[Answer]) -> str:
    """The results as the model draws them."""
    results = [result for _, result in answers if isinstance(result, Result)]
    with TemporaryDirectory() as folder:
        model.draw(results, first := Path(folder, "page.svg"))
        pages = [page.read_bytes() for page in pages_of(first)]
    shown = (_picture(page, "svg+xml", f"page {number} of the result") for number, page in enumerate(pages[:_PAGES], 1))
    more = note_html(f"These are the first {_PAGES} of {len(pages):,} pages. A download has all.")
    return more * (len(pages) > _PAGES) + "<hr>".join(shown)


def progress_html(done: int, total: int) -> str:
    # A screen reader would read out each new number.
    said = f'<p class="note" aria-hidden="true">{done:,} of {total:,} done</p>'
    return f'<progress aria-label="Working" value="{done}" max="{total}"></progress>{said}'


def heading_html(name: str) -> str:
    return f"<h3>{escape(name)}</h3>" * bool(name)


def text_html(text: str) -> str:
    return f"<pre>{escape(text) or '(nothing)'}</pre>"


def note_html(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def notice_html(text: str) -> str:
    return f'<p class="notice">⚠ {escape(text)}</p>'


def error_html(error: object) -> str:
    return f'<p class="fault" role="alert">{escape(str(error))}</p>'


def figure_html(figure: "Figure", description: str) -> str:
    with hidden_warnings():  # matplotlib warns of every character that its font lacks.
        figure.savefig(file := io.BytesIO(), format="png", dpi=_DPI)
    picture = _picture(file.getvalue(), "png", description)
    if figure.get_figwidth() <= _INCHES_THAT_FIT:
        return picture
    return f'<label class="fit note"><input type="checkbox"> Shrink to fit</label>{_scrolling(picture)}'


def _own_html(result: Result, most: int) -> str | None:
    """As in a notebook, None says that this result has no HTML of its own."""
    return result._repr_html_() if isinstance(result, HasHtml) and len(str(result)) <= most else None


def _line_html(result: Result, most: int) -> str:
    return _own_html(result, most) or text_html(_shortened(str(result), most))


def _shortened(text: str, most: int) -> str:
    return text[:most] + "…" * (len(text) > most)


def _scrolling(html: str) -> str:
    return f'<div class="scrolls" tabindex="0">{html}</div>'


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(each)}</th>" for each in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return _scrolling(f"<table>{f'<tr>{head}</tr>' * bool(head)}{body}</table>")


def _parts_html(model: Predictor, parts: Sequence[Result]) -> str:
    cells = [part.cells() for part in parts[:_ROWS]]
    columns = [
        name for name in dict.fromkeys(parts[0].row() or (*model.optional_columns, *model.columns)) if name in cells[0]
    ]
    rows = ([_cell(row, name) for name in columns[:_COLUMNS]] for row in cells)
    size = f"{count(len(parts), 'row')} and {count(len(columns), 'column')}"
    is_cut = len(parts) > _ROWS or len(columns) > _COLUMNS
    return note_html(f"This is a part of {size}. A download has all.") * is_cut + _table(columns[:_COLUMNS], rows)


def _cell(row: Mapping[str, object], name: str) -> str:
    if isinstance(value := row.get(name, ""), float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return escape(str(value))


def _picture(content: bytes, kind: str, description: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return f'<img alt="{escape(description[:200])}" src="{source}">'


def _bars(result: HasScores) -> str:
    """The chosen labels come first, and are marked: each of a multi-label model has a threshold of its own."""
    labels = getattr(result, "labels", None)
    chosen = [getattr(result, "label", None)] if labels is None else labels
    ranked = sorted(result.scores.items(), key=lambda each: (each[0] not in chosen, -each[1]))
    bars = (
        f'<div class="bar{" chosen" * (label in chosen)}"><span>{"✓ " * (label in chosen)}{escape(label)}</span>'
        f'<i style="width: {score:.1%}"></i><span>{score:.0%}</span></div>'
        for label, score in ranked
    )
    first, rest = "".join(islice(bars, max(_BARS, len(chosen)))), "".join(bars)
    none = note_html("No label is likely enough to be chosen.") * (not any(chosen))
    return none + first + f"<details><summary>The other labels</summary>{rest}</details>" * bool(rest)


def _plot(model: Predictor, result: Result) -> str:
    from matplotlib.figure import Figure

    if not isinstance(model, PlottingPredictor) or not model.can_plot:
        return ""
    model.plot(result, figure := Figure(layout="constrained"))
    return figure_html(figure, "a plot of the result") if figure.axes else ""
