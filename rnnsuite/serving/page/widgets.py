"""Our own components. Gradio's uploads refuse some files that we can read, by their names or by Pillow alone."""

from html import escape
from pathlib import Path

import gradio as gr

from rnnsuite.serving.settings import MOST_BYTES

_PAD = """<svg aria-label="Pad for a style" class="pad" width="100%" height="150">
<path fill="none" stroke="#14214d" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/></svg>
<button type="button" class="plain">Clear the pad</button>"""
_UPLOAD = """<div class="upload"><span>{invitation}</span>
<label class="plain">Choose {what}<input type="file" {multiple}></label>{record}
<button type="button" class="plain remove" hidden>Remove</button><div class="chosen" role="status"></div></div>"""
_RESULT = '<div class="shown" aria-live="polite">${value}</div>'
_RECORD = '<button type="button" class="plain record">Record</button>'


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def pen_pad() -> gr.HTML:
    return gr.HTML("", html_template=_PAD, js_on_load=asset("pad.js"))


def upload_box(invitation: str, multiple: bool = True, records: bool = False) -> gr.HTML:
    """Its events are `upload` and `clear`."""
    template = _UPLOAD.format(
        invitation=escape(invitation),
        what="files" if multiple else "a file",
        multiple="multiple" * multiple,
        record=_RECORD * records,
    )
    return gr.HTML("", html_template=template, js_on_load=asset("upload.js"), most_bytes=MOST_BYTES)


def result_box(*classes: str) -> gr.HTML:
    return gr.HTML("", html_template=_RESULT, js_on_load=None, elem_classes=["result", *classes])


def run_box(number: int, takes_turns: bool) -> gr.HTML:
    """The result box of a model's tab, which fills itself."""
    return gr.HTML(
        "",
        html_template=_RESULT,
        js_on_load=asset("tab.js"),
        elem_id=f"result-{number}",
        elem_classes="result",
        number=number,
        takes_turns=takes_turns,
    )
