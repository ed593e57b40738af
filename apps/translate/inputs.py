"""What `predict` reads for translation: the source's side of a parallel corpus."""

from pathlib import Path

from rnnsuite.apps.common.inputs import SourceTextInputs
from rnnsuite.datamodules.formats.tables.names import language_of
from rnnsuite.datamodules.formats.tables.rows import Table
from rnnsuite.datamodules.formats.texts.parallel import SOURCE_NAMES, side_of, spread, translation_column


class TranslateInputs(SourceTextInputs):
    def is_data(self, path: Path) -> bool:
        if not (found := side_of(path, self.reading)):
            return super().is_data(path)
        wanted = self.reading.source or self.trained_on
        sides = {language_of(name) or name.lower() for name in (*wanted, *SOURCE_NAMES)}
        return (language_of(found[1]) or found[1].lower()) in sides or (not wanted and bool(language_of(found[1])))

    def flattened(self, table: Table) -> Table:
        return spread(table, column) if (column := translation_column(table)) else super().flattened(table)
