"""A model's tab. Its controls follow from the kind of input that the model reads, and from its options."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr

from rnnsuite.datamodules.codecs.speech.audio import stream_audio
from rnnsuite.datamodules.codecs.speech.transcripts import join_spoken
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.formats.tables.json_values import parse_json
from rnnsuite.errors import DataError, Error
from rnnsuite.serving.batcher import Batcher
from rnnsuite.serving.requests import from_uploads, options_of, without_folders
from rnnsuite.serving.views import error_html, text_html, view

# The options that get a slider, where they have a default: a label, the least, the most, and the step.
_SLIDERS = {
    "bias": ("Neatness", 0, 5, 0.1),
    "beam": ("Beam", 1, 12, 1),
    "temperature": ("Temperature", 0, 2, 0.05),
    "length": ("Most tokens", 10, 1000, 10),
}
_PAD = """<svg aria-label="Pad for a style" width="100%" height="150"
style="background: white; border: 1px solid #bbb; border-radius: 6px; touch-action: none; cursor: crosshair">
<path fill="none" stroke="#14214d" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/></svg>
<button type="button" style="text-decoration: underline">Clear the pad</button>"""


def model_tab(batcher: Batcher) -> None:
    model = batcher.model
    kind, options = model.app.inputs_class().kind, {each.name: each.default for each in fields(model.app.options)}
    card = model.saved_as[1].card if model.saved_as else {}
    gr.HTML(escape(card.get("does") or f"{model.app.summary[0].upper()}{model.app.summary[1:]}."))
    with gr.Row():
        with gr.Column(scale=2):
            given, controls = _input_of(kind), _controls(options)
            button = gr.Button("Run", variant="primary")
            controls |= _pad() if "style" in options else {}
        with gr.Column(scale=3):
            shown = gr.HTML(elem_classes="result")

    def run(value: Any, *settings: Any) -> str:
        try:
            with _request(batcher, kind, value, dict(zip(controls, settings, strict=True))) as request:
                results = batcher.submit(*request).result()
        except Error as error:
            return error_html(without_folders(error))
        return "".join(
            error_html(without_folders(each)) if isinstance(each, DataError) else view(model, each) for each in results
        )

    triggers: list[Callable[..., Any]] = [
        button.click,
        *(c.release for c in controls.values() if isinstance(c, gr.Slider)),
    ]
    triggers += [given.submit] if kind == "text" else [given.stop_recording] if kind == "audio" else []
    gr.on(triggers, run, [given, *controls.values()], shown, concurrency_limit=8)
    if kind == "audio" and model.writes_in_parts:
        _live_microphone(model)


def _input_of(kind: str) -> Any:
    if kind == "text":
        return gr.Textbox(label="Text", max_lines=12, placeholder="Type here, and press Enter")
    if kind == "audio":
        return gr.Audio(label="Recording", sources=["upload", "microphone"], type="filepath", buttons=[])
    if kind == "image":
        return gr.Image(label="Picture", sources=["upload", "clipboard"], type="filepath", image_mode=None, buttons=[])
    return gr.File(label=f"The {kind}'s files", file_count="multiple")


def _controls(defaults: dict[str, Any]) -> dict[str, Any]:
    controls: dict[str, Any] = {}
    for name, (label, least, most, step) in _SLIDERS.items():
        if defaults.get(name) is not None:
            controls[name] = gr.Slider(least, most, defaults[name], step=step, label=label)
    if "seed" in defaults and "beam" not in defaults:
        controls["seed"] = gr.Slider(0, 99, 0, step=1, label="Seed")
    if "question" in defaults:
        controls["question"] = gr.Textbox(label="Question")
    return controls


def _pad() -> dict[str, Any]:
    gr.Markdown("To have your own hand imitated, write a few words on the pad, and type them below it.")
    script = Path(__file__).with_name("pad.js").read_text(encoding="utf-8")
    return {
        "strokes": gr.HTML("", html_template=_PAD, js_on_load=script),
        "written": gr.Textbox(label="What you wrote"),
    }


@contextmanager
def _request(batcher: Batcher, kind: str, value: Any, settings: dict[str, Any]) -> Iterator[tuple[list[Any], Any]]:
    """Paths here are of Gradio's own copies of uploads: the guard lets no others through."""
    if kind != "text":
        if not value:
            raise DataError(f"There is no {kind} yet. Upload one.")
        files = [
            Media(path.name, path.read_bytes()) for path in map(Path, value if isinstance(value, list) else [value])
        ]
        with from_uploads(batcher.model, files, settings) as request:
            yield request
        return
    strokes, written = settings.pop("strokes", ""), settings.pop("written", "")
    options = options_of(batcher.model, settings)
    if not strokes:
        yield [value], options
        return
    if not written.strip():
        raise DataError("Type what you wrote on the pad, which gives the strokes their scale, or clear the pad.")
    with TemporaryDirectory(prefix="rnnsuite-upload-") as folder:
        sample = {"text": written, "strokes": parse_json(strokes), "y": "down"}
        (path := Path(folder, "pad.jsonl")).write_text(json.dumps(sample), encoding="ascii")
        yield [value], replace(options, style=path)


def _live_microphone(model: Any) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            microphone = gr.Audio(label="Live", sources=["microphone"], streaming=True, type="filepath", buttons=[])
        with gr.Column(scale=3):
            shown = gr.HTML(elem_classes=["result", "live"])
    state, turn = gr.State({}), threading.Lock()  # The last chunk and the end may arrive together.

    def hear(path: str | None, heard: dict[str, Any]) -> str:
        with turn:
            for block in stream_audio(Media(path)) if path and "listener" in heard else ():
                heard["words"] += [word.word for word in heard["listener"].feed(block)]
        return text_html(join_spoken(heard.get("words", [])) + " …" * ("listener" in heard))

    def finish(heard: dict[str, Any]) -> str:
        with turn:
            if listener := heard.pop("listener", None):
                heard["words"] += [word.word for word in listener.finish()]
        return hear(None, heard)

    microphone.start_recording(lambda heard: heard.update(listener=model.listen(), words=[]), state)
    microphone.stream(hear, [microphone, state], shown, stream_every=0.3, show_progress="hidden", concurrency_limit=8)
    microphone.stop_recording(finish, state, shown, show_progress="hidden", concurrency_limit=8)
