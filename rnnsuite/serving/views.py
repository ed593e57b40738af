"""Results as HTML. Whatever comes from a user or a model goes through `escape`."""

import base64
import io
from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from rnnsuite.apps.common.outputs.plotting import PlottingPredictor
from rnnsuite.apps.common.predictor import Predictor, Result, is_unfamiliar
from rnnsuite.errors import UsageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CSS = """
.result { font-size: 1.1rem; overflow-wrap: anywhere } .result img { max-width: 100%; background: white }
.result mark, .result mark * { color: #111 !important; border-radius: 0.3em }
.result pre { white-space: pre-wrap; font: inherit } .result .fault { color: #c0261d }
.bar { display: grid; grid-template-columns: 9rem 1fr 3.5rem; gap: 0.6rem; align-items: center; margin: 0.3rem 0 }
.bar i { display: block; height: 1rem; border-radius: 0.2rem; background: var(--color-accent) }
"""
_MOST_BARS, _MOST_LINES = 12, 200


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


def view(model: Predictor, result: Result) -> str:
    notice = error_html(model.familiar.notice) if model.familiar and is_unfamiliar(result) else ""
    return _shown(model, result) + notice


def _shown(model: Predictor, result: Result) -> str:
    """By what the result can do: show itself, give scores, or be plotted. Any can be a text."""
    if isinstance(result, HasSvg):
        return _picture(result._repr_svg_().encode(), "svg+xml", str(result))
    # As in a notebook, None says that this result has no HTML of its own.
    html = (result._repr_html_() if isinstance(result, HasHtml) else None) or ""
    if html and not isinstance(result, HasScores):
        return html
    plot = _plot(model, result)
    if isinstance(result, HasScores) and result.scores:
        return html + _bars(sorted(result.scores.items(), key=lambda each: -each[1])[:_MOST_BARS]) + plot
    lines = str(result).split("\n")
    rest = f"\n… and {len(lines) - _MOST_LINES:,} more lines" * (len(lines) > _MOST_LINES)
    text = text_html("\n".join(lines[:_MOST_LINES]) + rest)
    return text + plot if len(lines) < 10 else plot + text


def text_html(text: str) -> str:
    return f"<pre>{escape(text) or '(nothing)'}</pre>"


def error_html(error: object) -> str:
    return f'<p class="fault" role="alert">{escape(str(error))}</p>'


def figure_html(figure: "Figure", description: str) -> str:
    figure.savefig(file := io.BytesIO(), format="png", dpi=90)
    return _picture(file.getvalue(), "png", description)


def _picture(content: bytes, kind: str, description: str) -> str:
    return (
        f'<img alt="{escape(description[:200])}" src="data:image/{kind};base64,{base64.b64encode(content).decode()}">'
    )


def _bars(scores: Sequence[tuple[str, float]]) -> str:
    return "".join(
        f'<div class="bar"><span>{escape(label)}</span><i style="width: {score:.1%}"></i><span>{score:.0%}</span></div>'
        for label, score in scores
    )


def _plot(model: Predictor, result: Result) -> str:
    from matplotlib.figure import Figure

    if not isinstance(model, PlottingPredictor) or not model.can_plot:
        return ""
    try:
        model.plot(result, figure := Figure(layout="constrained"))
    except UsageError as error:
        return error_html(error)
    return figure_html(figure, "a plot of the result") if figure.axes else ""
