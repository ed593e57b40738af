"""Two layouts that research corpora come in: TU Dortmund's, and Cora's `.content` and `.cites`."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from rnnsuite.datamodules.formats.graph.graphs import Assembled, Edge, GraphRow, Node, assemble
from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.text import normalise_cell, quoted, read_lines
from rnnsuite.errors import DataError

Line = tuple[Place, list[str]]


def from_tu(files: dict[str, Path], encoding: str | None, problems: Problems) -> Assembled:
    """`files` are by the ends of their names: a, graph_indicator, node_labels and so on. Line n is about item n."""

    def lines(name: str, count: int | None = None) -> list[Line]:
        found = list(fields(files[name], encoding, ",")) if name in files else []
        if name in files and count not in (None, len(found)):
            message = f"It has {len(found):,} lines, where the other files call for {count:,}. Get the files again."
            raise SourceError(Place(str(files[name])), message)
        return found

    def features(kind: str, count: int) -> list[dict[str, float]]:
        found: list[dict[str, float]] = [{} for _ in range(count)]
        for own, (_, cells) in zip(found, lines(f"{kind}_labels", count), strict=False):
            own[f"label={' '.join(cells)}"] = 1.0
        attributes = lines(f"{kind}_attributes", count)
        flags = _are_flags(cells for _, cells in attributes)
        for own, (place, cells) in zip(found, attributes, strict=False):
            with problems.row(place):
                own |= _numbers(cells, flags)
        return found

    members, links = lines("graph_indicator"), lines("a")
    graphs = lines("graph_labels", len({cells[0] for _, cells in members}))
    wholes = [GraphRow(place, str(number), cells[0]) for number, (place, cells) in enumerate(graphs, 1)]
    nodes = [
        Node(place, cells[0], str(number), own)
        for number, ((place, cells), own) in enumerate(zip(members, features("node", len(members)), strict=True), 1)
    ]
    return assemble(nodes, _edges(links, features("edge", len(links)), problems), wholes, problems)


def from_citations(content: Path, cites: Path, encoding: str | None, problems: Problems) -> Assembled:
    """A line of `content` is an id, its features and its label. One of `cites` is a cited id and the citing one."""
    nodes, width, flags = [], None, _are_flags(cells[1:-1] for _, cells in fields(content, encoding))
    for place, cells in fields(content, encoding):
        with problems.row(place):
            if len(cells) != (width := width or len(cells)) or width < 2:
                raise DataError(f"The line has {len(cells):,} fields, and the first has {width:,}. Mend or remove it.")
            nodes.append(Node(place, "", cells[0], _numbers(cells[1:-1], flags), cells[-1]))
    links = [(place, cells[::-1]) for place, cells in fields(cites, encoding)]
    return assemble(nodes, _edges(links, [{}] * len(links), problems), [], problems)


def fields(path: Path, encoding: str | None, separator: str = "\t") -> Iterator[Line]:
    """The lines that are not blank, parted by the separator, or by spaces where they have none."""
    for number, line in read_lines(path, encoding):
        if line := normalise_cell(line):
            parts = [part.strip() for part in line.split(separator)] if separator in line else line.split()
            yield Place(str(path), number), parts


def _edges(lines: list[Line], features: list[dict[str, float]], problems: Problems) -> Iterator[Edge]:
    for (place, cells), own in zip(lines, features, strict=True):
        if len(cells) == 2:
            yield Edge(place, None, cells[0], cells[1], own)
        else:
            problems.bad_row(place, f"An edge is two ids, and this line has {len(cells):,}. Mend or remove it.")


def _are_flags(rows: Iterable[list[str]]) -> bool:
    return all(set(cells) <= {"0", "1"} for cells in rows)


def _numbers(cells: list[str], flags: bool) -> dict[str, float]:
    """Named by their positions. Of `flags`, such as mark a paper's words, only the ones are kept."""
    if flags:
        return {f"[{index}]": 1.0 for index, cell in enumerate(cells) if cell == "1"}
    found = {}
    for index, cell in enumerate(cells):
        try:
            found[f"[{index}]"] = number = float(cell)
        except ValueError:
            number = math.nan
        if not abs(number) < 1e30:
            raise DataError(f"The feature {quoted(cell)} is not a number. Correct it.")
    return found
