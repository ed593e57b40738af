"""Messages for somebody who has no command line, and no business with the server's folders."""

import re
from collections.abc import Mapping
from tempfile import gettempdir

UPLOADS = "rnnsuite-upload-"
FAILED = "The server failed on this request. Its log has the cause."
# What stands in quotes is the user's own text.
_QUOTED = r"""(?<!\w)(?:'[^'\n]*'|"[^"\n]*")"""
_FLAG = re.compile(rf"{_QUOTED}|(?<![\w-])--(?P<name>[a-z_]+(?:\.[a-z_]+)?)")
_SENTENCE = re.compile(rf"(?:{_QUOTED}|.)+?(?:(?<=[.?]) (?=[A-Z])|$)", re.DOTALL)
_CLAUSE = re.compile(r",? or |; ")
_SUBJECT = re.compile(r"^\w+(?= (?:must|cannot|is) )|(?<=^In a request, )\w+")


def reworded(message: object, names: Mapping[str, str]) -> str:
    """With each option called by its name in `names`, and without advice to use one that has none.

    An upload is named as its sender did.
    """
    text = re.sub(rf"{re.escape(gettempdir())}[/\\]{UPLOADS}\w+([/\\]|: )?", "", str(message))
    first, *others = _SENTENCE.findall(_SUBJECT.sub(lambda found: names.get(found[0], found[0]), text)) or [""]
    kept = "".join([_usable(first, names) or first, *(_usable(each, names) for each in others)]).strip()
    return _FLAG.sub(lambda found: names.get(found["name"], found["name"]) if found["name"] else found[0], kept)


def _usable(sentence: str, names: Mapping[str, str]) -> str:
    """Up to the clause with the first flag that has no name."""
    for flag in _FLAG.finditer(sentence):
        if flag["name"] and flag["name"] not in names:
            clauses = list(_CLAUSE.finditer(sentence, 0, flag.start()))
            return f"{sentence[: clauses[-1].start()]}. " if clauses else ""
    return sentence
