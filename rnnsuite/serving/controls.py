"""Each kind of control in `apps/common/controls.py`, as Gradio components."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import singledispatch
from pathlib import Path
from typing import Any, Protocol, cast

import gradio as gr
from gradio.context import LocalContext

from rnnsuite.apps.common.controls import Choice, Control, LiveMicrophone, PenPad, Slider, TextField
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.codecs.speech.audio import stream_audio
from rnnsuite.datamodules.codecs.speech.transcripts import join_spoken
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.datamodules.formats.tables.json_values import parse_json
from rnnsuite.errors import DataError
from rnnsuite.serving.views import text_html

_PAD = """<svg aria-label="Pad for a style" width="100%" height="150"
style="background: white; border: 1px solid #bbb; border-radius: 6px; touch-action: none; cursor: crosshair">
<path fill="none" stroke="#14214d" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/></svg>
<button type="button" style="text-decoration: underline">Clear the pad</button>"""


@dataclass(frozen=True)
class Drawn:
    """A control on the page. `read` turns its components' values into options, and may keep a file in the folder."""

    components: Sequence[gr.components.Component] = ()
    read: Callable[[Sequence[Any], Path], dict[str, object]] = lambda values, folder: {}
    # The events that run the model again.
    triggers: Sequence[Callable[..., Any]] = ()


class Listens(Protocol):
    def listen(self) -> object: ...


@singledispatch
def draw(control: Control, model: Predictor) -> Drawn:
    raise NotImplementedError


@draw.register
def _slider(control: Slider, model: Predictor) -> Drawn:
    default = model.options_of({}).to_dict()[control.option]
    slider = gr.Slider(control.least, control.most, default, step=control.step, label=control.label)
    return Drawn([slider], lambda values, _: {control.option: values[0]}, [slider.release])


@draw.register
def _text_field(control: TextField, model: Predictor) -> Drawn:
    return Drawn([gr.Textbox(label=control.label)], lambda values, _: {control.option: values[0]})


@draw.register
def _choice(control: Choice, model: Predictor) -> Drawn:
    if not (names := model.named_values.get(control.option)):
        return Drawn()
    choice = gr.Radio([("any", ""), *((name, name) for name in names)], value="", label=control.label)
    return Drawn([choice], lambda values, _: {control.option: values[0]} if values[0] in names else {}, [choice.input])


@draw.register
def _pen_pad(control: PenPad, model: Predictor) -> Drawn:
    def read(values: Sequence[str], folder: Path) -> dict[str, object]:
        strokes, written = values
        if not strokes:
            return {}
        if not written.strip():
            raise DataError("Type what you wrote on the pad, which gives the strokes their scale, or clear the pad.")
        sample = {"text": written, "strokes": parse_json(strokes), "y": "down"}
        (path := folder / "pad.jsonl").write_text(json.dumps(sample), encoding="ascii")
        return {control.option: path}

    gr.Markdown(control.invitation)
    script = Path(__file__).with_name("pad.js").read_text(encoding="utf-8")
    return Drawn([gr.HTML("", html_template=_PAD, js_on_load=script), gr.Textbox(label="What you wrote")], read)


@draw.register
def _live_microphone(control: LiveMicrophone, model: Predictor) -> Drawn:
    if not model.writes_in_parts:
        return Drawn()
    with gr.Row():
        with gr.Column(scale=2):
            microphone = gr.Audio(label="Live", sources=["microphone"], streaming=True, type="filepath", buttons=[])
        with gr.Column(scale=3):
            shown = gr.HTML(elem_classes=["result", "live"])
    state, turn = gr.State({}), threading.Lock()  # The last chunk and the end may arrive together.

    # The first chunk starts a listener. An event of its own would race with the stream's, and if it ended first,
    # Gradio could close the connection that both answer through.
    def hear(path: str | None, heard: dict[str, Any]) -> str:
        with turn:
            # A recording's chunks share an event, by which one that arrives after the end is known.
            if (event := LocalContext.event_id.get()) != heard.get("event") and "listener" not in heard:
                heard.update(listener=cast(Listens, model).listen(), words=[])
            heard["event"] = event
            for block in stream_audio(Media(path)) if path and "listener" in heard else ():
                heard["words"] += [word.word for word in heard["listener"].feed(block)]
            return _transcript(heard)

    def finish(heard: dict[str, Any]) -> str:
        with turn:
            if listener := heard.pop("listener", None):
                heard["words"] += [word.word for word in listener.finish()]
            return _transcript(heard)

    microphone.stream(hear, [microphone, state], shown, stream_every=0.3, show_progress="hidden", concurrency_limit=8)
    microphone.stop_recording(finish, state, shown, show_progress="hidden", concurrency_limit=8)
    return Drawn()


def _transcript(heard: dict[str, Any]) -> str:
    return text_html(join_spoken(heard.get("words", [])) + " …" * ("listener" in heard))
