"""A translation memory (TMX) as a table with a column for each language, the source's first."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.rows import Row, check_sizes
from rnnsuite.datamodules.formats.text import file_errors, open_bytes

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def tmx_rows(path: Path) -> Iterator[Row]:
    """A row for each unit, which is numbered in place of a line. The file declares its own encoding."""
    source, number = "", 0
    # Tools differ in the letter case of a code such as en-US, also within one file.
    spellings: dict[str, str] = {}
    with file_errors(path), open_bytes(path) as file:
        try:
            for _, element in ElementTree.iterparse(file):
                element.tag = element.tag.rpartition("}")[2]
                if element.tag == "header":
                    source = element.get("srclang", "").lower()
                elif element.tag == "tu":
                    cells: dict[str, str] = {}
                    for variant in sorted(element.iter("tuv"), key=lambda each: _language(each).lower() != source):
                        language = spellings.setdefault(_language(variant).lower(), _language(variant))
                        cells.setdefault(language, "".join(map(_text, variant.findall("seg"))))
                    check_sizes(place := Place(str(path), number := number + 1), cells.values())
                    element.clear()
                    yield Row(place, cells)
        except (ElementTree.ParseError, ValueError, LookupError, RecursionError) as error:
            raise SourceError(Place(str(path)), f"This is not valid XML ({error}). Export it again.") from None


def _language(variant: Element) -> str:
    return variant.get(_LANGUAGE) or variant.get("lang", "")


def _text(segment: Element) -> str:
    """Inline elements hold the codes of the original's formatting. Only `hi` holds text."""
    return (segment.text or "") + "".join(
        (_text(each) if each.tag == "hi" else "") + (each.tail or "") for each in segment
    )
