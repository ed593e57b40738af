"""`evaluate --report`: one self-contained page. Whatever comes from the data goes through `escape`."""

import base64
import heapq
import io
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import accumulate
from pathlib import Path
from typing import Any

from rnnsuite.apps.common.outputs.highlighting import mark
from rnnsuite.apps.common.scorer import Case, Scorer
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import UsageError
from rnnsuite.files import write_output
from rnnsuite.terminal import figure, printable

Evidence = Callable[[int], Sequence[tuple[str, str | None]]]
_WORST = 50
_LARGEST_MATRIX = 20
_LONGEST_TEXT = 2000
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; color: #1c2330 }
table { border-collapse: collapse; margin: 0.5rem 0 } h2 { margin-top: 2rem }
th, td { padding: 0.3rem 0.7rem; border-bottom: 1px solid #dde1e8; text-align: left; vertical-align: top }
td { overflow-wrap: break-word; white-space: pre-wrap; max-width: 32rem } .figures td { text-align: right }
.headline { font-size: 1.8rem; margin: 0 } .note { background: #fff4d6; padding: 0.5rem 0.8rem }
.place { color: #667085; font-size: 0.8rem } img { display: block; max-width: 16rem }
del { background: #ffdcdc } ins { background: #d6f5dd; text-decoration: none }
"""


def write_report(
    path: Path,
    evaluation: dict[str, Any],
    scorer: Scorer,
    records: Sequence[Any],
    predictions: Sequence[Any],
    evidence: Evidence = lambda _: (),
) -> None:
    """`evidence` gives what to highlight in an input, by its number."""
    metric, (low, high) = evaluation["metric"], evaluation["interval"]
    title = f"{evaluation['app']} on {evaluation['examples']:,} examples ({evaluation['split']})"
    labels = evaluation["labels"]
    folds = {str(number): each for number, each in enumerate(evaluation.get("folds", ()), 1)}
    coverage = {f"{each.pop('min_score'):g}": each for each in map(dict, evaluation.get("coverage", ()))}
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>",
        f'<p class="headline">{metric} {figure(evaluation["metrics"][metric])}</p>',
        f"<p>95% interval: {figure(low)} to {figure(high)}.",
        *(f"Baseline: {figure(each['score'])} ({_text(each['method'])})." for each in evaluation["baselines"]),
        _against(evaluation["against"]) if evaluation.get("against") else "",
        "</p>",
        *(f'<p class="note">{_text(note)}</p>' for note in [*evaluation["notes"], *evaluation.get("advice", ())]),
        _figures({"all": evaluation["metrics"]}),
        "<h2>By fold</h2>" + _figures(folds) if folds else "",
        "<h2>Answers by min_score</h2>" + _figures(coverage) if coverage else "",
        f"<h2>By {scorer.label_name}</h2>" + _figures(labels) if labels else "",
        _confusions(scorer.confusions(records, predictions)),
        _worst(
            [(record.place, scorer.case(record, guess)) for record, guess in zip(records, predictions, strict=True)],
            evidence,
        ),
    ]
    try:
        with write_output(path) as partial:
            partial.write_text("\n".join(page) + "</html>\n", encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another --report.") from error


def _text(text: object) -> str:
    text = str(text)
    return escape(printable(text[:_LONGEST_TEXT] + " …" * (len(text) > _LONGEST_TEXT)))


def _against(other: dict[str, Any]) -> str:
    low, high = other["interval"]
    return (
        f"The other model scores {figure(other['score'])}. "
        f"The difference is {other['difference']:+.2f}, with a 95% interval of {low:+.2f} to {high:+.2f}."
    )


def _table(heads: Iterable[str], rows: Iterable[str], kind: str = "") -> str:
    head = "".join(f"<th>{_text(name)}</th>" for name in heads)
    return f'<table class="{kind}"><tr>{head}</tr>' + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def _figures(rows: dict[str, dict[str, float]]) -> str:
    def cells(figures: dict[str, float]) -> str:
        return "".join(f"<td>{n:,}</td>" if isinstance(n, int) else f"<td>{figure(n)}</td>" for n in figures.values())

    lines = (f"<th>{_text(name)}</th>{cells(figures)}" for name, figures in rows.items())
    return _table(["", *next(iter(rows.values()))], lines, "figures")


def _confusions(pairs: Counter[tuple[str, str]]) -> str:
    if not pairs:
        return ""
    names = sorted({name for pair in pairs for name in pair}, key=lambda name: (not name, name))
    shown = {name: name or "(none)" for name in names}
    if len(names) > _LARGEST_MATRIX or all(expected != predicted for expected, predicted in pairs):
        mistakes = [(pair, number) for pair, number in pairs.most_common() if pair[0] != pair[1]][:_LARGEST_MATRIX]
        rows = [f"<td>{_text(shown[a])}</td><td>{_text(shown[b])}</td><td>{n:,}</td>" for (a, b), n in mistakes]
        return "<h2>Commonest confusions</h2>" + _table(["expected", "predicted", "times"], rows)
    rows = []
    for expected in names:
        total = max(1, sum(pairs[expected, name] for name in names))
        cells = (_shaded(pairs[expected, name], total, right=name == expected) for name in names)
        rows.append(f"<th>{_text(shown[expected])}</th>{''.join(cells)}")
    return "<h2>Confusions</h2>" + _table(["expected ↓ predicted →", *shown.values()], rows, "figures")


def _shaded(number: int, total: int, right: bool) -> str:
    return f'<td style="background: hsl({140 if right else 5} 65% 55% / {number / total:.2f})">{number:,}</td>'


def _worst(cases: Sequence[tuple[Any, Case]], evidence: Evidence) -> str:
    wrong = [(row, place, case) for row, (place, case) in enumerate(cases) if case.severity > 0]
    if not wrong:
        return "<h2>Worst errors</h2><p>There are none.</p>"
    rows = [
        f"<td>{_picture(case.picture) if case.picture else ''}{_marked(evidence(row)) or _text(case.input)}"
        f'<div class="place">{_text(place._replace(file=Path(place.file).name))}</div></td>'
        f"<td>{_aligned(case, 0) or _text(case.expected)}</td><td>{_aligned(case, 1) or _text(case.predicted)}</td>"
        for row, place, case in heapq.nlargest(_WORST, wrong, key=lambda each: each[2].severity)
    ]
    heading = f"<h2>Worst errors ({len(rows)} of {len(wrong):,})</h2>"
    return heading + _table(["input", "expected", "predicted"], rows)


def _marked(parts: Sequence[tuple[str, str | None]]) -> str:
    ends = accumulate(len(text) for text, _ in parts)
    shown = [(text, label) for (text, label), end in zip(parts, ends, strict=True) if end - len(text) < _LONGEST_TEXT]
    return "".join(_text(text) if label is None else mark(printable(text), label) for text, label in shown) + " …" * (
        len(shown) < len(parts)
    )


def _aligned(case: Case, side: int) -> str:
    tag = ("del", "ins")[side]
    return " ".join(
        _text(pair[side]) if pair[0] == pair[1] else f"<{tag}>{_text(pair[side]) or '∅'}</{tag}>"
        for pair in case.alignment[:_LONGEST_TEXT]
    )


def _picture(media: Media) -> str:
    from rnnsuite.datamodules.codecs.images import open_image

    image, packed = open_image(media), io.BytesIO()
    image.thumbnail((256, 256))
    image.save(packed, "JPEG", quality=80)
    return f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(packed.getvalue()).decode()}">'
