"""Labelling the nodes of a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, get_type_hints

import numpy as np

from rnnsuite.apps.common.outputs.plotting import PlottingPredictor
from rnnsuite.apps.common.predictor import Result, as_text, unlisted
from rnnsuite.apps.tree import APP
from rnnsuite.apps.tree.config import TreeOptions
from rnnsuite.apps.tree.drawing import draw, outline
from rnnsuite.datamodules.codecs.text.features import ClassifierCodecs
from rnnsuite.datamodules.codecs.text.words import split_words
from rnnsuite.datamodules.codecs.trees import balanced_tree, batch_trees, tree_example
from rnnsuite.datamodules.formats.records import Place, Tree
from rnnsuite.datamodules.formats.text import normalise_cell
from rnnsuite.datamodules.formats.trees.brackets import has_labels, parse, to_brackets

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class LabelledTree(Result):
    """`label`, `score` and `scores` are the root's, and `tree` has every node's label, in brackets."""

    text: str
    label: str | None
    score: float | None
    scores: dict[str, float]
    tree: str
    nodes: Tree = unlisted()
    node_scores: list[float] = unlisted()

    def __str__(self) -> str:
        return "\n".join(outline(self.nodes, self.node_scores))


class Parsed(NamedTuple):
    text: str
    tree: Tree


class TreePredictor(PlottingPredictor[Parsed, LabelledTree, ClassifierCodecs, TreeOptions]):
    """An input is a tree in brackets, with or without labels, or a plain text, which gets a balanced tree."""

    app = APP
    codec_types = get_type_hints(ClassifierCodecs)
    columns = ("label", "score", "tree")

    def prepare(self, item: object, options: TreeOptions) -> Parsed:
        if isinstance(item, Tree):
            return Parsed("", item)
        given = as_text(item)
        if (text := normalise_cell(given)).startswith("("):
            return Parsed(given, parse(text, Place(""), has_labels(text, self.codecs["labels"].rows)))
        return Parsed(given, balanced_tree(split_words(text)))

    def infer(self, prepared: Sequence[Parsed], options: TreeOptions) -> list[LabelledTree]:
        trees, names = [tree for _, tree in prepared if tree.words], self.codecs["labels"].names
        outputs = iter(self.batched(trees, [len(tree.words) for tree in trees], self._probs))
        results = []
        for text, tree in prepared:
            if not tree.words:
                results.append(LabelledTree(text, None, None, {}, "", tree, []))
                continue
            probs = next(outputs)
            labels, scores = tuple(names[row] for row in probs.argmax(axis=1)), probs.max(axis=1).tolist()
            root, nodes = dict(zip(names, probs[-1].tolist(), strict=True)), replace(tree, labels=labels)
            results.append(LabelledTree(text, labels[-1], scores[-1], root, to_brackets(nodes), nodes, scores))
        return results

    def plot(self, result: LabelledTree, figure: "Figure") -> None:
        draw(result.nodes, self.codecs["labels"].names, figure)

    def _probs(self, trees: list[Tree]) -> Iterator[np.ndarray]:
        """For each tree, (nodes, labels)."""
        batch = batch_trees([tree_example(tree, self.codecs) for tree in trees])
        rows = batch.pop("rows")
        return iter(np.split(np.exp(self.run("forward", **batch)[rows]), np.cumsum([len(t.words) for t in trees])[:-1]))
