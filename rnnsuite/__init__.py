"""Recurrent networks for text, speech, pictures and handwriting. Importing this imports no torch."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from rnnsuite.aliases import MovedModules
from rnnsuite.errors import CheckpointError, DataError, Error, UsageError

if TYPE_CHECKING:
    from rnnsuite.aligning import align
    from rnnsuite.checking import Check, check
    from rnnsuite.evaluation import Evaluation, evaluate
    from rnnsuite.experiments import Findings, lab
    from rnnsuite.exporting import Export, export
    from rnnsuite.loading import catalogue, info, load
    from rnnsuite.prediction import predict_file
    from rnnsuite.reviewing import Review, review
    from rnnsuite.serving import serve
    from rnnsuite.training import Run, distill, finetune, resume, train

sys.meta_path.append(MovedModules())

__version__ = "0.1.0"
__all__ = [
    "Check",
    "CheckpointError",
    "DataError",
    "Error",
    "Evaluation",
    "Export",
    "Findings",
    "Review",
    "Run",
    "UsageError",
    "align",
    "catalogue",
    "check",
    "distill",
    "evaluate",
    "export",
    "finetune",
    "info",
    "lab",
    "load",
    "predict_file",
    "resume",
    "review",
    "serve",
    "train",
]
# A call is imported when it is first used, by when the command line is ready for Ctrl-C.
_HOMES = {
    "aligning": "align",
    "checking": "Check check",
    "evaluation": "Evaluation evaluate",
    "experiments": "Findings lab",
    "exporting": "Export export",
    "loading": "catalogue info load",
    "prediction": "predict_file",
    "reviewing": "Review review",
    "serving": "serve",
    "training": "Run distill finetune resume train",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                return globals().setdefault(name, getattr(import_module(f"{__name__}.{module}"), name))
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
