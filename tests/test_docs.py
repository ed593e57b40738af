"""The manual's code, run as it is printed."""

import re
import shlex

import pytest

from rnnsuite.cli.commands import parse
from tests.pages import ROOT, blocks, run_new_app, run_python

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def test_the_new_app_of_the_tutorial_trains_exports_and_predicts(tmp_path):
    assert run_new_app("docs/adding-an-app.md", tmp_path) == pytest.approx([5, 2], abs=0.3)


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
