"""Running the code of a Markdown page as it is printed."""

import io
import re
import runpy
import shlex
import sys
import warnings
from contextlib import chdir, redirect_stdout
from pathlib import Path

import pytest

from rnnsuite import apps, datamodules, models
from rnnsuite.cli import main
from rnnsuite.datamodules import codecs
from rnnsuite.models import networks

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [code for kind, code in found if kind == language]


def run_python_blocks(page, folder):
    """In this process, which spares the seconds of importing Lightning. Gives what they print."""
    with chdir(folder), redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings(action="ignore"):
        exec("\n".join(blocks(page, "python")), {"__name__": "__main__"})
    return printed.getvalue()


def run_new_app(page, folder):
    """Add the page's `rating` app to the package for a while, and run its commands. Gives the last one's ratings."""
    for code in blocks(page, "python"):
        path = folder / code.splitlines()[0].removeprefix("# ")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code, encoding="utf-8")
    (_, script), *commands = map(shlex.split, blocks(page, "bash")[0].splitlines())
    with pytest.MonkeyPatch.context() as patch, chdir(folder):
        for package in (apps, datamodules, codecs, models, networks):
            own = folder.joinpath(*package.__name__.split(".")[1:])
            patch.setattr(package, "__path__", [*package.__path__, str(own)])
        patch.setattr(apps, "NAMES", (*apps.NAMES, "rating"))
        try:
            runpy.run_path(script)
            for _, *arguments in commands:
                with redirect_stdout(io.StringIO()) as printed:
                    assert main(arguments) == 0
        finally:
            for name in [name for name in sys.modules if re.match(r"rnnsuite\..*\brat(ing|er)\b", name)]:
                del sys.modules[name]
    return [float(line.split()[0]) for line in printed.getvalue().splitlines()]
