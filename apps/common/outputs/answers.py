"""What a writer is given: each input with its result, and the plain forms of such a pair."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rnnsuite.apps.common.inputs import Item
from rnnsuite.apps.common.predictor import Predictor, Result
from rnnsuite.datamodules.formats.problems import SourceError
from rnnsuite.errors import DataError
from rnnsuite.terminal import as_json

Answer = tuple[Item, Result | DataError]


@dataclass(frozen=True)
class Predictions:
    """`answers` can be gone through once. `columns` are the input's own, and empty where it was no table."""

    model: Predictor
    answers: Iterable[Answer]
    columns: list[str]

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each input's own cells, and its result's as `predicted_*`."""
        # A table that was predicted for before keeps those columns too.
        model, prefix, number = self.model, "predicted_", 1
        while any(f"{prefix}{name}" in self.columns for name in (*model.columns, "error")):
            number += 1
            prefix = f"predicted_{number}_"
        for item, result in self.answers:
            if isinstance(result, Result) and (own := result.row()) is not None:
                yield item.cells | own
                continue
            values = as_dict(item, result) if isinstance(result, DataError) else result.cells()
            names = [
                *model.columns,
                *(name for name in (*model.optional_columns, "unfamiliar", "error") if name in values),
            ]
            yield item.cells | {f"{prefix}{name}": values.get(name) for name in names}

    def results(self) -> Iterator[Result]:
        """For a file that has no place for an error, which is then raised."""
        for _, result in self.answers:
            if isinstance(result, DataError):
                raise result
            yield result


def with_place(item: Item, error: DataError) -> DataError:
    return error if isinstance(error, SourceError) or not item.place else DataError(f"{item.place}: {error}")


def as_dict(item: Item, result: Result | DataError) -> dict[str, Any]:
    values = {"error": str(result)} if isinstance(result, DataError) else result.to_dict()
    return {"file": item.file, **values} if item.file else values


def as_line(item: Item, result: Result | DataError) -> str:
    if isinstance(result, DataError):
        return as_json(as_dict(item, result))
    return f"{item.file}: {result}" if item.file else str(result)
