"""What a program or a shell that calls us may count on."""

import logging
import signal
import subprocess
import sys
import threading
import unicodedata
import warnings

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import rnnsuite
from rnnsuite.checkpoints import format
from rnnsuite.datamodules.unicode import CHARACTER, normalised
from rnnsuite.terminal import as_flag, reporting


def test_calls_that_overlap_in_threads_leave_the_warnings_and_loggers_as_they_were():
    def state():
        loggers = map(logging.getLogger, ("rnnsuite", "matplotlib"))
        return list(warnings.filters), [(each.level, each.propagate, list(each.handlers)) for each in loggers]

    before, inside, may_end = state(), threading.Event(), threading.Event()

    @reporting()
    def later():
        inside.set()
        may_end.wait(30)

    with reporting():
        (thread := threading.Thread(target=later)).start()
        inside.wait(30)
    may_end.set()
    thread.join()
    assert state() == before


@pytest.mark.parametrize(
    "library",
    [
        "interrupt()",
        "try: interrupt()\nexcept KeyboardInterrupt: raise ImportError('half loaded')",
        "try: interrupt()\nexcept KeyboardInterrupt: time.sleep(3)",
        "type('Finalised', (), {'__del__': lambda _: interrupt()})(); time.sleep(3)",
    ],
)
def test_ctrl_c_is_quiet_from_the_first_import_whatever_a_library_makes_of_it(library):
    program = f"""
import signal, sys, time
interrupt = lambda: signal.raise_signal(signal.SIGINT)
class Finder:
    def find_spec(self, name, *_):
        if name == "rnnsuite.apps":
            exec({library!r})
sys.meta_path.insert(0, Finder())
from rnnsuite.cli import main
sys.exit(main(["list"]))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (128 + signal.SIGINT, "", "")


@pytest.mark.parametrize(("app", "codec"), [("sentiment", "labels"), ("ner", "words"), ("handwriting", "strokes")])
def test_a_checkpoint_that_lacks_a_codec_is_called_damaged(trained, tmp_path, app, codec):
    checkpoint = format.load(trained(app).folder / "model.ckpt")
    del checkpoint["rnnsuite"]["codecs"][codec]
    format.save(checkpoint, path := tmp_path / "model.ckpt")
    with pytest.raises(rnnsuite.CheckpointError, match="damaged"):
        rnnsuite.load(path).predict("a")


def test_a_hint_is_quoted_for_the_shell_at_hand(monkeypatch):
    values = ["#", "my data", r"runs\ner-1"]
    monkeypatch.setattr(sys, "platform", "linux")
    assert [as_flag("x", each) for each in values] == ["--x '#'", "--x 'my data'", r"--x 'runs\ner-1'"]
    monkeypatch.setattr(sys, "platform", "win32")
    assert [as_flag("x", each) for each in values] == ['--x "#"', '--x "my data"', r"--x runs\ner-1"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["a", " ", "\u0301", "\u0323", "🇩", "🇪", "👩\u200d🔬", "\u1112\u1161"]), max_size=25))
def test_the_quick_ways_with_marks_and_flags_agree_with_the_standard_ones(parts):
    text = "".join(parts) + "é" * 500
    assert regex.findall(CHARACTER, text) == regex.findall(r"\X", text)
    assert all(normalised(form, text) == unicodedata.normalize(form, text) for form in ("NFC", "NFD", "NFKC"))
