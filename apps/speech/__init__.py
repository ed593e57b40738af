"""Speech recognition: log-mel frames, a recurrent network and CTC."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import LiveMicrophone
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
    packages=("av",),
    controls=(LiveMicrophone(),),
)
__getattr__ = APP.export
