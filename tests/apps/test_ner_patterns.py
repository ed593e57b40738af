"""`--patterns` and `--redact`."""

import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rnnsuite
from rnnsuite.apps.ner import APP
from rnnsuite.apps.ner.patterns import Patterns
from tests import tiny


@pytest.fixture(scope="module")
def ner():
    return rnnsuite.load("ner")


@pytest.mark.parametrize(
    "marked",
    [
        "Write to {ada.king+news@mail.example.co.uk}, or to <{o'neil@example.org}>.",
        "Écris à {zoë@exemple.fr}. 请发到{li@example.cn}谢谢 but not @ada, a@b or 3@5.5",
        "See {https://example.org/a_(b)?q=1&r=2#top}. Or ({www.example.org/café}), {HTTP://X.ORG}!",
        "访问{https://example.cn/a}了解。 Not example.org or awww.nice",
        "Call {+44 20 7946 0958}, {(202) 555-0143} or {202.555.0143}; {+1-202-555-0143}.",
        "Tel: {+49 (0)30 901820} or {06 12 34 56 78}. 电话{13812345678}。 {0412 345 678}",
        "Try {555-123-4567 555-987-6543}, {5551234567},{5559876543} or {555-123-4567},{555-987-6543}; tel/{0612345678}",
        "Try {555-123-4567x12}, {555–123–4567}, {+1 (555) 123 - 4567} or {(212) 555-0123}/{(212) 555-0124}.",
        "See {https://ru.example.org/wiki/Иван_Петров} and [{https://example.org/?x=[2]}]",
        "In 1990–2000, pi was 3,14159265",
        "On 2024-03-31 14:30 or 31.03.2024, in 1990-2000, pi was 3.14159265 and 12 345 678 paid 1,234,567.89",
        "Order A12345678 and 1234567, card 1234567812345678, at 10:30:45",
    ],
)
def test_the_ready_patterns_find_what_is_in_braces_and_nothing_else(marked):
    text = marked.replace("{", "").replace("}", "")
    found = sorted(Patterns(["email,url", "phone"]).find(text))
    assert [text[start:end] for start, end, _ in found] == re.findall(r"\{(.*?)\}", marked)


@pytest.mark.parametrize("unit", ["a", "a.", "a@", "1", "1 ", "www.(", "a@a."])
def test_no_text_makes_the_ready_patterns_run_out_of_time(unit):
    assert all(start < end for start, end, _ in Patterns(["email,url,phone"]).find(unit * 50_000))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.csv", 'label,pattern,regex\nDRUG,crème forte,\nID,,"T-\\d{2,4}"\n'),
        ("p.csv", "\ufeffMy patterns\r\n\r\nRegex;Pattern; Label \r\n;Cre\u0300me  forte ;DRUG\r\nT-\\d{2,4};;ID\r\n"),
        ("p.jsonl", '{"label": "DRUG", "pattern": "crème forte"}\n{"label": "ID", "regex": "T-\\\\d{2,4}"}\n'),
    ],
)
def test_a_table_gives_phrases_and_expressions(ner, tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    result = ner.predict("we used crème\nforte, not crème fortes, for T-123", patterns=tmp_path / name, redact=True)
    assert result.redacted == "we used [DRUG], not crème fortes, for [ID]"


def test_a_word_list_is_labelled_by_its_name_and_read_again_when_it_changes(ner, tmp_path):
    for word in ("aspirin", "阿司匹林"):
        (tmp_path / "drug.txt").write_text(f"\n{word}\n", encoding="utf-8")
        found = ner.predict("aspirin-based or 阿司匹林片", patterns=tmp_path / "drug.txt").entities
        assert [(each.text, each.score) for each in found if each.label == "DRUG"] == [(word, 1)]


def test_of_overlapping_entities_the_longer_wins_and_nothing_found_is_left_in_the_open(ner, tmp_path):
    def redacted(phrase):
        path = tiny.write_csv(tmp_path / f"{phrase}.csv", [["label", "pattern"], ["X", phrase]])
        return ner.predict("Ada Lovelace lived in London.", patterns=path, redact=True).redacted

    assert redacted("Ada") == "[PER] lived in [LOC]."
    assert redacted("London") == "[PER] lived in [X]."
    assert redacted("Lovelace lived in") == "[PER] [X] [LOC]."


@settings(max_examples=50, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["Ada Lovelace", "Oslo", "a@b.org", " ", "  ", "\r\n", "😀", "e\u0301", "[", "\t", "in"]))
)
def test_redacting_leaves_every_other_character_as_it_was(ner, parts):
    result = ner.predict(text := "".join(parts), patterns="email", redact=True)
    for each in reversed(result.entities):
        assert text[each.start : each.end] == each.text
        text = f"{text[: each.start]}[{each.label}]{text[each.end :]}"
    assert result.redacted == str(result) == text


def test_the_command_prints_and_writes_the_redacted_text(cli, tmp_path):
    text = "Ada Lovelace wrote from ada@example.org."
    assert cli("predict", "ner", "--patterns", "email", text, "--redact").out == "[PER] wrote from [EMAIL].\n"
    assert "redacted" not in cli("predict", "ner", text, "--json").json()[0]
    cli("predict", "ner", text, "--redact", "--patterns", "email", "--output", "out.csv")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text(encoding="utf-8-sig")))
    assert row["predicted_redacted"] == "[PER] wrote from [EMAIL]."
    assert "Leave out --patterns" in cli("evaluate", "ner", "--data", APP.example, "--patterns", "email").err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.csv", "label,regex\nA,x\nB,(y\n", "p.csv:3: '(y' is no regular expression"),
        ("p.csv", "label,pattern\nA,x\n,y\n", "p.csv:3: The row needs a label"),
        ("p.csv", "kind,text\nA,x\n", "needs a column `label`"),
        ("p.jsonl", '{"label": "A", "pattern": [{"LOWER": "x"}]}', "p.jsonl:1: A pattern is a phrase"),
        ("p.txt", "\n", "holds no pattern"),
        ("emails", None, "there is no file 'emails'. Name one, or any of: email, url, phone"),
    ],
)
def test_a_fault_in_the_patterns_stops_the_command_and_names_its_place(cli, tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_text(content, encoding="utf-8")
    done = cli("predict", "ner", "Ada", "--patterns", name)
    assert (done.status, done.out) == (2, "") and message in done.err


def test_an_expression_that_runs_away_fails_only_its_text(ner, tmp_path, monkeypatch):
    monkeypatch.setattr("rnnsuite.apps.ner.patterns._SECONDS_A_TEXT", 0.05)
    path = tiny.write_csv(tmp_path / "p.csv", [["label", "regex"], ["X", "(a|aa)+$"]])
    slow, quick = ner.results(["a" * 60 + "!", "aa"], ner.options_of({"patterns": path}))
    assert "Simplify it" in str(slow) and str(quick) == "[aa](X)"
