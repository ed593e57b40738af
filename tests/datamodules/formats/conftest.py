import gzip
import json
from typing import NamedTuple

import pytest

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.settings import Reading


class Outcome(NamedTuple):
    splits: dict
    problems: Problems

    @property
    def records(self):
        return self.splits["all"]

    @property
    def bad(self):
        return [(problem.place.line, problem.message) for problem in self.problems.bad_rows]

    @property
    def warnings(self):
        return [(problem.place.line, problem.message) for problem in self.problems.warnings]

    @property
    def clean(self):
        assert self.problems == Problems()
        return self.records


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes as they are, and a list as JSON Lines."""

    def write(name, content=""):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        if isinstance(content, str):
            content = gzip.compress(content.encode()) if name.lower().endswith(".gz") else content.encode()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return write


@pytest.fixture(scope="session")
def read():
    def read(reader, data, /, **options):
        problems = Problems()
        splits = reader.read(data, Reading(**options), problems)
        return Outcome({split: list(records) for split, records in splits.items()}, problems)

    return read


@pytest.fixture(scope="session")
def refusal(read):
    """The message with which a whole source is refused."""

    def refusal(reader, data, /, **options):
        with pytest.raises(SourceError) as error:
            read(reader, data, **options)
        return str(error.value)

    return refusal
