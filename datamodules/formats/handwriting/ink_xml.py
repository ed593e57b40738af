"""InkML and IAM-OnDB files as rows of `text`, `strokes` and `writer`. In both, y grows downward."""

import re
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.sidecars import text_beside
from rnnsuite.datamodules.formats.tables.rows import Row
from rnnsuite.datamodules.formats.text import MAX_CHARACTERS, file_errors, open_bytes, quoted, read_text, too_long_error
from rnnsuite.errors import DataError

Stroke = list[list[float]]
Sample = tuple[str, list[Stroke]]

_TEXT_TYPES = ("truth", "transcription", "normalizedlabel", "label", "text")
_VALUE = re.compile(r"""([!'"]?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[TF*?])""")
_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


def xml_rows(path: Path, encoding: str | None) -> list[Row]:
    """`encoding` is that of a transcript beside the file: XML declares its own."""
    place, root = Place(str(path)), _parse(path)
    if root.tag != "ink" and root.find(".//StrokeSet") is None:
        raise SourceError(
            place,
            f"This {quoted(root.tag)} XML is neither InkML nor IAM-OnDB. Export the strokes as InkML.",
        )
    try:
        if root.tag == "ink":
            samples, writer = _inkml_samples(root), _annotation(root, ("writer", "writerid"))
        else:
            samples = _iam_samples(root, path, encoding)
            writer = next((form.get("writerID", "") for form in root.iter("Form")), "")
    except SourceError:
        raise
    except DataError as error:
        return [Row(place, {}, str(error))]
    if len(samples) == 1 and not samples[0][0] and (beside := text_beside(path)):
        samples = [(read_text(beside, encoding), samples[0][1])]
    return [Row(place, {"text": text, "strokes": strokes, "writer": writer, "y": "down"}) for text, strokes in samples]


def _parse(path: Path) -> Element:
    """The tree, with the namespaces taken off its tags."""
    with file_errors(path), open_bytes(path) as file:
        content = file.read(MAX_CHARACTERS + 1)
    if len(content) > MAX_CHARACTERS:
        raise too_long_error(Place(str(path)), "sample")
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        place = Place(str(path), getattr(error, "position", [None])[0])
        raise SourceError(place, f"This is not valid XML ({error}). Export it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _inkml_samples(root: Element) -> list[Sample]:
    """The whole file where it has a text; else each outermost group of traces that has one."""
    channels = [channel.get("name", "").upper() for channel in root.iter("channel")]
    axes = [channels.index(axis) for axis in "XY"] if {"X", "Y"} <= set(channels) else [0, 1]
    by_id = {trace.get(_XML_ID) or trace.get("id"): trace for trace in root.iter("trace")}

    def strokes(element: Element) -> list[Stroke]:
        traces = list(element.iter("trace"))
        for view in [] if traces else element.iter("traceView"):
            if name := view.get("traceDataRef", "").removeprefix("#"):
                if name not in by_id:
                    raise DataError(f"A traceView names the trace {quoted(name)}, which is missing. Export it again.")
                traces.append(by_id[name])
        return [_trace(trace.text or "", axes) for trace in traces if trace.get("type") != "penUp"]

    samples, waiting = [], [root]
    while waiting:
        group = waiting.pop()
        if text := _annotation(group, _TEXT_TYPES):
            samples.append((text, strokes(group)))
        else:
            waiting += reversed(group.findall("traceGroup"))
    return samples or [("", strokes(root))]


def _annotation(element: Element, types: tuple[str, ...]) -> str:
    found = {note.get("type", "").lower(): (note.text or "").strip() for note in element.findall("annotation")}
    return next((found[name] for name in types if found.get(name)), "")


def _trace(text: str, axes: list[int]) -> Stroke:
    """After `'` a channel's values are differences, after `"` second differences, and after `!` plain."""
    points: Stroke = []
    modes, position, velocity = ["!", "!"], [0.0, 0.0], [0.0, 0.0]
    for point in filter(str.strip, text.split(",")):
        values = _VALUE.findall(point)
        if len(values) <= max(axes) or _VALUE.sub("", point).strip() or any(values[i][1] in "TF?" for i in axes):
            raise DataError(f"The point {quoted(point.strip())} has no x and y. Write a trace as x y, x y, ...")
        for axis, (mode, value) in enumerate(values[index] for index in axes):
            modes[axis] = mode or modes[axis]
            if value == "*":  # as before
                velocity[axis] *= modes[axis] != "!"
            elif modes[axis] == "!":
                velocity[axis], position[axis] = float(value) - position[axis], float(value)
                continue
            else:
                velocity[axis] = float(value) + (velocity[axis] if modes[axis] == '"' else 0)
            position[axis] += velocity[axis]
        points.append(position.copy())
    return points


def _iam_samples(root: Element, path: Path, encoding: str | None) -> list[Sample]:
    try:
        strokes = [
            [[float(p.attrib["x"]), float(p.attrib["y"])] for p in stroke.iter("Point")]
            for stroke in root.iter("Stroke")
        ]
    except (KeyError, ValueError):
        raise DataError("A Point has no x and y in numbers. Export the file again.") from None
    # The corpus escapes its quotes twice.
    lines = [line.get("text", "").replace("&quot;", '"').replace("&apos;", "'") for line in root.iter("TextLine")]
    if len(lines) > 1:
        return list(zip(lines, _split_lines([stroke for stroke in strokes if stroke], len(lines)), strict=True))
    text = "".join(lines) or root.findtext(".//Transcription/Text", "").strip()
    return [(text or _iam_transcript(path, encoding), strokes)]


def _split_lines(strokes: list[Stroke], count: int) -> list[list[Stroke]]:
    """A whole form does not mark its lines: one starts where the pen goes far back to the left, and down."""
    xs, starts = [x for stroke in strokes for x, _ in stroke] or [0], [0]
    width = max(xs) - min(xs)
    for index, (before, stroke) in enumerate(pairwise(strokes), 1):
        if before[-1][0] - stroke[0][0] > width / 3 and stroke[0][1] > before[-1][1]:
            starts.append(index)
    if len(starts) != count:
        raise DataError(
            f"The form has {count} lines of text, and its strokes fall into {len(starts)}. "
            "Use the files of single lines, under lineStrokes."
        )
    return [strokes[start:end] for start, end in pairwise([*starts, len(strokes)])]


def _iam_transcript(path: Path, encoding: str | None) -> str:
    """`lineStrokes/a/b/FORM-02.xml` is the second line under `CSR:` in `ascii/a/b/FORM.txt`."""
    form, _, number = path.name.partition(".")[0].rpartition("-")
    if not form or not number.isdecimal():
        return ""
    folder = path.resolve().parent
    inside = Path(*folder.parts[-2:], f"{form}.txt")
    homes = (above / name / inside for above in folder.parents[:4] for name in ("ascii", "ascii-all/ascii"))
    for transcript in filter(Path.is_file, [folder / f"{form}.txt", *homes]):
        lines = [line for line in read_text(transcript, encoding).partition("CSR:")[2].split("\n") if line.strip()]
        return lines[int(number) - 1] if 0 < int(number) <= len(lines) else ""
    return ""
