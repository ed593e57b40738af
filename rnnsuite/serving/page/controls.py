"""Each kind of control in `apps/common/controls.py`, as Gradio components.

Gradio does not check their values, since its messages name no control. They arrive as the browser sent them.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatchmethod
from itertools import islice
from typing import Any
from urllib.parse import quote

import gradio as gr

from rnnsuite.apps.common import controls
from rnnsuite.apps.common.predictor import Predictor
from rnnsuite.datamodules.formats.tables.json_values import parse_json
from rnnsuite.errors import DataError, UsageError
from rnnsuite.serving.messages import reworded
from rnnsuite.serving.page.live import live_microphone
from rnnsuite.serving.page.widgets import pen_pad

Trigger = Callable[..., Any]


@dataclass
class Filled:
    """What a visitor has set. `files` are options that name a file, each with that file's content."""

    options: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    known_text: str = ""


class Form:
    """Controls as they are drawn. `changes` are the events of a changed value, and `requests` those of Enter."""

    def __init__(self, defaults: Mapping[str, Any], model: Predictor | None = None) -> None:
        self.defaults, self.model = defaults, model
        self.components: list[gr.components.Component] = []
        self.by_option: dict[str, gr.components.Component] = {}
        self.changes: list[Trigger] = []
        self.requests: list[Trigger] = []
        self._labels: dict[str, str] = {}
        self._readers: list[tuple[int, Callable[..., None]]] = []

    def draw(self, declared: Iterable[controls.Control]) -> None:
        for control in declared:
            self._draw(control)

    def read(self, values: Sequence[Any]) -> Filled:
        """`values` are those of the `components`."""
        filled, waiting = Filled(), iter(values)
        for size, read in self._readers:
            read(filled, *islice(waiting, size))
        return filled

    def reworded(self, message: object) -> str:
        """With the options called as their controls are."""
        return reworded(message, self._labels)

    def _add(self, read: Callable[..., None], *components: gr.components.Component) -> None:
        self.components += components
        self._readers.append((len(components), read))

    def _add_field(
        self, control: controls.Field, component: gr.components.Component, check: Callable[[Any], None] | None = None
    ) -> None:
        def read(filled: Filled, value: Any) -> None:
            if (value := value.strip() if isinstance(value, str) else value) not in (None, ""):
                if check:
                    check(value)
                filled.options[control.option] = value

        self._labels[control.option], self.by_option[control.option] = f"“{control.label}”", component
        self._add(read, component)

    @singledispatchmethod
    def _draw(self, control: controls.Control) -> None:
        raise NotImplementedError

    @_draw.register
    def _slider(self, control: controls.Slider) -> None:
        def check(value: Any) -> None:
            if not isinstance(value, int | float) or not control.least <= value <= control.most:
                raise UsageError(f"{control.option} must be from {control.least} to {control.most}, not {value}.")

        default = self.defaults[control.option]
        slider = gr.Slider(control.least, control.most, default, step=control.step, label=control.label)
        self._add_field(control, slider, check)
        self.changes.append(slider.change)

    @_draw.register
    def _text_field(self, control: controls.TextField) -> None:
        self._add_field(control, text := gr.Textbox(label=control.label, placeholder=control.hint, max_lines=1))
        self.requests.append(text.submit)

    @_draw.register
    def _number_field(self, control: controls.NumberField) -> None:
        # A gr.Number cannot start empty.
        default = "" if (default := self.defaults[control.option]) is None else str(default)
        number = gr.Textbox(default, label=control.label, placeholder=control.hint, max_lines=1)
        self._add_field(control, number)
        self.changes.append(number.change)
        self.requests.append(number.submit)

    @_draw.register
    def _switch(self, control: controls.Switch) -> None:
        self._add_field(control, box := gr.Checkbox(self.defaults[control.option], label=control.label))
        self.changes.append(box.change)

    @_draw.register
    def _choice(self, control: controls.Choice) -> None:
        if not (values := control.values or (self.model.named_values.get(control.option) if self.model else ())):
            return
        default, choices = self.defaults[control.option], [(value, value) for value in values]
        if control.unset:
            choices.insert(0, (control.unset, ""))
        choice = (
            gr.CheckboxGroup(choices, value=default, label=control.label)
            if isinstance(default, list)
            else gr.Radio(choices, value=default or "", label=control.label)
        )
        self._add_field(control, choice)
        self.changes.append(choice.change)

    @_draw.register
    def _group(self, control: controls.Group) -> None:
        labels = [quote(each.label) for each in control.controls if isinstance(each, controls.Field)]
        with gr.Accordion(control.label, open=False, elem_classes=["group", *labels]):  # `tab.js` reads them.
            self.draw(control.controls)

    @_draw.register
    def _pen_pad(self, control: controls.PenPad) -> None:
        def read(filled: Filled, strokes: str | None, written: str | None) -> None:
            if not strokes:
                return
            if not (written or "").strip():
                raise DataError("Type your words on the pad under “What you wrote”, or clear the pad.")
            filled.files[control.option] = json.dumps({"text": written, "strokes": parse_json(strokes), "y": "down"})

        gr.Markdown(control.invitation)
        self._labels.setdefault(control.option, "The pad")
        self._add(read, pen_pad(), written := gr.Textbox(label="What you wrote", max_lines=1))
        self.requests.append(written.submit)

    @_draw.register
    def _known_text(self, control: controls.KnownText) -> None:
        def read(filled: Filled, text: str | None) -> None:
            filled.known_text = (text or "").strip()

        hint = "If you have the text, paste it here to find the times of its words."
        self._add(read, gr.Textbox(label="What is said", placeholder=hint, lines=2, max_lines=10))

    @_draw.register
    def _live_microphone(self, control: controls.LiveMicrophone) -> None:
        if self.model and self.model.writes_in_parts:
            live_microphone(self.model)
