import json
import random

import networkx
import pandas
import pytest

import rnnsuite
from rnnsuite.apps.graph import GraphDataModule
from tests import tiny

MOLECULE = {
    "nodes": [{"atom": atom} for atom in "CNOC"],
    "edges": [[0, 1, "single"], [1, 2, "double"], [1, 3, "single"]],
}


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def described(source):
    """For each split, each target's label and its graph's edges."""
    corpus = GraphDataModule(source).corpus
    found = {split: [(r.id, r.label, r.graph.edges.tolist()) for r in corpus.records(split)] for split in corpus.names}
    assert not corpus.problems.bad_rows
    return found


@pytest.fixture
def villages(tmp_path):
    """Two groups that mostly know their own. Only a few of each say where they live, so edges must tell the rest."""
    rng = random.Random(0)
    nodes = [
        [f"p{n}", "NS"[n % 2] * (n % 6 < 2), rng.randint(20, 60), ["north", "south"][n % 2] * (n < 80)]
        for n in range(120)
    ]
    edges = [[f"p{n}", f"p{6 * rng.randrange(20) + n % 2}"] for n in range(120) for _ in range(2)]
    folder = write(tmp_path / "villages", {})
    tiny.write_csv(folder / "nodes.csv", [["id", "says", "age", "Class"], *nodes])
    tiny.write_csv(folder / "edges.csv", [["from", "to"], *edges])
    return folder


def test_tu_files_tables_and_rows_give_the_same_graphs(tmp_path):
    ids = {"train.ids": "1\n", "test.ids": "2\n"}
    tu = {"X_A.txt": "1, 2\n3, 5\n", "X_graph_indicator.txt": "1\n1\n2\n2\n2\n", "X_graph_labels.txt": "a\nb\n"}
    tables = {
        "Nodes.csv": "graph;node\n1;x\n1;y\n2;x\n2;y\n2;z\n",
        "edges.tsv": "target\tsource\tgraph\ny\tx\t1\nz\tx\t2\n",
        "graphs.csv": "graph,label\n1,a\n2,b\n",
    }
    rows = [
        {"id": 1, "label": "a", "split": "train", "nodes": ["x", "y"], "edges": [["x", "y"]]},
        {"id": 2, "label": "b", "split": "test", "nodes": [{}, {}, {}], "links": [{"source": 0, "target": 2}]},
    ]
    rows[0]["links"] = rows[0].pop("edges")
    expected = {"train": [("1", "a", [[0, 1]])], "test": [("2", "b", [[0, 2]])]}
    assert (
        described(write(tmp_path / "tu", tu | ids)) == described(write(tmp_path / "tables", tables | ids)) == expected
    )
    assert (
        described(rows)
        == described(write(tmp_path, {"all.jsonl": "\n".join(map(json.dumps, rows))}) / "all.jsonl")
        == expected
    )


def test_cora_s_layout_is_read_from_its_folder_or_from_one_of_its_files(tmp_path):
    files = {
        "a.content": "7\t0\t1\tx\n9\t1\t1\ty\n4\t0\t0\tx\n",
        "a.cites": "7\t9\n",
        "train.ids": "7\n9\n",
        "dev.ids": "4",
    }
    expected = {"train": [("7", "x", [[1, 0]]), ("9", "y", [[1, 0]])], "dev": [("4", "x", [[1, 0]])]}
    assert described(write(tmp_path, files)) == described(tmp_path / "a.cites") == expected


def test_faults_are_named_by_file_and_line(tmp_path):
    files = {
        "nodes.csv": "id,size,label\na,1,x\nb,2,y\nb,3,y\nc,big,x\nd,4,x\n",
        "edges.csv": "source,target\na,b\na,q\n",
        "train.ids": "a\nb\nz\n",
    }
    problems = rnnsuite.check("graph", write(tmp_path, files)).problems
    expected = [
        ("edges.csv", 3, "'q' is not among"),
        ("nodes.csv", 4, "twice"),
        ("nodes.csv", 5, "not a number"),
        ("train.ids", 3, "'z'"),
    ]
    assert len(problems) == len(expected)
    for problem, (file, line, cause) in zip(problems, expected, strict=True):
        assert problem["file"].endswith(file) and problem["line"] == line and cause in problem["message"]


@pytest.mark.parametrize("kind", ["gated", "gcn", "gat"])
def test_nodes_without_a_label_get_one_from_their_neighbours(villages, cli, tmp_path, kind):
    model = {"kind": kind, "hidden_size": 16, "dropout": 0.1}
    run = rnnsuite.train(
        "graph", villages, out=tmp_path / "run", epochs=60, model=model, trainer={"check_val_every_n_epoch": 20}
    )
    results = cli("predict", run.folder, villages, "--json").json()
    assert [each["node"] for each in results] == [f"p{n}" for n in range(120)]
    assert sum(each["label"] == ["north", "south"][n % 2] for n, each in enumerate(results[80:])) >= 36
    cli("predict", run.folder, villages, "--output", "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig").startswith("predicted_node,predicted_label,")


@pytest.mark.parametrize(("kind", "readout"), [("gated", "sum"), ("gcn", "mean"), ("gat", "max")])
def test_a_graph_s_result_depends_on_its_edges_features_and_not_on_its_numbering(tmp_path, kind, readout):
    model = tiny.MODELS["graph"] | {"kind": kind, "readout": readout}
    run = rnnsuite.train("graph", out=tmp_path / "run", epochs=1, model=model)
    renumbered = {
        "nodes": MOLECULE["nodes"][::-1],
        "edges": [[3 - b, 3 - a, bond] for a, b, bond in MOLECULE["edges"]] * 2,
    }
    other_bonds = MOLECULE | {"edges": [[a, b, "single"] for a, b, _ in MOLECULE["edges"]]}
    alone = {"nodes": [{"atom": "C"}]}
    first, same, other, _ = (
        each.results[0].scores for each in rnnsuite.load(run).predict([MOLECULE, renumbered, other_bonds, alone])
    )
    assert first == pytest.approx(same, abs=1e-5) and first != pytest.approx(other, abs=1e-5)


def test_prediction_reads_the_features_that_training_did_whatever_their_names(cli, tmp_path):
    rows = "".join(f"{n},{'uv'[n % 2]},{'ab'[n % 2]}\n" for n in range(30))
    folder = write(tmp_path / "data", {"nodes.csv": "id,category,Kind\n" + rows, "edges.csv": "source,target\n"})
    run = rnnsuite.train("graph", folder, target="kind", out=tmp_path / "run", epochs=40, model={"dropout": 0})
    done = cli("predict", run.folder, folder, "--json")
    assert [each["label"] for each in done.json()] == ["a", "b"] * 15 and not done.err


def test_a_node_s_own_id_wins_over_its_position_and_zeros_among_quantities_are_kept(tmp_path):
    rows = [{"Kind": "a", "nodes": [{"node_id": n} for n in (1, 2, 3)], "edges": [[1, 2]]}]
    assert GraphDataModule(rows, target="kind").corpus.records("all")[0].graph.edges.tolist() == [[0, 1]]
    (first, _) = GraphDataModule(write(tmp_path, {"a.content": "p 0 1 x\nq 5 3 y", "a.cites": "p q"})).corpus.records(
        "all"
    )
    assert first.graph.node_features.values.tolist() == [0, 1, 5, 3]


def test_networkx_s_json_a_workbook_and_both_tables_named_give_their_graphs_once(villages, tmp_path):
    graphs = [networkx.path_graph(3), networkx.star_graph(3)]
    for graph, label in zip(graphs, ["path", "star"], strict=True):
        graph.graph["label"] = label
    records = [networkx.node_link_data(graph) for graph in graphs]
    write(tmp_path, {"one.json": json.dumps(records[0], indent=1), "both.json": json.dumps(records)})
    expected = [("1", "path", [[0, 1], [1, 2]]), ("2", "star", [[0, 1], [0, 2], [0, 3]])]
    assert (described(tmp_path / "one.json"), described(tmp_path / "both.json")) == (
        {"all": expected[:1]},
        {"all": expected},
    )
    with pandas.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name in "nodes", "edges":
            pandas.read_csv(villages / f"{name}.csv").to_excel(book, sheet_name=name.title(), index=False)
    assert (
        described(villages)
        == described(tmp_path / "book.xlsx")
        == described([villages / "nodes.csv", villages / "edges.csv"])
    )


def test_a_networkx_graph_is_one_input_and_a_missing_column_gets_a_warning(trained, cli, tmp_path):
    model, graph = rnnsuite.load(trained("graph")), networkx.Graph()
    graph.add_nodes_from(enumerate(MOLECULE["nodes"]))
    graph.add_edges_from((a, b, {"kind": bond}) for a, b, bond in MOLECULE["edges"])
    assert model.predict(graph) == model.predict(MOLECULE)
    write(tmp_path, {"bare.json": json.dumps(MOLECULE | {"edges": [[0, 1]]})})
    assert "learned from 'kind' too" in cli("predict", trained("graph").folder, "bare.json").err


def test_a_graph_with_other_features_or_other_labels_is_refused(trained, villages, tmp_path):
    with pytest.raises(rnnsuite.DataError, match="none of the model's features, such as atom=C"):
        rnnsuite.load(trained("graph")).predict(villages)
    with pytest.raises(rnnsuite.DataError, match="labels whole graphs"):
        rnnsuite.evaluate(trained("graph"), villages)
    with pytest.raises(rnnsuite.DataError, match="one labels nodes and the other graphs"):
        rnnsuite.finetune(trained("graph"), villages, out=tmp_path / "run")


def test_a_category_in_other_letter_case_is_known_and_a_new_one_gets_a_warning(trained, cli, tmp_path):
    shouted = json.loads(json.dumps(MOLECULE).replace("double", "DOUBLE.").replace("atom", "Atom"))
    rows = [MOLECULE, shouted, MOLECULE | {"nodes": [*MOLECULE["nodes"][:3], {"atom": "Br"}]}]
    write(tmp_path, {"new.jsonl": "\n".join(map(json.dumps, rows))})
    done = cli("predict", trained("graph").folder, "new.jsonl", "--json")
    assert done.json()[0]["scores"] == pytest.approx(done.json()[1]["scores"], abs=1e-5)
    assert "1 feature that it never saw: 'atom=Br'" in done.err


def test_fine_tuning_adds_a_feature_and_keeps_the_rows_of_the_others(trained, tmp_path):
    rows = [
        MOLECULE | {"label": "active"},
        {"nodes": [{"atom": "Br"}, {"atom": "C"}], "edges": [[0, 1]], "label": "inert"},
    ]
    run = rnnsuite.finetune(trained("graph"), rows, out=tmp_path / "run", epochs=1, learning_rate=1e-6)
    before, after = (rnnsuite.load(each) for each in (trained("graph"), run))
    assert after.codecs["node_features"].names == [*before.codecs["node_features"].names, "atom=Br"]
    assert after.predict(MOLECULE).score == pytest.approx(before.predict(MOLECULE).score, abs=1e-3)


def test_the_real_corpora_have_their_published_sizes(corpora):
    cora, mutag = (GraphDataModule(corpora / name) for name in ("cora", "mutag"))
    batch = next(iter(cora.train_dataloader()))
    assert (len(batch["label"]), int(batch["sizes"]), len(batch["edges"])) == (140, 2708, 2 * 5278)
    graphs = [record.graph for split in ("train", "dev", "test") for record in mutag.records(split)]
    assert (len(graphs), sum(len(g.ids) for g in graphs), sum(len(g.edges) for g in graphs)) == (188, 3371, 7442)
