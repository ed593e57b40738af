"""Labels for the phrases of a tree."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Example
from rnnsuite.apps.tree.config import TreeConfig, TreeOptions
from rnnsuite.datamodules.settings import WordLoader

APP = App(
    name="tree",
    summary="label every node of a tree (recursive network or Tree-LSTM)",
    config=TreeConfig,
    loader=WordLoader,
    options=TreeOptions,
    datamodule="rnnsuite.datamodules.tree:TreeDataModule",
    module="rnnsuite.apps.tree.module:TreeModule",
    predictor="rnnsuite.apps.tree.predictor:TreePredictor",
    scorer="rnnsuite.apps.tree.scorer:TreeScorer",
    inputs="rnnsuite.apps.tree.inputs:TreeInputs",
    examples={
        OWN_EXAMPLE: (Example("((the film) (was (not (very dull))))"),),
    },
)
__getattr__ = APP.export
