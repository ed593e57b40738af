"""Speech recognition: log-mel frames or a frozen encoder, a recurrent network and CTC."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Example, KnownText, LiveMicrophone
from rnnsuite.apps.speech.config import SpeechConfig, SpeechOptions
from rnnsuite.datamodules.settings import SpeechLoader

APP = App(
    name="speech",
    summary="write down what is said in a recording (BiLSTM-CTC)",
    config=SpeechConfig,
    loader=SpeechLoader,
    options=SpeechOptions,
    datamodule="rnnsuite.datamodules.speech:SpeechDataModule",
    module="rnnsuite.apps.speech.module:SpeechModule",
    predictor="rnnsuite.apps.speech.predictor:SpeechPredictor",
    scorer="rnnsuite.apps.speech.scorer:SpeechScorer",
    inputs="rnnsuite.apps.speech.inputs:SpeechInputs",
    writers={
        ".srt": "rnnsuite.apps.speech.writers:write_srt",
        ".vtt": "rnnsuite.apps.speech.writers:write_vtt",
        ".eaf": "rnnsuite.apps.speech.writers:write_elan",
        ".textgrid": "rnnsuite.apps.speech.writers:write_textgrid",
    },
    packages=("av", "praatio", "pympi-ling", "pysubs2", "rapidfuzz"),
    controls=(KnownText(), LiveMicrophone()),
    examples=dict.fromkeys(["speech", "speech-english", "speech-stream", OWN_EXAMPLE], (Example(file="numbers.ogg"),)),
)
__getattr__ = APP.export
