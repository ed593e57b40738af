"""InkML (W3C, 2011): its traces, the views that select from them, and the contexts that give their format."""

import re
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.errors import DataError

Stroke = list[list[float]]
Sample = tuple[str, list[Stroke]]

_TEXT_TYPES = ("truth", "transcription", "normalizedlabel", "label", "text")
_VALUE = re.compile(r"""([!'"]?)\s*([-+]?(?:#[\dA-F]{1,16}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[TF*?])""")
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_INK = ("trace", "traceGroup", "traceView")
_DEEPEST, _MOST_USES = 100, 20


class _Trace(NamedTuple):
    points: Stroke
    is_drawn: bool


_Tree: TypeAlias = "_Trace | list[_Tree]"


def inkml_samples(root: Element) -> list[Sample]:
    """The whole file where it has a text; else each outermost group of traces that has one. y grows downward."""
    document, samples, waiting = _Document(root), [], [root]
    while waiting:
        group = waiting.pop()
        if text := annotation(group, _TEXT_TYPES):
            samples.append((text, document.strokes(group)))
        else:
            waiting += reversed([each for each in group if each.tag in _INK[1:]])
    return samples or [("", document.strokes(root))]


def annotation(element: Element, types: tuple[str, ...]) -> str:
    found = {note.get("type", "").lower(): (note.text or "").strip() for note in element.findall("annotation")}
    return next((found[name] for name in types if found.get(name)), "")


class _Document:
    def __init__(self, root: Element) -> None:
        self._by_id = {name: each for each in root.iter() if (name := each.get(_XML_ID) or each.get("id"))}
        # Views of views could multiply a small file without end.
        self._steps_left = _MOST_USES * sum(1 + (each.text or "").count(",") for each in root.iter())
        self._formats: dict[Element, Element | None] = {}
        current = next(root.iter("traceFormat"), None)
        for child in root:
            if child.tag in ("context", "traceFormat"):
                current = self._format_of(child, current)
            self._note_formats(child, current, 0)

    def strokes(self, element: Element) -> list[Stroke]:
        """Views of traces that the element holds itself only label them, and draw nothing more."""
        own = {each for child in element if child.tag in _INK for each in child.iter() if each.tag != "traceView"}
        strokes, waiting = [], [self._tree(element, own, 0)]
        while waiting:
            if isinstance(tree := waiting.pop(), list):
                waiting += reversed(tree)
            elif tree.is_drawn:
                strokes.append(tree.points)
        return strokes

    def _tree(self, element: Element, own: set[Element], depth: int) -> _Tree:
        self._steps_left -= 1 + (element.text or "").count(",")
        if depth > _DEEPEST or self._steps_left < 0:
            raise DataError("Its traceViews name each other in a circle, or too often. Export it again.")
        if element.tag == "trace":
            return _Trace(_points(element.text or "", self._formats.get(element)), element.get("type") != "penUp")
        if element.tag == "traceView" and element.get("traceDataRef"):
            if (viewed := self._named(element, "traceDataRef")) in own:
                return []
            tree = self._tree(viewed, set(), depth + 1)
            return _selected(tree, _indices(element.get("from")), _indices(element.get("to")))
        return [self._tree(child, own, depth + 1) for child in element if child.tag in _INK]

    def _named(self, element: Element, attribute: str) -> Element:
        if (name := element.get(attribute, "").removeprefix("#")) not in self._by_id:
            raise DataError(f"A {element.tag} names the trace {quoted(name)}, which is missing. Export it again.")
        return self._by_id[name]

    def _note_formats(self, element: Element, format: Element | None, depth: int) -> None:
        if depth > _DEEPEST:
            raise DataError(f"It is nested deeper than the limit of {_DEEPEST} levels. Export it again.")
        if element.tag in _INK and (context := self._referred(element, "contextRef")) is not None:
            format = self._format_of(context, format)
        self._formats[element] = format
        for child in element:
            self._note_formats(child, format, depth + 1)

    def _format_of(self, context: Element, otherwise: Element | None) -> Element | None:
        """A context holds its format, names it, has it from its source of ink, or inherits it."""
        for _ in range(_DEEPEST):
            for holder in (context, *(self._referred(context, name) for name in ("traceFormatRef", "inkSourceRef"))):
                if holder is not None and (format := next(holder.iter("traceFormat"), None)) is not None:
                    return format
            if (parent := self._referred(context, "contextRef")) is None:
                break
            context = parent
        return otherwise

    def _referred(self, element: Element, attribute: str) -> Element | None:
        return self._by_id.get(element.get(attribute, "").removeprefix("#"))


def _indices(given: str | None) -> list[int]:
    """`from` and `to` count from 1, with a number for each level of groups, and a last one for the point."""
    if given and not re.fullmatch(r"[1-9]\d{0,9}(:[1-9]\d{0,9})*", given.strip()):
        raise DataError(f"A traceView's range {quoted(given)} is not a number from 1, or several such as 2:1:5.")
    return [int(each) - 1 for each in given.split(":")] if given else []


def _selected(tree: _Tree, first: list[int], last: list[int]) -> _Tree:
    """Both ends are included."""
    size = len(tree if isinstance(tree, list) else tree.points)
    start, end = first[0] if first else 0, last[0] if last else size - 1
    if (first or last) and not start <= end < size:
        raise DataError("A traceView's range lies outside the traces that it names. Export it again.")
    if isinstance(tree, _Trace):
        return tree._replace(points=tree.points[start : end + 1])
    return [_selected(tree[at], first[1:] * (at == start), last[1:] * (at == end)) for at in range(start, end + 1)]


def _points(text: str, format: Element | None) -> Stroke:
    """After `'` a channel's values are differences, after `"` second differences, and after `!` plain.

    `*` repeats the last value of that kind.
    """
    channels = [] if format is None else list(format.iter("channel"))
    names = [channel.get("name", "").upper() for channel in channels]
    axes, signs = [0, 1], [1, 1]
    if {"X", "Y"} <= set(names):
        axes = [names.index(axis) for axis in "XY"]
        signs = [-1 if channels[index].get("orientation") == "-ve" else 1 for index in axes]
    points: Stroke = []
    # For each axis its position, its velocity and its acceleration, and which of them the values give.
    motions, orders = [[0.0, 0.0, 0.0], [0.0, 0.0, 0.0]], [0, 0]
    for point in filter(str.strip, text.split(",")):
        values = _VALUE.findall(point)
        if len(values) <= max(axes) or _VALUE.sub("", point).strip() or any(values[i][1] in "TF?" for i in axes):
            raise DataError(f"The point {quoted(point.strip())} has no x and y. Write a trace as x y, x y, ...")
        for axis, (mode, value) in enumerate(values[index] for index in axes):
            orders[axis] = "!'\"".index(mode) if mode else orders[axis]
            motions[axis] = _moved(motions[axis], orders[axis], value)
        points.append([sign * motion[0] for sign, motion in zip(signs, motions, strict=True)])
    return points


def _moved(before: list[float], order: int, value: str) -> list[float]:
    now = before.copy()
    if value != "*":
        now[order] = float.fromhex(value.replace("#", "")) if "#" in value else float(value)
    for lower in reversed(range(order)):
        now[lower] += now[lower + 1]
    for higher in range(order + 1, len(now)):
        now[higher] = now[higher - 1] - before[higher - 1]
    return now
