"""A model's tab: the input that its app reads, the controls that it declares, and the result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr

from rnnsuite.apps.common.inputs import TextInputs
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError, Error
from rnnsuite.serving.batcher import Batcher
from rnnsuite.serving.controls import draw
from rnnsuite.serving.requests import from_uploads, without_folders
from rnnsuite.serving.views import error_html, view


def model_tab(batcher: Batcher) -> None:
    model = batcher.model
    reader: type[TextInputs] = model.app.inputs_class()
    card = model.saved_as[1].card if model.saved_as else {}
    gr.HTML(escape(card.get("does") or f"{model.app.summary[0].upper()}{model.app.summary[1:]}."))
    with gr.Row():
        with gr.Column(scale=2):
            given, triggers = _input_of(reader)
            controls = [draw(control, model) for control in model.app.controls if not control.below]
            button = gr.Button("Run", variant="primary")
            controls += [draw(control, model) for control in model.app.controls if control.below == "button"]
        with gr.Column(scale=3):
            shown = gr.HTML(elem_classes="result")
    controls += [draw(control, model) for control in model.app.controls if control.below == "result"]

    def run(value: Any, *values: object) -> str:
        waiting = iter(values)
        try:
            with TemporaryDirectory(prefix="rnnsuite-upload-") as folder, _inputs(model, reader, value) as inputs:
                options: dict[str, object] = {}
                for control in controls:
                    options |= control.read(list(islice(waiting, len(control.components))), Path(folder))
                results = batcher.submit(inputs, model.options_of(options)).result()
        except Error as error:
            return error_html(without_folders(error))
        return "".join(
            error_html(without_folders(each)) if isinstance(each, DataError) else view(model, each) for each in results
        )

    triggers = [button.click, *(trigger for control in controls for trigger in control.triggers), *triggers]
    gr.on(
        triggers,
        run,
        [given, *(each for control in controls for each in control.components)],
        shown,
        concurrency_limit=8,
    )


def _input_of(reader: type[TextInputs]) -> tuple[gr.components.Component, list[Callable[..., Any]]]:
    """The component, and its events that run the model."""
    match reader.widget:
        case "text":
            text = gr.Textbox(label="Text", max_lines=12, placeholder="Type here, and press Enter")
            return text, [text.submit]
        case "audio":
            audio = gr.Audio(label="Recording", sources=["upload", "microphone"], type="filepath", buttons=[])
            return audio, [audio.stop_recording]
        case "image":
            return gr.Image(
                label="Picture", sources=["upload", "clipboard"], type="filepath", image_mode=None, buttons=[]
            ), []
        case "files":
            return gr.File(label=f"The {reader.kind}'s files", file_count="multiple"), []


@contextmanager
def _inputs(model: Predictor, reader: type[TextInputs], value: Any) -> Iterator[list[object]]:
    """Paths here are of Gradio's own copies of uploads: the guard lets no others through."""
    if reader.widget == "text":
        yield [value]
        return
    if not value:
        raise DataError(f"There is no {reader.kind} yet. Upload one.")
    files = [Media(path.name, path.read_bytes()) for path in map(Path, value if isinstance(value, list) else [value])]
    with from_uploads(model, files, {}) as (inputs, _):
        yield inputs
