"""The manual's code, run as it is printed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rnnsuite.cli.parsing import parse

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [code for kind, code in found if kind == language]


def run_python(*arguments, cwd, **variables):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_new_app_of_the_tutorial_trains_exports_and_predicts(tmp_path):
    package, ignored = tmp_path / "site/rnnsuite", shutil.ignore_patterns("__pycache__", "pretrained", "example")
    shutil.copytree(ROOT / "rnnsuite", package, ignore=ignored)
    for code in blocks("docs/adding-an-app.md", "python"):
        path = package / code.splitlines()[0].removeprefix("# ")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code, encoding="utf-8")
    names = package / "apps/__init__.py"
    names.write_text(names.read_text(encoding="utf-8").replace("NAMES = (", 'NAMES = ("rating",'), encoding="utf-8")
    for program, *arguments in map(shlex.split, blocks("docs/adding-an-app.md", "bash")[0].splitlines()):
        start = ["-P"] if program == "python" else ["-P", "-m", program]
        printed = run_python(*start, *arguments, cwd=package, PYTHONPATH=str(package.parent))
    assert [float(line.split()[0]) for line in printed.splitlines()] == pytest.approx([5, 2], abs=0.3)


def test_a_user_s_own_trainer_callback_and_search(tmp_path):
    printed = run_python("-c", "\n".join(blocks("docs/lightning.md", "python")), cwd=tmp_path)
    assert "[London](LOC)" in printed and re.search(r"\{'learning_rate': .*\} \{'f1': \d", printed)
    assert len(list(tmp_path.glob("search/*/last.ckpt"))) == 4


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!http|[A-Z]{3}\))([^)#]*)(?:#([^)]*))?\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    for path in re.findall(r"`((?:apps|models|datamodules|checkpoints|rnnsuite|recipes|tests)/[a-z_/-]+\.\w+)`", text):
        assert (ROOT / path).exists(), path
    for command in re.findall(r"^(?:\$ )?rnnsuite ([^|\n]*)", text, re.MULTILINE):
        if "--help" not in command and "rating" not in command:
            parse(shlex.split(command, comments=True))
