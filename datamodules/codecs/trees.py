"""A tree as the arrays of a binary one. Training and prediction both encode through this."""

from collections.abc import Sequence

import numpy as np

from rnnsuite.datamodules.codecs.text.features import TREE, WordCodecs
from rnnsuite.datamodules.codecs.text.words import fold
from rnnsuite.datamodules.formats.records import Place, Tree
from rnnsuite.datamodules.pipeline.batches import Batch, Example


def leaves_of(tree: Tree) -> list[str]:
    """The words as they are looked up, in the order of their nodes. Treebanks put a backslash before / and *."""
    return [fold(word).replace("\\", "") or word for word in tree.words if word]


def tree_example(tree: Tree, codecs: WordCodecs) -> Example:
    """children: (nodes, 2). A node with more children is built from the left, through nodes of its own.

    rows: which of those nodes each of the tree's is. The features have a row for each leaf.
    """
    children: list[tuple[int, int]] = []
    rows: list[int] = []
    for below in tree.children:
        left, *others = [rows[child] for child in below] or [-1]
        for right in others or [-1]:
            children.append((left, right))
            left = len(children) - 1
        rows.append(left)
    structure = {"rows": np.array(rows, np.int32), "children": np.array(children, np.int32)}
    return structure | TREE.encode(leaves_of(tree), codecs)


def batch_trees(examples: Sequence[Example]) -> Batch:
    """Trees as one list of nodes, with no padding."""
    sizes = [len(example["children"]) for example in examples]
    batch = {}
    for name in examples[0]:
        arrays = [example[name].astype(np.int64) for example in examples]
        if name in ("rows", "children"):
            arrays = [np.where(a < 0, a, a + first) for a, first in zip(arrays, np.cumsum([0, *sizes]), strict=False)]
        elif arrays[0].ndim == 2:
            widest = max(array.shape[1] for array in arrays)
            arrays = [np.pad(array, ((0, 0), (0, widest - array.shape[1]))) for array in arrays]
        batch[name] = np.concatenate(arrays)
    return batch


def balanced_tree(words: Sequence[str]) -> Tree:
    """For a text that has no brackets: neighbours are joined in pairs, and then those pairs, up to one root."""
    children: list[tuple[int, ...]] = [()] * len(words)
    level = list(range(len(words)))
    while len(level) > 1:
        pairs = list(zip(level[::2], level[1::2], strict=False))
        level = [*range(len(children), len(children) + len(pairs)), *level[2 * len(pairs) :]]
        children += pairs
    return Tree(Place(""), ("",) * len(children), (*words, *[""] * (len(children) - len(words))), tuple(children))
