"""`rnnsuite lab`: the textbook's experiments. Each is a module whose `run` draws on a figure and gives tables."""

import os
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from rnnsuite.errors import UsageError, choices_hint
from rnnsuite.experiments.settings import EXPERIMENTS
from rnnsuite.files import atomic_write
from rnnsuite.terminal import reporting

# Tables by their titles. A row has its cells by their columns.
Tables = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Findings:
    experiment: str
    tables: Tables
    picture: Path

    def to_dict(self) -> dict[str, Any]:
        return {"experiment": self.experiment, "tables": self.tables, "picture": str(self.picture)}

    def _repr_png_(self) -> bytes | None:
        return self.picture.read_bytes() if self.picture.suffix.lower() == ".png" else None


@reporting()
def lab(experiment: str, output: str | os.PathLike[str] | None = None, **options: Any) -> Findings:
    """Run an experiment, and write its picture to `output` (default: runs/lab/NAME.png)."""
    if experiment not in EXPERIMENTS:
        raise UsageError(f"There is no experiment {experiment!r}. {choices_hint(str(experiment), EXPERIMENTS)}")
    settings = EXPERIMENTS[experiment].of(options, "--")
    path = Path(output or f"runs/lab/{experiment}.png").expanduser()
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError(f"--output {path} must end in .png, .svg or .pdf.")
    import torch
    from matplotlib.figure import Figure

    from rnnsuite.apps.common.outputs.plotting import save_figure

    with atomic_write(path) as partial, torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        figure = Figure(layout="constrained")
        tables = import_module(f"{__name__}.{experiment}").run(settings, figure)
        save_figure(figure, partial, dpi=100)
    return Findings(experiment, tables, path)
