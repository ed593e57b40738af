"""A table's series and outside inputs, as the scaled numbers that a forecaster reads."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from rnnsuite.datamodules.codecs.vocabulary import Names
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.formats.time_series.categories import code_of
from rnnsuite.datamodules.formats.time_series.series import VALUE_COLUMN, Series
from rnnsuite.errors import DataError

log = logging.getLogger(__name__)
_MOST_CATEGORIES = 100


@dataclass(frozen=True)
class Scaling(Names):
    """Each column's mean and deviation over the training rows, and which of them were `signed`: ever negative."""

    means: list[float]
    deviations: list[float]
    signed: list[str] = field(default_factory=list)

    @classmethod
    def fit(cls, names: Sequence[str], rows: np.ndarray) -> Self:
        known = np.ma.masked_invalid(rows)
        means, deviations = np.ma.filled(known.mean(axis=0), 0), np.ma.filled(known.std(axis=0), 0)
        signed = [name for name, column in zip(names, rows.T, strict=True) if (column < 0).any()]
        return cls(list(names), means.tolist(), np.where(deviations, deviations, 1).tolist(), signed)

    def columns_in(self, names: Sequence[str]) -> list[int]:
        """Where each of the codec's own names is among `names`, in any letter case."""
        return _places(self.names, names)

    def scaled(self, names: Sequence[str], values: np.ndarray) -> np.ndarray:
        """(steps, names) to (steps, the codec's own names)."""
        return (values[:, self.columns_in(names)] - self.means) / self.deviations

    def unscaled(self, values: np.ndarray) -> np.ndarray:
        """(..., names, any) in the table's units. Added before it is multiplied, a scaled 0 comes back exactly."""
        return (values + np.divide(self.means, self.deviations)[:, None]) * np.array(self.deviations)[:, None]


@dataclass(frozen=True)
class OutsideInputs(Scaling):
    """Its `names` are features: one for each of the `columns`, or for each of a column's `categories`.

    In a long table, each series reads the cells of its own rows. Earlier models list no `columns`, and show every
    series the inputs of all.
    """

    columns: list[str] = field(default_factory=list)
    categories: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, series: Series, steps: Sequence[int]) -> Self:
        """Fitted to those `steps` of the series."""
        columns = list(dict.fromkeys(_column_of(series, name) for name in series.inputs))
        cells = cls([], [], [], columns=columns).cells(series, series.names)[steps]
        categories = {}
        for column, known in series.categories.items():
            codes = set(np.unique(cells[..., columns.index(column)]).tolist())
            categories[column] = sorted(text for code, text in known.items() if text and code in codes)
            if (total := len(categories[column])) > _MOST_CATEGORIES:
                raise DataError(
                    f"The input {column!r} has {total:,} categories, and the limit is {_MOST_CATEGORIES}. "
                    "Group the rare ones, or leave it out."
                )
        names = [name for column in columns for name in _features_of(column, categories)]
        features = cls(names, [], [], [], columns, categories)._unscaled(cells)
        fitted = Scaling.fit(names, features.reshape(cells.shape[0] * cells.shape[1], len(names)))
        # Scaled by its deviation, a rare category would dwarf the other inputs.
        deviations = [each if name in columns else 1.0 for name, each in zip(names, fitted.deviations, strict=True)]
        return cls(names, fitted.means, deviations, [], columns, categories)

    @property
    def sources(self) -> list[str]:
        """The columns to read."""
        return self.columns or self.names

    def cells(self, series: Series, names: Sequence[str]) -> np.ndarray:
        """(steps, names or 1, sources): the inputs of the series that have these `names`."""
        if not self.columns:
            return series.outside[:, None, self.columns_in(series.inputs)]
        owned: dict[tuple[str, ...], dict[str, int]] = {}
        for at, name in enumerate(series.inputs):
            owned.setdefault(_key_of(series, name), {})[_column_of(series, name)] = at
        keys = [_key_of(series, series.names[at]) for at in _places(names, series.names)]
        rows = []
        for own in (owned.get(key, {}) for key in (keys if len(set(keys)) > 1 else keys[:1])):
            rows.append(np.array(list(own.values()), int)[_places(self.columns, list(own))])
        return series.outside[:, np.array(rows)]

    def features(self, series: Series, names: Sequence[str]) -> np.ndarray:
        """(steps, names or 1, features), scaled, with NaN for what is missing."""
        by_category = {column.casefold() for column in self.categories}
        for column, known in series.categories.items():
            is_read = column.casefold() in {each.casefold() for each in self.sources}
            if is_read and column.casefold() not in by_category and any(known.values()):
                raise DataError(f"The model reads numbers from {column!r}, and the table has text there.")
        return (self._unscaled(self.cells(series, names)) - self.means) / self.deviations

    def warn_of_new_categories(self, series: Series) -> None:
        for column, known in self.categories.items():
            found = next((own for name, own in series.categories.items() if name.casefold() == column.casefold()), {})
            if new := [found[code] for code in sorted(found.keys() - map(code_of, ["", *known]))]:
                listed = ", ".join(map(quoted, new[:5]))
                log.warning(f"The model has not met {listed} in {column!r}, and takes that as none of its categories.")

    def _unscaled(self, cells: np.ndarray) -> np.ndarray:
        features = [cells[..., :0]]
        for at, column in enumerate(self.sources):
            own = cells[..., at : at + 1]
            if column in self.categories:
                own = np.where(np.isnan(own), np.nan, own == [code_of(each) for each in self.categories[column]])
            features.append(own)
        return np.concatenate(features, axis=-1)


def _features_of(column: str, categories: Mapping[str, Sequence[str]]) -> list[str]:
    return [f"{column}={each}" for each in categories[column]] if column in categories else [column]


def _column_of(series: Series, name: str) -> str:
    return series.keys.get(name, {}).get(VALUE_COLUMN, name)


def _key_of(series: Series, name: str) -> tuple[str, ...]:
    return tuple(cell for column, cell in series.keys.get(name, {}).items() if column != VALUE_COLUMN)


def _places(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    places = {name.casefold(): at for at, name in enumerate(names)} | {name: at for at, name in enumerate(names)}
    if lacking := [name for name in wanted if name not in places and name.casefold() not in places]:
        raise DataError(
            f"The model reads {', '.join(map(repr, lacking[:20]))}, which the table lacks. "
            "Rename its columns, or fine-tune the model on it."
        )
    return [places[name if name in places else name.casefold()] for name in wanted]
