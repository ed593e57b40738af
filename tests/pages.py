"""Running the code of a Markdown page as it is printed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [code for kind, code in found if kind == language]


def run_python(*arguments, cwd, **variables):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_new_app(page, folder):
    """Add the page's `rating` app to a copy of the package, and run its commands. Gives the last one's ratings."""
    package, ignored = folder / "site/rnnsuite", shutil.ignore_patterns("__pycache__", "pretrained", "example")
    shutil.copytree(ROOT / "rnnsuite", package, ignore=ignored)
    for code in blocks(page, "python"):
        path = package / code.splitlines()[0].removeprefix("# ")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code, encoding="utf-8")
    names = package / "apps/__init__.py"
    names.write_text(names.read_text(encoding="utf-8").replace("NAMES = (", 'NAMES = ("rating",'), encoding="utf-8")
    (_, script), *commands = map(shlex.split, blocks(page, "bash")[0].splitlines())
    # One process runs them all, since each would spend seconds on importing Lightning.
    program = f"""
import runpy
from rnnsuite.cli import main
runpy.run_path({script!r})
for command in {commands!r}:
    print("$", *command)
    assert main(command[1:]) == 0
"""
    printed = run_python("-P", "-c", program, cwd=package, PYTHONPATH=str(package.parent))
    return [float(line.split()[0]) for line in printed.rpartition("$ rnnsuite")[2].splitlines()[1:]]
