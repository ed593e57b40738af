"""An exported folder's `model.json`: the checkpoint's header, and the names of the graphs beside it."""

import base64
import json
from pathlib import Path
from typing import Any

from rnnsuite.checkpoints.header import Header, check_header, damaged
from rnnsuite.checkpoints.places import EXPORTED

# JSON has no bytes, which a tokeniser is. A name that a user's text could be would not do as their mark.
_BYTES = "\0base64"


def graph_file(folder: Path, method: str) -> Path:
    return folder / f"{method}.onnx"


def write(folder: Path, header: Header, methods: list[str], parts: dict[str, int]) -> None:
    header.store_in(content := {"methods": methods, "parts": parts})
    text = json.dumps(content, default=lambda value: {_BYTES: base64.b64encode(value).decode()})
    (folder / EXPORTED).write_text(text, encoding="ascii")


def read(path: Path) -> tuple[Header, list[str], dict[str, int]]:
    def restored(value: dict[str, Any]) -> Any:
        return base64.b64decode(value[_BYTES]) if value.keys() == {_BYTES} else value

    try:
        content = json.loads(path.read_bytes(), object_hook=restored)
        check_header(content, path)
        if not all(map(str.isidentifier, content["methods"])):
            raise damaged(path)
        return Header.of(content), content["methods"], content["parts"]
    except (KeyError, RecursionError, TypeError, ValueError) as error:
        raise damaged(path) from error
