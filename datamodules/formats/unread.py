"""Formats that are known and not read, each with the way to one that is."""

from pathlib import Path

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.text import suffix_of
from rnnsuite.terminal import shell_word

# For the endings: what the file is, and the remedy, in which {} is its name.
_UNREAD = {
    ".po .pot": ("a gettext PO file", "Run `po2csv {} pairs.csv` (pip install translate-toolkit), and name pairs.csv."),
    ".xlf .xliff .sdlxliff .mqxliff": ("an XLIFF file", "Export it as TMX from your translation tool."),
    ".sdltm": ("a Trados translation memory", "Export it as TMX."),
    ".xmi": ("a UIMA XMI file", "Export the project from INCEpTION or WebAnno as WebAnno TSV 3 or CoNLL 2002."),
    ".spacy": ("a spaCy DocBin", "Write each Doc's `to_json()` as a line of a .jsonl file."),
    ".pkl .pickle": ("a Python pickle", "In Python, pass the DataFrame itself, or save it as .csv."),
    ".sav .dta .rds .rdata .sas7bdat .numbers .accdb .mdb .sqlite .db": (
        "another program's own table",
        "Export it as .csv or .xlsx.",
    ),
    ".doc .docx .odt .rtf .pages": ("a word processor's document", "Save it as plain text, or its table as .csv."),
}
_BY_ENDING = {ending: found for endings, found in _UNREAD.items() for ending in endings.split()}


def refuse_if_unread(path: Path) -> None:
    if found := _BY_ENDING.get(suffix_of(path)):
        raise SourceError(
            Place(str(path)), f"This is {found[0]}, which is not read. {found[1].format(shell_word(str(path)))}"
        )
