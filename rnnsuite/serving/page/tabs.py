"""A model's tab: its input, the controls that its app declares, and the events that `tab.js` answers."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import gradio as gr

from rnnsuite.apps.common.controls import Control, Example, Group, TextField
from rnnsuite.apps.common.inputs import TextInputs
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.settings import Reading
from rnnsuite.serving.page.about import about_html, examples_for
from rnnsuite.serving.page.controls import Form, Trigger
from rnnsuite.serving.page.widgets import run_box, upload_box

_LAYOUT = (
    TextField("sheet", "Sheet", "its name or number"),
    TextField("header", "Header line", "its number, or none"),
    TextField("delimiter", "Separator", "a character, or tab"),
    TextField("encoding", "Encoding", "such as cp1252 or utf-16"),
)
_COLUMN = TextField("source", "Column", "its name or number")
# For each kind of input, the upload's invitation and the controls for reading.
_UPLOADS: dict[str, tuple[str, tuple[Control, ...]]] = {
    "text": ("Or drop a table or a text file here.", (_COLUMN, *_LAYOUT)),
    "audio": ("Drop a recording here.", ()),
    "image": ("Drop or paste pictures here.", ()),
    "files": ("Drop one or several files here.", _LAYOUT),
}


def model_tab(model: Predictor, number: int, address_of: Callable[[Path], str]) -> Form:
    """`number` is the tab's among the models, and `address_of` gives an example's file its address."""
    reader: type[TextInputs] = model.app.inputs_class()
    form, examples = Form(Reading().to_dict() | model.options_of({}).to_dict(), model), list(examples_for(model))
    (invitation, reading), about = _UPLOADS[reader.widget], gr.HTML()
    takes_text, takes_sound = reader.widget == "text", reader.widget == "audio"
    with gr.Row():
        with gr.Column(scale=2):
            hint, name = "Type here, and press Enter", f"text-{number}"
            text = gr.Textbox(label="Text", max_lines=12, placeholder=hint, visible=takes_text, elem_id=name)
            upload = upload_box(invitation, multiple=not (takes_text or takes_sound), records=takes_sound)
            form.draw([Group("How to read the file", reading)] * bool(reading))
            form.draw(each for each in model.app.controls if not each.below)
            button = gr.Button("Run", variant="primary")
            again = gr.Button("Start a new conversation", visible=reader.takes_turns)
            with gr.Row(elem_classes="examples"):
                samples = [gr.Button(_title(*each), size="sm") for each in examples]
            form.draw(each for each in model.app.controls if each.below == "button")
        with gr.Column(scale=3):
            run_box(number, reader.takes_turns)
    form.draw(each for each in model.app.controls if each.below == "result")
    about.value = about_html(model, form.reworded)

    tab = f"document.querySelector('#result-{number} .shown').tab"

    def runs_on(trigger: Trigger, asked: bool) -> None:
        outputs = [text] * reader.takes_turns
        trigger(None, [text, *form.components], outputs, js=f"(...all) => {tab}.run({json.dumps(asked)}, ...all)")

    runs_on(partial(gr.on, [button.click, text.submit, upload.upload, *form.requests]), asked=True)
    if form.changes:
        runs_on(partial(gr.on, form.changes), asked=False)
    for sample, (example, path) in zip(samples, examples, strict=True):
        file, values = [path.name, address_of(path)] if path else [], [example.text, *example.options.values()]
        filled: Sequence[gr.components.Component] = [text, *(form.by_option[name] for name in example.options)]
        script = f"async () => (await {tab}.hold(...{json.dumps(file)}), {json.dumps(values)})"
        runs_on(sample.click(None, None, filled, js=script).then, asked=True)
    for trigger, method in (upload.clear, "clear"), (again.click, "startAgain"):
        trigger(None, js=f"() => {tab}.{method}()")
    return form


def _title(example: Example, path: Path | None) -> str:
    return " ".join(filter(None, [example.text, path.name if path else "", *map(str, example.options.values())]))
