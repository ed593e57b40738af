import json

import pytest

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.dialogue import DialogueDataModule, DialogueScorer
from rnnsuite.apps.dialogue.scorer import ScoredReply
from rnnsuite.datamodules.formats.records import Exchange, Place

TURNS = ["Hi!", "Hello.", "Tea, please.", "Here it is."]
EVERY_TURN = [(tuple(TURNS[:number]), TURNS[number]) for number in (1, 2, 3)]
MESSAGES = [{"role": ["user", "assistant"][number % 2], "content": text} for number, text in enumerate(TURNS)]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "".join(f"{turn} __eou__ " for turn in TURNS) + "\r\n\r\n", EVERY_TURN),
        ("a.jsonl", json.dumps({"dialog": TURNS, "act": [1, 2, 3, 4]}), EVERY_TURN),
        ("b.jsonl", json.dumps({"messages": [{"role": "system", "content": "Be kind."}, *MESSAGES]}), EVERY_TURN[::2]),
        ("c.jsonl", json.dumps({"history": TURNS[:3], "response": TURNS[3]}), EVERY_TURN[2:]),
        ("a.csv", "Reply;Prompt\nHello.;Hi!\n", EVERY_TURN[:1]),
        ("b.txt", "Hi!\tHello.\n", EVERY_TURN[:1]),
    ],
)
def test_every_format_gives_each_reply_with_the_turns_before_it(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text, encoding="utf-8")
    records = DialogueDataModule(tmp_path / name).corpus.for_scoring(None)[1]
    assert [(record.history, record.reply) for record in records] == expected


def test_lines_without_marked_turns_get_a_message(tmp_path):
    (tmp_path / "a.txt").write_text("Hi!\nHello.\n", encoding="utf-8")
    assert "with __eou__ after each turn" in rnnsuite.check("dialogue", tmp_path / "a.txt").problems[0]["message"]


def test_a_conversation_is_held_out_whole():
    data = DialogueDataModule([{"dialog": [f"Hi {n}", "a", f"b {n}", "c"]} for n in range(40)])
    train, dev = ({record.history[0] for record in data.records(split)} for split in ("train", "dev"))
    assert dev and not train & dev


def test_the_figures_are_those_of_their_definitions():
    records = [Exchange(Place("x"), ("q",), "a")] * 4
    guesses = [ScoredReply(reply, 2.0, 1) for reply in ("a b c", "a b c", "A b d", "e")]
    metrics = DialogueScorer().metrics(records, guesses)
    assert (metrics["perplexity"], metrics["distinct_2"], metrics["commonest_reply"]) == pytest.approx(
        (7.389056, 50, 50)
    )


def test_earlier_turns_lower_the_perplexity(trained):
    scored = rnnsuite.evaluate(trained("dialogue"), apps.get("dialogue").example)
    ngram, last_turn = scored.baselines
    assert "Kneser-Ney" in ngram["method"] and "last turn alone" in last_turn["method"]
    assert scored.metrics["perplexity"] < last_turn["score"]


def test_a_history_is_a_text_a_tuple_or_messages(trained):
    model = rnnsuite.load(trained("dialogue"))
    expected = model.predict(tuple(TURNS[:3]))
    assert expected.history == TURNS[:3] and expected.reply
    assert model.predict(MESSAGES[:3]) == model.predict(" __eou__ ".join(TURNS[:3])) == expected
    assert model.predict([TURNS[:3], ""])[1].to_dict() == {"history": [], "reply": ""}


def test_a_chat_remembers_its_turns_until_an_empty_line(trained, cli):
    first, second, _, third = cli(
        "predict", trained("dialogue").folder, "--stream", "--json", stdin="a\nb\n\nc\n"
    ).json()
    assert second["history"] == ["a", first["reply"], "b"] and third["history"] == ["c"]
    assert cli("predict", trained("dialogue").folder, "--json", stdin="a\nb\n").json()[1]["history"] == ["b"]


def test_a_title_above_a_table_of_one_column_is_no_prompt(trained, cli, tmp_path):
    (tmp_path / "a.csv").write_text("Orders\n\nprompt\nHello!\nSome tea.\nThank you\n", encoding="utf-8")
    done = cli("predict", trained("dialogue").folder, "--input", "a.csv", "--json")
    assert [each["history"] for each in done.json()] == [["Hello!"], ["Some tea."], ["Thank you"]]
    assert "a.csv:1: This line lies above the table" in done.err
