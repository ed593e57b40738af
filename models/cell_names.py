"""The names of the cells, apart from their code, so that settings and --help need no torch."""

CELLS = (
    "srn",
    "srn-logistic",
    "linear",
    "residual",
    "lstm",
    "lstm-no-forget",
    "lstm-coupled",
    "lstm-peephole",
    "gru-classic",
    "gru",
    "tdnn",
)
GATED = tuple(cell for cell in CELLS if cell.startswith(("lstm", "gru")))
