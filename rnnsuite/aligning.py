"""Finding the times of a known transcript. The work is the speech app's, which imports numpy and so is loaded late."""

import logging
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rnnsuite.checkpoints.places import ModelName
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import UsageError
from rnnsuite.files import keeping_inputs
from rnnsuite.loading import as_predictor
from rnnsuite.terminal import count, reporting

if TYPE_CHECKING:
    from rnnsuite.apps.common.predictor import Predictor
    from rnnsuite.apps.speech.script import Text
    from rnnsuite.apps.speech.transcript import Alignment

log = logging.getLogger(__name__)


@reporting()
@keeping_inputs()
def align(
    model: "ModelName | Predictor",
    audio: Any,
    text: "Text | None" = None,
    output: str | os.PathLike[str] | None = None,
    *,
    tier: str | tuple[str, ...] = (),
    encoding: str | None = None,
    device: str = "auto",
) -> "Alignment":
    """The time of each word and line of `text` in `audio`, which is a path, a file's bytes or `(samples, rate)`.

    `text` is a plain file, subtitles, an ELAN file or a TextGrid; or it is the text itself, or a list of its lines.
    By default it is the .txt file beside the recording. Every kind of `output` but .txt is data for `train`.
    """
    from rnnsuite.apps.speech.alignment import align_text
    from rnnsuite.apps.speech.config import SpeechOptions
    from rnnsuite.apps.speech.predictor import SpeechPredictor
    from rnnsuite.apps.speech.script import read_script
    from rnnsuite.prediction.output import check_output

    is_file = isinstance(audio, str | os.PathLike)
    audio = os.path.expanduser(audio) if is_file else audio  # noqa: PTH111
    if isinstance(audio, Iterator):
        raise UsageError("`align` reads its sound twice, so it takes no stream. Pass a path, bytes or (samples, rate).")
    if text is None:
        text = Path(audio).parent / f"{Path(audio).stem}.txt" if is_file else Path()
        if not text.is_file():
            raise UsageError("There is no .txt file beside the recording. Name the file of what is said with --text.")
    reading = Reading.of({"tier": tier, "encoding": encoding}, "--")
    if not isinstance(predictor := as_predictor(model, device), SpeechPredictor):
        raise UsageError(f"`align` needs a speech model, and this is a {predictor.app.name} model. Try speech-english.")
    path = Path(output).expanduser() if output else None
    check_output(predictor, path, None, [audio, text])
    found = align_text(predictor, audio, read_script(text, reading), SpeechOptions())
    if unmatched := [line for line in found.lines if line.unmatched]:
        most = " Check that the text is this recording's, and that the model knows its language."
        log.warning(
            f"{count(len(unmatched), 'line')} of {len(found.lines):,} did not match the sound. The first, at "
            f"{unmatched[0].start:.1f} s: {unmatched[0].text[:60]!r}.{most * (2 * len(unmatched) > len(found.lines))}"
        )
    if path:
        _write(predictor, found, path)
    return found


def _write(model: "Predictor", found: "Alignment", path: Path) -> None:
    """A table has a row for each line, and the other kinds of file hold the whole result."""
    from rnnsuite.apps.common.inputs import Item
    from rnnsuite.apps.common.outputs.answers import Predictions
    from rnnsuite.apps.speech.manifest import Manifest
    from rnnsuite.apps.speech.writers import relative_path
    from rnnsuite.prediction.output import write_predictions

    if (ending := path.suffix.lower()) not in model.app.writers:
        found = replace(found, audio=found.audio and relative_path(found.audio, path.parent))
    whole = ending in (*model.app.writers, ".json")
    write_predictions(Predictions(model, [(Item(None, {}), found)], []) if whole else Manifest.of(model, found), path)
