"""The manual's code, run as it is printed.

A `console` block holds `$ command` lines with their output, and a `bash` block holds commands alone. These and the
`python` blocks are run in order, each page in an empty folder, unless the line above the fence is `<!-- not run -->`.
In shown output, a line `...` stands for omitted lines. Commands in unmarked blocks are only parsed.
"""

import re
import shlex
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

import rnnsuite
from rnnsuite.checkpoints.places import shipped
from rnnsuite.cli.commands import parse
from tests.pages import ROOT, run_new_app, run_python_blocks
from tests.servers import serving

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WITH_OWN_TESTS = ("adding-an-app.md", "lightning.md")
FENCE = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
HEREDOC = re.compile(r"cat > (\S+) <<\s?'?EOF'?\n(.*?)^EOF$", re.DOTALL | re.MULTILINE)
# A here-document or one line, and then the lines up to the next prompt.
PROMPTED = re.compile(r"^\$ (cat > \S+ <<.*?^EOF|[^\n]*)\n(.*?)(?=^\$ |\Z)", re.DOTALL | re.MULTILINE)
UNPROMPTED = re.compile(r"^(cat > \S+ <<.*?^EOF|[^#\n][^\n]*)\n()", re.DOTALL | re.MULTILINE)


def joined(text):
    return re.sub(r"\\\n\s*", "", text)


def runnable_blocks(page):
    found = FENCE.findall(page.read_text(encoding="utf-8"))
    return [(kind, code) for skipped, kind, code in found if kind in ("console", "bash", "python") and not skipped]


def matches(shown, printed):
    """Blank lines and the last digits of long fractions, which differ between CPUs, do not count."""

    def lines(text):
        rounded = re.sub(r"\d\.\d{6,}(e-\d+)?", lambda number: f"{float(number[0]):.3f}", text)
        return [line.rstrip() + "\n" for line in rounded.splitlines() if line.strip()]

    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) for line in lines(shown))
    return bool(re.fullmatch(pattern, "".join(lines(printed))))


def is_deterministic(arguments):
    command, model = [*arguments, None][:2]
    if command in ("predict", "evaluate", "info") and model in shipped():
        return command != "predict" or "seed" not in rnnsuite.load(model).app.options.names()
    return command == "check"


class Reader:
    """Follows a page's commands, with stand-ins for the few shell tools that the manual uses."""

    def __init__(self, cli, stack):
        self.cli, self.stack, self.url = cli, stack, None

    def follow(self, command, shown):
        if file := HEREDOC.fullmatch(command):
            Path(file[1]).write_text(file[2], encoding="utf-8")
            return
        match shlex.split(command, comments=True):
            case ["rnnsuite", "serve", *arguments]:
                self.serve(arguments)
            case ["rnnsuite", *arguments]:
                self.run(arguments, shown)
            case ["echo", text, "|", "rnnsuite", *arguments]:
                self.run(arguments, shown, stdin=f"{text}\n")
            case ["cat", name]:  # Only the header, since the rows come from a model that the page has trained.
                assert Path(name).read_text(encoding="utf-8-sig").splitlines()[0] == shown.splitlines()[0]
            case ["curl", url, "-d", body] if url.startswith("localhost:8000/"):
                answer = httpx.post(self.url + url.removeprefix("localhost:8000"), content=body, trust_env=False)
                assert answer.status_code == 200, answer.text
                assert re.sub(r"\d\.\d+", "", answer.text) == re.sub(r"\d\.\d+", "", shown.strip())
            case _:
                pytest.fail(f"Cannot run `{command}`. Put it in an unmarked block.")

    def run(self, arguments, shown, stdin=""):
        done = self.cli(*arguments, stdin=stdin)
        fails = re.search(r"^Error: |: error: ", shown, re.MULTILINE)
        said = f"rnnsuite {shlex.join(arguments)}\n{done.err}{done.out}"
        assert done.status == (2 if fails else 0), said
        if shown.strip() and (fails or is_deterministic(arguments)):
            # The two streams are captured apart, so their order on a terminal is not known.
            assert any(matches(shown, each) for each in (done.out, done.err + done.out, done.out + done.err)), said

    def serve(self, arguments):
        """On a free port, in place of 8000."""
        _, options = parse(["serve", *arguments])
        models = {each.partition("=")[0]: rnnsuite.load(each.rpartition("=")[2]) for each in options.pop("models")}
        self.url = self.stack.enter_context(serving(models, **options))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.name not in WITH_OWN_TESTS and runnable_blocks(page)],
    ids=lambda page: page.name,
)
def test_a_page_s_commands_run_and_print_what_it_shows(page, cli):
    names = {}
    with ExitStack() as stack:
        reader = Reader(cli, stack)
        for kind, code in runnable_blocks(page):
            if kind == "python":
                exec(compile(code, page.name, "exec"), names)
                continue
            commands = (PROMPTED if kind == "console" else UNPROMPTED).findall(joined(code))
            assert commands, code
            for command, shown in commands:
                reader.follow(command, shown)


def test_shown_output_must_be_whole_unless_it_marks_its_gaps():
    assert matches("a\n...\nd 0.12345678\n", "a\nb\n\nc\nd 0.12345699\n")
    assert not matches("a\nd\n", "a\nb\nd\n")
    assert not matches("a\n", "a\nb\n")
    assert not matches("...\nd 0.12\n", "a\nd 0.13\n")


def test_the_new_app_of_the_tutorial_trains_exports_and_predicts(tmp_path):
    assert run_new_app("docs/adding-an-app.md", tmp_path) == pytest.approx([5, 2], abs=0.3)


def test_a_user_s_own_trainer_callback_and_search(tmp_path):
    printed = run_python_blocks("docs/lightning.md", tmp_path)
    assert "[London](LOC)" in printed and re.search(r"\{'learning_rate': .*\} \{'f1': \d", printed)
    assert len(list(tmp_path.glob("search/*/last.ckpt"))) == 4


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!http|[A-Z]{3}\))([^)#]*)(?:#([^)]*))?\)", FENCE.sub("", text)):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    for path in re.findall(r"`((?:apps|models|datamodules|checkpoints|rnnsuite|recipes|tests)/[a-z_/-]+\.\w+)`", text):
        assert (ROOT / path).exists(), path
    fenced = joined("".join(code for *_, code in FENCE.findall(text)))
    for command in re.findall(r"^(?:\$ )?rnnsuite ([^|\n]*)", fenced, re.MULTILINE):
        if "--help" not in command and "rating" not in command:
            parse(shlex.split(command, comments=True))
