"""Whether numba is loaded, and what it compiles, can be seen only from a fresh process."""

import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import rnnsuite
from rnnsuite.models import compiled

ONE_SENTENCE = """
import sys, torch
from rnnsuite.models import CRF
from rnnsuite.models import Recurrent
from rnnsuite.models.search import chain
crf, words = CRF(17), Recurrent(100, 256, layers=2, bidirectional=True)
characters = Recurrent(32, 32, bidirectional=True)
@torch.no_grad()
def tag():
    characters(torch.zeros(40, 15, 32), torch.full((40,), 15))
    emissions, lengths = words(torch.zeros(1, 40, 100), [40])[0][..., :17], torch.tensor([40])
    arrays = emissions, lengths, *crf.potentials(), crf.decode(emissions, lengths)
    chain.span_probabilities(*(each.numpy() for each in arrays), [[0, 1, 3]])
"""
TRAINING = """
import logging, torch
from rnnsuite.models import CRF, Recurrent
logging.basicConfig(level=logging.INFO, format="%(message)s")
threads = torch.get_num_threads()
CRF(4)(Recurrent(3, 4)(torch.zeros(1, 2, 3), [2])[0], torch.zeros(1, 2).long(), [2]).backward()
import numba
assert torch.get_num_threads() == threads and not numba.config.CACHE_DIR
"""


def python(code, cwd=None, **environment):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | environment
    done = subprocess.run([sys.executable, "-c", code], cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture
def warm_cache():
    import_module("rnnsuite.models.recurrent.brief")
    import_module("rnnsuite.models.recurrent.loop")
    import_module("rnnsuite.models.search.chain_kernels")


def test_one_sentence_loads_no_numba_but_a_stream_of_them_does(warm_cache):
    loaded = "'numba' in sys.modules"
    python(f"{ONE_SENTENCE}\ntag()\nassert not {loaded}\nfor _ in range(100): {loaded} or tag()\nassert {loaded}")


def test_decoding_needs_no_torch(warm_cache):
    python(
        "import sys, numpy as np\n"
        "from rnnsuite.models import chain, chain_kernels\n"
        "chain.viterbi(np.zeros((1, 2, 3)), [2], np.zeros(3), np.eye(3), np.zeros(3))\n"
        "assert 'torch' not in sys.modules"
    )


def test_an_unwritable_cache_costs_a_warning_and_no_more(tmp_path, monkeypatch, caplog):
    def double(x):
        return 2 * x

    (tmp_path / "file").touch()
    monkeypatch.setenv("RNNSUITE_CACHE", str(tmp_path / "file"))
    assert compiled.kernel("i8(i8)")(double)(21) == 42
    assert "Set RNNSUITE_CACHE to a folder that you can write to" in caplog.text


@pytest.mark.slow
def test_kernels_compile_once_with_one_line_and_write_nothing_into_the_install(tmp_path):
    install, cache = tmp_path / "site" / "rnnsuite", str(tmp_path / "cache")
    for source, target in [(rnnsuite, install), (compiled, install / "models")]:
        shutil.copytree(Path(source.__file__).parent, target, ignore=shutil.ignore_patterns("__pycache__", "models"))
    files = set(install.rglob("*"))
    first, second = (
        python(TRAINING, install.parent, RNNSUITE_CACHE=cache, PYTHONDONTWRITEBYTECODE="1") for _ in range(2)
    )
    assert first.startswith("Compiling the CPU kernels.") and first.count("\n") == 1
    assert second == ""
    assert set(install.rglob("*")) == files
