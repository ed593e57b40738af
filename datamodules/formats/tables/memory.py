"""Records, DataFrames and `datasets` sets as rows. Their libraries are known by shape, and never imported."""

import io
import os
import wave
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.tables.arrow import dataset_rows
from rnnsuite.datamodules.formats.tables.json_values import MAX_NESTING
from rnnsuite.datamodules.formats.tables.rows import Row, check_sizes, row_of
from rnnsuite.errors import DataError, UsageError


class InMemory(NamedTuple):
    """One split of data that is not a file of ours to parse, with the name that messages call it by."""

    name: str
    data: Any

    def rows(self) -> Iterator[Row]:
        if hasattr(self.data, "with_format"):
            yield from dataset_rows(self.name, self.data)
            return
        for number, record in enumerate(_records(self.data), 1):
            place = Place(self.name, number)
            try:
                row = row_of(place, _plain(record))
            except DataError as error:
                row = Row(place, {}, str(error))
            check_sizes(place, row.cells.values())
            yield row


def _records(data: Any) -> Iterator[Any]:
    if hasattr(data, "itertuples"):
        rows = data.astype(object).where(data.notna(), None).itertuples(index=False, name=None)
        if list(data.columns) == list(range(len(data.columns))):
            return iter(rows)
        names = list(map(str, data.columns))
        return (dict(zip(names, row, strict=True)) for row in rows)
    if isinstance(data, Mapping):
        columns = list(data.values())
        if all(hasattr(c, "__len__") and not isinstance(c, str) and len(c) == len(columns[0]) for c in columns):
            return (dict(zip(data, row, strict=True)) for row in zip(*columns, strict=True))
    elif isinstance(data, Sequence):
        return iter(data)
    raise UsageError(
        f"This {type(data).__name__} cannot be read as data. "
        "Give a path, a list of dicts, a DataFrame, or a datasets.Dataset."
    )


def _plain(value: Any, depth: int = 0) -> Any:
    """A value in JSON's types, with a picture or samples as a `{bytes, path}` cell."""
    if value is None or isinstance(value, str | int | float | bytes):
        return value
    if depth >= MAX_NESTING:
        raise DataError(f"The record is nested deeper than the limit of {MAX_NESTING} levels. Flatten it.")
    if isinstance(value, Mapping):
        if "array" in value and "sampling_rate" in value:
            return {"bytes": _wav(value["array"], value["sampling_rate"]), "path": None}
        return {str(key): _plain(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, depth + 1) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    if hasattr(value, "tolist"):
        return _plain(value.tolist(), depth + 1)
    if hasattr(value, "getexif"):
        return {"bytes": _picture(value), "path": None}
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _picture(image: Any) -> bytes:
    content = io.BytesIO()
    try:
        image.save(content, "TIFF" if image.mode in ("CMYK", "F") else "PNG", exif=image.getexif())
    except (OSError, ValueError) as error:
        raise DataError(f"The picture cannot be read ({error}). Give its file's path.") from None
    return content.getvalue()


def _wav(array: Any, rate: Any) -> bytes:
    samples = np.asarray(array)
    if samples.ndim != 1 or samples.dtype.kind != "f" or not isinstance(rate, int | np.integer) or rate < 1:
        raise DataError("The audio is not one channel of floats with a whole sampling rate. Give its file's path.")
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, int(rate), 0, "NONE", ""))
        file.writeframes((np.nan_to_num(samples).clip(-1, 1) * 32767).round().astype("<i2").tobytes())
    return content.getvalue()
