import re

import pytest
from PIL import Image

import rnnsuite
from rnnsuite.apps.tree import TreeDataModule
from rnnsuite.datamodules.formats.records import Place
from rnnsuite.datamodules.formats.trees.brackets import parse, to_brackets
from tests import tiny

TREES = ["(3 (2 It) (4 works))", "(1 (2 (2 a) (2 8\xa01\\/2)) (0 mess))"]


def read(path):
    return [to_brackets(tree) for tree in TreeDataModule(path).corpus.records("all")]


def deep(depth):
    return "(positive (neutral very) " * depth + "(positive good)" + ")" * depth


def test_lines_indented_trees_and_tables_give_the_same_trees(tmp_path):
    (lines := tmp_path / "a.txt").write_text("\r\n\r\n".join(TREES), encoding="utf-8-sig")
    indented = "".join("( " + tree.replace(" (", "\n    (") + "\n)\n" for tree in TREES)
    (penn := tmp_path / "b.mrg").write_text(indented, encoding="utf-8")
    table = tiny.write_csv(tmp_path / "c.csv", [["id", "Tree"], *enumerate(TREES)])
    assert read(lines) == read(penn) == read(table) == TREES


def test_a_broken_tree_is_one_bad_row_and_spares_those_after_it(tmp_path):
    bad = ["(3 (2 It) (4 works)", "(3 (2 It)) (4 works))", "(3 (2 It) (4))", "It works", deep(10_001)]
    (path := tmp_path / "a.txt").write_text(
        "\n".join([TREES[0], *bad, TREES[1], "(? (2 no) (2 label))"]), encoding="utf-8"
    )
    found = rnnsuite.check("tree", path)
    causes = [
        "lacks 1 of its closing",
        "after the tree's last",
        "has no word",
        "outside any",
        "limit of 10,000",
        "no label",
    ]
    assert found.splits["train"]["examples"] == 2 and [each["line"] for each in found.problems] == [2, 3, 4, 5, 6, 8]
    assert all(cause in problem["message"] for cause, problem in zip(causes, found.problems, strict=True))


def test_it_learns_that_not_turns_a_quality_round(tmp_path):
    run = rnnsuite.train("tree", out=tmp_path / "run", epochs=14, learning_rate=0.02, model=tiny.MODELS["tree"])
    texts = ["((the film) (is good))", "((the film) (is (not good)))", "((the film) (is (not dull)))"]
    assert [each.label for each in rnnsuite.load(run).predict(texts)] == ["positive", "negative", "positive"]


def test_labels_in_the_input_change_nothing_and_the_result_keeps_its_shape(trained):
    texts = [
        "(the film (is good))",
        "(S the film (VP is good))",
        "(negative (? the) (? film) (neutral (? is) (? good)))",
    ]
    results = rnnsuite.load(trained("tree")).predict([*texts, ""])
    assert len({each.tree for each in results[:3]}) == 1 and results[3].label is None
    tree = parse(results[0].tree, Place(""))
    assert [tree.words[leaf] for leaf in tree.leaves()] == ["the", "film", "is", "good"]
    assert len(tree.children[-1]) == 3 and tree.labels[-1] == results[0].label


@pytest.mark.parametrize("text", ["((A film) (I love))", "((10 stars) (A masterpiece))", "(A masterpiece)"])
def test_a_capital_or_a_number_that_opens_a_bracket_can_be_a_word(trained, text):
    assert [word for word in rnnsuite.load(trained("tree")).predict(text).nodes.words if word] == re.findall(
        r"\w+", text
    )


def test_predict_draws_the_tree_with_its_labels(trained, cli, tmp_path):
    done = cli("predict", trained("tree").folder, "((the $film$) good)", "--plot", "tree.png")
    lines = done.out.splitlines()
    assert [line.split(" (")[0].rstrip("abcdefghijklmnopqrstuvwxyz") for line in lines] == [
        "",
        "├─ ",
        "│  ├─ ",
        "│  └─ ",
        "└─ ",
    ]
    assert lines[3].endswith("$film$") and Image.open(tmp_path / "tree.png").width > 200


def test_a_tree_ten_thousand_deep_is_learned_from_and_labelled(tmp_path):
    rows = [{"tree": deep(10_000)}, {"tree": "(negative bad)"}]
    model = {"embedding_size": 4, "hidden_size": 4, "cell": "srn"}
    run = rnnsuite.train("tree", rows, dev=rows[1:], out=tmp_path / "run", epochs=1, model=model)
    result = rnnsuite.load(run).predict(deep(10_000))
    assert result.tree.count("(") == 20_001 == len(str(result).splitlines()) and len(str(result)) < 4_000_000


@pytest.mark.parametrize("bidirectional", [False, True])
def test_a_word_s_label_depends_on_its_context_only_with_both_directions(tmp_path, bidirectional):
    model = tiny.MODELS["tree"] | {"bidirectional": bidirectional, "layers": 2}
    run = rnnsuite.train("tree", out=tmp_path / "run", trainer={"max_steps": 3}, model=model)
    first, second = (each.node_scores[0] for each in rnnsuite.load(run).predict(["(good film)", "(good (not dull))"]))
    assert (abs(first - second) > 1e-6) == bidirectional


def test_a_folder_of_treebank_files_gets_a_result_for_each_tree(trained, cli, tmp_path):
    (tmp_path / "bank").mkdir()
    (tmp_path / "bank/a.mrg").write_text("( (S (NP film)\n  (VP works)) )\n\n( (S (JJ dull)) )\n", encoding="utf-8")
    done = cli("predict", trained("tree").folder, "--input", "bank", "--json")
    assert done.status == 0 and [each["tree"].count("(") for each in done.json()] == [3, 2]
