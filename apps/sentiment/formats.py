"""A classification in the formats of `--format`."""

from functools import partial

from rnnsuite.apps.common.outputs.annotations import Classes
from rnnsuite.apps.common.outputs.doccano import examples
from rnnsuite.apps.common.outputs.label_studio import tasks
from rnnsuite.apps.sentiment.predictor import Classification


def _classes(result: Classification) -> Classes:
    if result.labels is not None:
        return Classes(result.text, result.labels, result.score, multi_label=True)
    return Classes(result.text, [] if result.label is None else [result.label], result.score)


label_studio, doccano = partial(tasks, _classes), partial(examples, _classes)
