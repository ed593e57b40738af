"""InkML and IAM-OnDB files as rows of `text`, `strokes` and `writer`. In both, y grows downward."""

from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rnnsuite.datamodules.formats.handwriting.inkml import Sample, Stroke, annotation, inkml_samples
from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.sidecars import text_beside
from rnnsuite.datamodules.formats.tables.rows import Row
from rnnsuite.datamodules.formats.text import MAX_CHARACTERS, file_errors, open_bytes, quoted, read_text, too_long_error
from rnnsuite.errors import DataError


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
            samples, writer = inkml_samples(root), annotation(root, ("writer", "writerid"))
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
