"""Recurrent networks for text, speech, pictures and handwriting. Importing this imports no torch."""

import sys

from rnnsuite.aliases import MovedModules
from rnnsuite.aligning import align
from rnnsuite.checking import Check, check
from rnnsuite.errors import CheckpointError, DataError, Error, UsageError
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
