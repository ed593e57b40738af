"""Parquet files and `datasets` sets as rows. Class numbers become names, and media stay undecoded."""

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.json_values import parse_json
from rnnsuite.datamodules.formats.tables.rows import Row, check_sizes
from rnnsuite.datamodules.formats.text import file_errors
from rnnsuite.errors import DataError, Error
from rnnsuite.files import open_input

log = logging.getLogger(__name__)
_BATCH_SIZE = 256


def parquet_rows(path: Path) -> Iterator[Row]:
    import pyarrow.parquet

    remedy = "It may be damaged, or another kind of file under this name. Save it again."
    with file_errors(path), open_input(path) as file, _failure(str(path), "Parquet file", remedy):
        parquet = pyarrow.parquet.ParquetFile(file)
        notes = json.loads((parquet.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
        yield from _rows(str(path), parquet.iter_batches(_BATCH_SIZE), notes.get("info", {}).get("features", {}))


def dataset_rows(name: str, dataset: Any) -> Iterator[Row]:
    with _failure(name, "set", "Build or save it again."):
        features = dataset.features.to_dict() if dataset.features else {}
        yield from _rows(name, dataset.with_format("arrow").iter(_BATCH_SIZE), features)


def is_saved_set(folder: Path) -> bool:
    """Whether `save_to_disk` wrote this folder."""
    is_one_split = (folder / "state.json").is_file() and (folder / "dataset_info.json").is_file()
    return is_one_split or (folder / "dataset_dict.json").is_file()


def load_saved_set(folder: Path) -> Any:
    with _quiet_datasets() as datasets, _failure(str(folder), "saved set", "Save it again."):
        return datasets.load_from_disk(str(folder))


def load_hub_set(source: str) -> Any:
    """`source` is `hf:NAME[:CONFIG]`."""
    name, _, config = source.removeprefix("hf:").partition(":")
    remedy = "Check the name and the connection, and write hf:NAME:CONFIG where the set has several configs."
    log.info("Fetching %s", source)
    with _quiet_datasets() as datasets, _failure(source, "set", remedy):
        return datasets.load_dataset(name, config or None)


def _rows(name: str, batches: Iterable[Any], features: dict[str, Any]) -> Iterator[Row]:
    coded = {column for column, feature in features.items() if _is_coded(feature)}
    records = (record for batch in batches for record in batch.to_pylist())
    for number, cells in enumerate(records, 1):
        place = Place(name, number)
        check_sizes(place, cells.values())
        try:
            yield Row(place, cells | {name: _decoded(cells[name], features[name]) for name in coded & cells.keys()})
        except DataError as error:
            yield Row(place, {}, str(error))


def _is_coded(feature: Any) -> bool:
    """Whether there is a `ClassLabel` or `Json` anywhere in a feature, which is given in its JSON form."""
    if isinstance(feature, dict):
        return feature.get("_type") in ("ClassLabel", "Json") or any(map(_is_coded, feature.values()))
    return isinstance(feature, list) and any(map(_is_coded, feature))


def _decoded(value: Any, feature: Any) -> Any:
    if isinstance(feature, list) and feature:
        feature = feature[0]
    if not isinstance(feature, dict):
        return value
    kind = feature.get("_type")
    if kind == "Json" and isinstance(value, str):
        return parse_json(value)
    if kind == "ClassLabel" and isinstance(value, int):
        return feature["names"][value] if value >= 0 else None  # -1 marks a row with no label
    if kind and "feature" in feature:
        return _decoded(value, feature["feature"])
    if isinstance(value, list):
        return [_decoded(each, feature) for each in value]
    if isinstance(value, dict) and not kind:
        return {name: _decoded(each, feature.get(name)) for name, each in value.items()}
    return value


@contextmanager
def _failure(name: str, what: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except Exception as error:  # these libraries raise many unrelated types for bad content
        cause = " ".join(str(error.__cause__ or error).split())[:400].rstrip(".")
        raise SourceError(Place(name), f"The {what} cannot be read ({cause}). {remedy}") from None


@contextmanager
def _quiet_datasets() -> Iterator[Any]:
    """The `datasets` module, with its bars and notices off until the block ends."""
    import datasets
    from huggingface_hub import utils as hub

    levels = {logger: logger.level for logger in map(logging.getLogger, ("datasets", "huggingface_hub"))}
    bars = [library for library in (datasets, hub) if not library.are_progress_bars_disabled()]
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    for library in bars:
        library.disable_progress_bars()
    try:
        yield datasets
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
        for library in bars:
            library.enable_progress_bars()
