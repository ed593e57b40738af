"""What an app's tab on the web page offers beside its input. `rnnsuite/serving/page/controls.py` draws each kind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

# In `App.examples`, the name of any model that was trained on the app's own example.
OWN_EXAMPLE = "example"


@dataclass(frozen=True)
class Example:
    """An input to click. `file` lies in the app's example folder, or is written `PACKAGE:PATH`."""

    text: str = ""
    file: str | None = None
    options: Mapping[str, object] = field(default_factory=dict)


class Control:
    # Where it stands, if not between the input and the button.
    below: ClassVar[Literal["button", "result"] | None] = None


@dataclass(frozen=True)
class Field(Control):
    """Sets one of the app's options, or one for reading. It starts at the default, which also holds if it is empty."""

    option: str
    label: str


@dataclass(frozen=True)
class Slider(Field):
    least: float
    most: float
    step: float = 1


@dataclass(frozen=True)
class TextField(Field):
    hint: str = ""


@dataclass(frozen=True)
class NumberField(Field):
    hint: str = ""


@dataclass(frozen=True)
class Switch(Field):
    pass


@dataclass(frozen=True)
class Choice(Field):
    """Among `values`, or else among the model's `named_values` if it has any. `unset` is the name of choosing none."""

    values: tuple[str, ...] = ()
    unset: str | None = None


@dataclass(frozen=True)
class Group(Control):
    """Controls that are folded away at first."""

    below = "button"
    label: str
    controls: tuple[Control, ...]


@dataclass(frozen=True)
class PenPad(Control):
    """Sets an option to a file that holds what the visitor wrote on a pad, with its text."""

    option: str
    invitation: str


@dataclass(frozen=True)
class KnownText(Control):
    """Takes what is said in a recording, which is then aligned and not transcribed."""


@dataclass(frozen=True)
class LiveMicrophone(Control):
    """Shows words as they are spoken, for a model that can stream. Its predictor has `listen`."""

    below = "result"


BEAM = Slider("beam", "Beam", 1, 12)
SEED = NumberField("seed", "Seed")
