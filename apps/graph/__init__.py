"""Labels for the nodes of a graph, or for whole graphs."""

from rnnsuite.apps.common.app import App
from rnnsuite.apps.common.controls import OWN_EXAMPLE, Example
from rnnsuite.apps.graph.config import GraphConfig
from rnnsuite.datamodules.settings import GraphLoader

APP = App(
    name="graph",
    summary="label nodes or whole graphs (gated network, GCN or GAT)",
    config=GraphConfig,
    loader=GraphLoader,
    datamodule="rnnsuite.datamodules.graph:GraphDataModule",
    module="rnnsuite.apps.graph.module:GraphModule",
    predictor="rnnsuite.apps.graph.predictor:GraphPredictor",
    scorer="rnnsuite.apps.graph.scorer:GraphScorer",
    inputs="rnnsuite.apps.graph.inputs:GraphInputs",
    examples={
        OWN_EXAMPLE: (Example(file="test.jsonl"),),
    },
)
__getattr__ = APP.export
