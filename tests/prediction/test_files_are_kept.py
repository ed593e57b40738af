import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import rnnsuite
from rnnsuite import apps


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused_and_kept(cli, folder, *arguments):
    before, outcome = contents(folder), cli(*arguments)
    assert outcome.status == 2 and "would overwrite the input" in outcome.err and contents(folder) == before


def test_no_output_replaces_a_table_or_a_graph_s_file_under_any_name(cli, trained, tmp_path):
    example = apps.get("forecast").example
    shutil.copy(example if example.is_file() else next(example.glob("*.csv")), "s.csv")
    os.link("s.csv", "hard.csv")
    for output in "s.csv", "hard.csv", tmp_path / "." / "s.csv":
        assert_refused_and_kept(cli, tmp_path, "predict", trained("forecast").folder, "s.csv", "--output", output)
    shutil.copytree(apps.get("graph").example, "graphs")
    output = next(path for path in (tmp_path / "graphs").rglob("*") if path.suffix in (".csv", ".jsonl"))
    assert_refused_and_kept(cli, tmp_path, "predict", trained("graph").folder, "graphs", "--output", output)


def test_no_output_replaces_a_file_that_an_option_names(cli, trained, tmp_path):
    (tmp_path / "names.txt").write_text("Oslo\tLOC\n")
    arguments = "predict", trained("ner").folder, "in Oslo", "--patterns", "names.txt", "--output", "names.txt"
    assert_refused_and_kept(cli, tmp_path, *arguments)


def test_no_output_replaces_the_file_that_standard_input_comes_from(trained, tmp_path):
    (path := tmp_path / "l.txt").write_text("fine\n")
    command = [sys.executable, "-m", "rnnsuite", "predict", trained("sentiment").folder, "--output", path]
    with path.open() as file:
        done = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert done.returncode == 2 and "overwrite the input" in done.stderr and path.read_text() == "fine\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
@pytest.mark.parametrize("mode", [0o600, 0o440, 0o664])
def test_a_replaced_file_keeps_its_mode(cli, trained, tmp_path, name, mode):
    (path := tmp_path / name).touch()
    path.chmod(mode)
    assert cli("predict", trained("sentiment").folder, "fine", "--output", name).status == 0
    assert path.stat().st_mode & 0o777 == mode and path.stat().st_size


def test_a_table_too_wide_for_a_workbook_is_refused(trained, tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "text" + "".join(f",c{n}" for n in range(16_382)) + "\nfine" + ",1" * 16_382
    )
    with pytest.raises(rnnsuite.UsageError, match="16,384 columns"):
        rnnsuite.predict_file(trained("sentiment"), path, tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_a_workbook_on_a_full_disk_gets_a_message(trained, tmp_path):
    program = """
import resource, sys, rnnsuite, xlsxwriter
model = rnnsuite.load(sys.argv[1])
model.predict("fine")
for size in 100, 1000, 4000:
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, -1))
    try:
        rnnsuite.predict_file(model, "a.txt", "out.xlsx")
    except rnnsuite.UsageError as error:
        print(error)
"""
    (tmp_path / "a.txt").write_text("fine\n")
    command = [sys.executable, "-c", program, trained("sentiment").folder]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.count("Cannot write out.xlsx") == 3 and not done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_a_control_code_leaves_a_picture_well_formed(trained, tmp_path):
    rnnsuite.load(trained("tree")).predict("(2 (2 a\x1bb) (2 --c))", plot=tmp_path / "tree.svg")
    assert ElementTree.parse(tmp_path / "tree.svg").getroot().tag.endswith("svg")
