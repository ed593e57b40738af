"""Which files hold a source's graphs, and which of their nodes or graphs are in which split."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.folders import SPLITS, by_split, data_files, nothing_to_read, split_of
from rnnsuite.datamodules.formats.graph.graph_corpora import fields, from_citations, from_tu
from rnnsuite.datamodules.formats.graph.graph_tables import TrainedColumns, from_rows, from_tables
from rnnsuite.datamodules.formats.graph.graphs import Assembled, Target
from rnnsuite.datamodules.formats.problems import NoRowsError, Problems, SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.sources import Part, local_path, read_splits
from rnnsuite.datamodules.formats.tables import WORKBOOKS, is_table, read_table
from rnnsuite.datamodules.formats.tables.workbooks import sheet_names
from rnnsuite.datamodules.formats.text import quoted, suffix_of
from rnnsuite.datamodules.settings import Reading

_TU = re.compile(r"(?:.*_)?(a|graph_indicator|(?:graph|node|edge)_(?:labels|attributes))\.txt(?:\.gz)?")
_TABLE = re.compile(
    r"(?:.*[-_. ])?(?:(?P<nodes>nodes?|vertices)|(?P<edges>edges?|links)|(?P<graphs>graphs))(?:_?list)?\..*"
)
_PAIRS = [("a", "graph_indicator"), ("content", "cites"), ("nodes", "edges")]


def read(source: object, reading: Reading, problems: Problems) -> dict[str, Iterator[Target]]:
    if (path := local_path(source)) and path.exists() and _layout(path):
        targets = read_graphs(path, reading, problems).targets
        return _by_split(targets, path if path.is_dir() else path.parent, reading, problems)

    def is_data(path: Path) -> bool:
        return bool(_layout(path)) if path.is_dir() else is_table(path)

    parts = read_splits(source, is_data, lambda part: read_graphs(part, reading, problems).targets)
    if "all" in parts:
        return _by_split(list(parts["all"]), None, reading, problems)
    return {split: _labelled((target for target, _ in targets), problems) for split, targets in parts.items()}


def read_graphs(part: Part, reading: Reading, problems: Problems, trained: TrainedColumns | None = None) -> Assembled:
    """A folder, any one of its files, or a table with a graph in each row.

    `trained` is given for prediction, where no label is read.
    """
    files = _layout(part) if isinstance(part, Path) else {}
    if "a" in files:
        return from_tu(files, reading.encoding, problems)
    if "content" in files:
        return from_citations(files["content"], files["cites"], reading.encoding, problems)
    if isinstance(part, Path) and part.is_dir() and not files:
        if len(found := data_files(part, is_table)) != 1:
            raise nothing_to_read(part, "pair of tables named nodes and edges, TU files, or .content and .cites files")
        part = found[0]
    tables: dict[str | None, tuple[Part, Reading]] = {role: (path, reading) for role, path in files.items()}
    if not files and isinstance(part, Path) and suffix_of(part) in WORKBOOKS:
        tables = {_role(Path(f"{name}.xlsx")): (part, replace(reading, sheet=name)) for name in sheet_names(part)}
    if not {"nodes", "edges"} <= tables.keys():
        return from_rows(read_table(part, reading, problems), reading, problems, trained)
    nodes, edges = read_table(*tables["nodes"], problems), None
    with suppress(NoRowsError):
        edges = read_table(*tables["edges"], problems)
    wholes = read_table(*tables["graphs"], problems) if "graphs" in tables else None
    return from_tables(nodes, edges, wholes, reading, problems, trained)


def distinct(sources: Iterable[Any]) -> list[Any]:
    """Several files of one folder's graphs name those graphs once."""
    found: dict[Any, Any] = {}
    for number, source in enumerate(sources):
        path = local_path(source)
        is_a_part = path and os.path.isfile(path) and _role(path) and _layout(path)  # noqa: PTH113
        found.setdefault(path.absolute().parent if path and is_a_part else number, source)
    return list(found.values())


def _role(path: Path) -> str | None:
    name = path.name.lower()
    if suffix_of(path) in (".content", ".cites"):
        return suffix_of(path)[1:]
    if tu := _TU.fullmatch(name):
        return tu[1]
    table = _TABLE.fullmatch(name) if is_table(path) or suffix_of(path) == ".txt" else None
    return table.lastgroup if table else None


def _layout(path: Path) -> dict[str, Path]:
    """The files that make up the graphs, by their roles. Empty where `path` is not such a folder, or a file of one."""
    if not path.is_dir() and not _role(path):
        return {}
    roles = defaultdict(list)
    for file in data_files(path if path.is_dir() else path.parent, lambda each: bool(_role(each))):
        roles[str(_role(file))].append(file)
    if not (pair := next((pair for pair in _PAIRS if set(pair) <= roles.keys()), None)):
        return {}
    for role, files in roles.items():
        if len(files) > 1:
            message = (
                f"Both {files[0].name} and {files[1].name} could hold the {role}. Keep one set of graphs a folder."
            )
            raise SourceError(Place(str(files[0].parent)), message)
    others = {role for each in _PAIRS if each != pair for role in each}
    return {role: files[0] for role, files in roles.items() if role not in others}


def _by_split(
    found: list[tuple[Target, str]], folder: Path | None, reading: Reading, problems: Problems
) -> dict[str, Iterator[Target]]:
    """By the folder's `train.ids` and so on, else by a column `split`. Where there is a train, the rest is context."""
    listings = by_split(data_files(folder, lambda path: suffix_of(path) == ".ids")) if folder else {}
    splits: dict[str, list[Target]] = defaultdict(list)
    named = defaultdict(list)
    for target, split in found:
        named[target.id].append(target)
        if split and not listings:
            if not (known := split_of(split)):
                problems.bad_row(target.place, f"The split {quoted(split)} is none of {', '.join(SPLITS)}. Correct it.")
            splits[known[0] if known else "none"].append(target)
    for split, paths in listings.items():
        for place, ids in chain(*(fields(path, reading.encoding) for path in paths)):
            if len(chosen := named.get(name := " ".join(ids), [])) == 1:
                splits[split] += chosen
            else:
                fault = "Several graphs have a node" if chosen else "No node or labelled graph has the id"
                problems.bad_row(place, f"{fault} {quoted(name)}. Correct it, or remove the line.")
    if "train" not in splits:
        taken = {id(target) for targets in splits.values() for target in targets}
        splits["train" if splits else "all"] = [target for target, _ in found if id(target) not in taken]
    return {split: _labelled(targets, problems) for split, targets in splits.items() if split != "none"}


def _labelled(targets: Iterable[Target], problems: Problems) -> Iterator[Target]:
    waiting = []
    for target in targets:
        if target.label:
            yield target
        else:
            waiting.append(target)
    if waiting:
        kind = "graphs" if waiting[0].node is None else "nodes"
        problems.warn(waiting[0].place, f"{len(waiting):,} of the {kind} have no label yet, and are not learned from.")
