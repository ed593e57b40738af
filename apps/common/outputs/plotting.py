"""`--plot`: a picture beside each result."""

import os
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from rnnsuite.apps.common.predictor import Options, Out, P, Predictor
from rnnsuite.datamodules.codecs import C
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError, UsageError
from rnnsuite.files import numbered, write_output
from rnnsuite.terminal import fit_for_xml, hidden_warnings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_MOST_PLOTS = 100


class HasPlot(Protocol):
    plot: str | None


class PlottingPredictor(Predictor[P, Out, C, Options]):
    """For an app whose options have `plot`."""

    @property
    def can_plot(self) -> bool:
        return True

    @abstractmethod
    def plot(self, result: Out, figure: "Figure") -> None:
        """Draw a result, or how the network came to it."""

    def results(self, inputs: Iterable[object], options: Options) -> Iterator[Out | DataError]:
        if not (plot := cast(HasPlot, options).plot):
            yield from super().results(inputs, options)
            return
        inputs = list(islice(inputs, _MOST_PLOTS + 1))
        paths = self._plot_paths(Path(plot).expanduser(), inputs)
        for result, path in zip(super().results(inputs, options), paths, strict=True):
            if not isinstance(result, DataError):
                self._save_plot(result, path)
            yield result

    def _plot_paths(self, first: Path, inputs: list[object]) -> list[Path]:
        if first.suffix.lower() not in _PLOT_SUFFIXES:
            raise UsageError(f"--plot {first} must end in one of {', '.join(_PLOT_SUFFIXES)}.")
        if len(inputs) > _MOST_PLOTS:
            raise UsageError(f"--plot draws at most {_MOST_PLOTS} inputs. Give fewer, or leave it out.")
        paths = [numbered(first, number + 1) for number in range(len(inputs))]
        parts = (part for each in inputs for part in (each if isinstance(each, tuple) else [each]))
        files = list(filter(os.path.isfile, (str(each.name if isinstance(each, Media) else each) for each in parts)))
        for path in filter(Path.exists, paths):
            if any(map(path.samefile, files)):
                raise UsageError(f"--plot would overwrite the input {path}. Choose another name.")
        return paths

    def _save_plot(self, result: Out, path: Path) -> None:
        from matplotlib.figure import Figure

        self.plot(result, figure := Figure(layout="constrained"))
        with write_output(path) as partial:
            save_figure(figure, partial, dpi=110)


def save_figure(figure: "Figure", path: Path, dpi: int) -> None:
    # matplotlib warns of every character that its font lacks.
    with hidden_warnings():
        figure.savefig(path, dpi=dpi)
    # It also quotes each text in an SVG comment, whatever control codes that holds.
    if path.suffix.lower() == ".svg":
        path.write_text(fit_for_xml(path.read_text(encoding="utf-8")), encoding="utf-8")
