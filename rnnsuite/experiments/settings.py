"""The experiments' settings, apart from their code so that `--help` needs no torch."""

from dataclasses import dataclass

from rnnsuite.models.cell_names import CELLS, GATED
from rnnsuite.settings import Settings, option

RECURRENT = tuple(cell for cell in CELLS if cell != "tdnn")


@dataclass(frozen=True, kw_only=True)
class Experiment(Settings):
    hidden_size: int = option(32, "the state's size", least=1, most=256)
    seed: int = option(0, "seeds the weights and the made-up data", least=0, below=2**32)


@dataclass(frozen=True, kw_only=True)
class Gradients(Experiment):
    """How far back an error reaches, what clipping saves, and which cells remember."""

    cell: tuple[str, ...] = option((), "the cells (default: all; srn, lstm and gru are trained)", choices=RECURRENT)
    scale: tuple[float, ...] = option(
        (0.5, 1.0, 2.0, 4.0), "the largest singular values of U to try", above=0, most=100
    )
    length: int = option(100, "the distance in time", least=2, most=1000)
    clip: float = option(1.0, "the greatest norm of a clipped gradient", above=0)
    steps: int = option(400, "training steps of each network; 0 trains none", least=0)


@dataclass(frozen=True, kw_only=True)
class Gates(Experiment):
    """What the gates of a trained LSTM or GRU do along an input."""

    cell: str = option("lstm", "the cell that learns to recall a marked digit", choices=GATED)
    hidden_size: int = option(16, "the state's size", least=1, most=256)
    steps: int = option(800, "training steps", least=1)
    model: str | None = option(None, "look into this model of text instead: a run, a checkpoint or a shipped name")
    text: str | None = option(None, "the input: a sentence for --model, or else digits with * before some")


@dataclass(frozen=True, kw_only=True)
class Addition(Experiment):
    """A network learns to add numbers from their digits."""

    cell: str = option("lstm", "the recurrent cell", choices=CELLS)
    digits: int = option(3, "digits of the numbers that it learns from", least=2, most=15)
    steps: int = option(800, "training steps", least=1)


@dataclass(frozen=True, kw_only=True)
class Online(Experiment):
    """Real-time recurrent learning on a stream, beside full and truncated backpropagation."""

    cell: str = option("srn", "the recurrent cell", choices=CELLS)
    hidden_size: int = option(16, "the state's size", least=1, most=64)
    length: int = option(3000, "steps of the stream", least=100, most=100_000)
    delay: int = option(5, "the network must repeat the bit that came this many steps before", least=0, most=50)
    truncate: int = option(3, "truncated backpropagation goes back this many steps", least=1, most=1000)


EXPERIMENTS: dict[str, type[Experiment]] = {
    "gradients": Gradients,
    "gates": Gates,
    "addition": Addition,
    "online": Online,
}
