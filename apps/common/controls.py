"""What an app's tab on the web page offers beside its input. `rnnsuite/serving/controls.py` draws each kind."""

from dataclasses import dataclass
from typing import ClassVar, Literal


class Control:
    # Where it stands, if not between the input and the button.
    below: ClassVar[Literal["button", "result"] | None] = None


@dataclass(frozen=True)
class Slider(Control):
    """Sets one of the app's options, and starts at its default."""

    option: str
    label: str
    least: float
    most: float
    step: float = 1


@dataclass(frozen=True)
class TextField(Control):
    option: str
    label: str


@dataclass(frozen=True)
class Choice(Control):
    """Sets an option to one of the model's `named_values`, if it has any."""

    option: str
    label: str


@dataclass(frozen=True)
class PenPad(Control):
    """Sets an option to a file that holds what the visitor wrote on a pad, with its text."""

    below = "button"
    option: str
    invitation: str


@dataclass(frozen=True)
class LiveMicrophone(Control):
    """Shows words as they are spoken, for a model that can stream. Its predictor has `listen`."""

    below = "result"


BEAM = Slider("beam", "Beam", 1, 12)
SEED = Slider("seed", "Seed", 0, 99)
