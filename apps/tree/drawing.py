"""A labelled tree as lines of text, and as a picture."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rnnsuite.datamodules.formats.records import Tree
from rnnsuite.errors import UsageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Deeper lines are not indented further, or a deep tree's drawing would grow with the square of its size.
_MOST_INDENTED = 40
_MOST_PLOTTED = 200


def outline(tree: Tree, scores: Sequence[float]) -> Iterator[str]:
    """A line for each node, below its parent."""
    waiting = [(len(scores) - 1, 0, "", "")] if scores else []
    while waiting:
        node, depth, own, below = waiting.pop()
        note = f"[{depth}] " if depth > _MOST_INDENTED else ""
        yield f"{own}{note}{tree.labels[node]} ({scores[node]:.2f})  {tree.words[node]}".rstrip()
        for number, child in enumerate(reversed(tree.children[node])):
            branch, stem = ("├─ ", "│  ") if number else ("└─ ", "   ")
            waiting.append((child, depth + 1, below + branch, below + stem * (depth < _MOST_INDENTED)))


def draw(tree: Tree, labels: Sequence[str], figure: "Figure") -> None:
    """Words along the bottom, and each node above the middle of its children, coloured by its place in `labels`."""
    from matplotlib import colormaps

    leaves = tree.leaves()
    if len(leaves) > _MOST_PLOTTED:
        raise UsageError(f"A plot shows trees of {_MOST_PLOTTED} words at most, and this has {len(leaves):,}.")
    x, y = {node: float(at) for at, node in enumerate(leaves)}, dict.fromkeys(leaves, 0)
    axes = figure.add_subplot()
    for node, children in enumerate(tree.children):
        if children:
            x[node], y[node] = (x[children[0]] + x[children[-1]]) / 2, 1 + max(y[child] for child in children)
        for child in children:
            axes.plot([x[child], x[child], x[node]], [y[child], y[node], y[node]], color="0.6", linewidth=1)
        colour = colormaps["RdYlBu"](0.15 + 0.7 * labels.index(tree.labels[node]) / max(1, len(labels) - 1))
        box = {"boxstyle": "round", "facecolor": colour, "edgecolor": "0.4"}
        axes.text(x[node], y[node], tree.labels[node], ha="center", va="center", bbox=box, parse_math=False)
    axes.set_xticks(range(len(leaves)), [tree.words[node][:30] for node in leaves], parse_math=False)
    height, longest = max(y.values(), default=0), max(len(text[:30]) for text in (*tree.labels, *tree.words, ""))
    axes.set(yticks=[], frame_on=False, xlim=(-0.6, len(leaves) - 0.4), ylim=(-0.4, height + 0.4))
    axes.tick_params(length=0, labelsize=11)
    figure.set_size_inches(0.5 + len(leaves) * (0.3 + 0.075 * longest), 1 + 0.45 * min(height, 60))
