import subprocess
import sys
from importlib import import_module

import pytest

from rnnsuite.aliases import MOVED, RenamedMethods


def test_an_old_path_gives_the_module_itself():
    assert all(import_module(old) is import_module(new) for old, new in MOVED.items())
    with pytest.raises(ModuleNotFoundError):
        import_module("rnnsuite.models.never_there")


def test_an_old_path_works_as_a_program_s_first_import():
    program = "from rnnsuite.datamodules.formats import names; from rnnsuite.datamodules.batches import pad; names.TEXT"
    subprocess.run([sys.executable, "-c", program], check=True)


class Base(RenamedMethods):
    old_names = {"old": "new"}  # noqa: RUF012

    def new(self):
        return ["base"]


def test_either_name_reaches_every_override_once():
    class Today(Base):
        def new(self):
            return ["today", *super().new()]

    class Inherits(Base): ...

    class OldMixin:
        def old(self):
            return ["mixin", *super().old()]

    class Released(OldMixin, Inherits, Today):
        def old(self):
            return ["released", *super().old()]

    assert Released().new() == Released().old() == ["released", "mixin", "today", "base"]
    assert type("Mixed", (OldMixin, Today), {})().new() == ["mixin", "today", "base"]
    assert Base().old() == ["base"]
