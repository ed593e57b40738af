"""The models in the box: their files, their cards, and their scores on the real corpora."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import yaml

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.common.scoring.text_scores import cider
from rnnsuite.apps.ner import NerDataModule
from rnnsuite.checkpoints import familiar
from rnnsuite.checkpoints.places import shipped

SMALL = ["segment", "pos", "poems"]
# The corpus, and the range that the headline figure must lie in.
REACH = {
    "sentiment": ("sst2", "accuracy", 87, 100),
    "sentiment-3": ("goemotions", "macro_f1", 70, 100),
    "ner": ("conll2003", "f1", 90, 100),
    "speech": ("an4", "wer", 0, 6),
    "translate": ("tatoeba-de-en", "bleu", 42, 100),
    "caption": ("flickr8k", "bleu", 21, 100),
    "handwriting": ("unipen/words", "nll", 0, 1.3),
    "segment": ("ud-zh-gsdsimp", "f1", 91, 100),
    "pos": ("ud-en-ewt", "accuracy", 94.5, 100),
    "poems": ("tang-poems", "perplexity", 1, 188),  # the 5-gram's
    "speech-english": ("librispeech-test-sample", "wer", 0, 8),
    "speech-stream": ("an4", "wer", 0, 5.17 + 6),  # six points from `speech`
}
CLOSING = re.compile(r"[.,;:!?%)]|\.\.\.|n't|'(s|re|ve|ll|d|m)?", re.IGNORECASE)


def typed(tokens):
    """Treebank tokens as a person types them, and each one's offsets."""
    text, offsets, in_quotes, tight = "", [], False, True
    for token in tokens:
        token = {"-lrb-": "(", "-rrb-": ")", "``": '"', "''": '"'}.get(token, token).replace("\\", "")
        in_quotes ^= token == '"'
        text += "" if tight or CLOSING.fullmatch(token) or (token == '"' and not in_quotes) else " "
        offsets.append((len(text), len(text) + len(token)))
        text += token
        tight = token in "($" or (token == '"' and in_quotes)
    return text, offsets


def test_they_fit_in_their_room():
    sizes = {name: path.stat().st_size / 2**20 for name, path in shipped().items()}
    assert sorted(sizes) == sorted(REACH) and max(sizes.values()) <= 13 and sizes["speech-stream"] <= 3
    assert sum(sizes.values()) < 80 and sum(sizes[name] for name in SMALL) <= 10


@pytest.mark.parametrize("name", REACH)
def test_a_card_says_what_it_is_and_names_the_recipe_that_made_it(cli, pytestconfig, name):
    found, shown = rnnsuite.info(name), cli("info", name).out
    assert all(f"\n{heading}\n" in shown for heading in ("Data", "Terms", "Limits", "Test score"))
    recipe = yaml.safe_load((pytestconfig.rootpath / found["card"]["recipe"]).read_text(encoding="utf-8"))
    config = apps.get(found["app"]).config
    card = yaml.safe_load((pytestconfig.rootpath / "recipes/pretrained/cards.yaml").read_text(encoding="utf-8"))[name]
    base = rnnsuite.info("sentiment-3")["config"] if name == "sentiment" else {}
    settings = base | recipe.get("model", {}) | card.get("for fine-tuning", {})
    wanted = config.of(settings).with_files(lambda path: Path(path).name)
    saved = config.of(found["config"])
    if found["app"] == "translate":
        wanted, saved = (each.settled(rnnsuite.load(name).codecs) for each in (wanted, saved))
    assert recipe["epochs"] and wanted == saved


@pytest.mark.parametrize("name", REACH)
def test_the_file_scores_what_its_card_says(corpora, pytestconfig, tmp_path, name):
    corpus, metric, least, most = REACH[name]
    data = corpora / corpus
    if name == "caption":
        runpy.run_path(str(pytestconfig.rootpath / "recipes/prepare.py"))["flickr8k"](data, tmp_path)
        data = tmp_path
    scored = rnnsuite.evaluate(name, data)
    assert least <= scored.metrics[metric] <= most
    # Another processor's rounding may turn a close call.
    assert scored.metrics[metric] == pytest.approx(rnnsuite.info(name)["card"]["test score"][metric], abs=0.3)


def test_the_translator_still_knows_descriptions_of_photographs(corpora):
    assert rnnsuite.evaluate("translate", corpora / "multi30k").metrics["bleu"] >= 39


def test_captions_of_everyday_scenes_are_ordinary_sentences(corpora):
    model, file = rnnsuite.load("caption"), corpora / "coco-10k/test.jsonl"
    rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    captions = [each.caption for each in model.predict([file.parent / row["image"] for row in rows])]
    assert cider(captions, [row["captions"] for row in rows]) >= 0.75
    for caption in captions:
        phrases = list(zip(words := caption.split(), words[1:], words[2:], strict=False))
        assert re.fullmatch(r"[A-Z].*\S\.", caption) and len(set(phrases)) == len(phrases)


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("ner", {"uner-ewt": 73, "uner-ewt in lower case": 62, "broad-twitter": 60}),
        ("sentiment", {"cebab": 94, "goemotions": 88, "dynasent-r1": 72}),
        ("sentiment-3", {"dynasent-r1": 58}),
    ],
)
def test_the_text_models_know_other_kinds_of_text(corpora, pytestconfig, name, least):
    found = runpy.run_path(str(pytestconfig.rootpath / "recipes/pretrained/domains.py"))["scores"](name, corpora)
    assert {kind: found[kind] for kind in least if found[kind] < least[kind]} == {}


def test_a_greeting_lower_case_and_names_of_today():
    marked = [
        "Hi [John](PER), can you call me?",
        "hey is [dominic](PER) still in [glasgow](LOC)?",
        "She left [TikTok](ORG) for [Spotify](ORG) last year.",
    ]
    found = rnnsuite.load("ner").predict([re.sub(r"\[(.*?)]\(\w+\)", r"\1", each) for each in marked])
    assert list(map(str, found)) == marked


def test_emoji_have_a_sentiment_and_a_plain_statement_has_none():
    texts = ["😍😍😍", "😡😡😡", "The package arrived on Monday."]
    assert [each.label for each in rnnsuite.load("sentiment-3").predict(texts)] == ["positive", "negative", "neutral"]
    loved, hated, plain = (each.scores["positive"] for each in rnnsuite.load("sentiment").predict(texts))
    assert hated < 0.2 and 0.3 < plain < 0.7 and loved > 0.8


def test_typed_reviews_score_within_a_point_of_tokenised_ones(corpora):
    rows = [line.split(" ", 1) for line in (corpora / "sst2/test.txt").read_text(encoding="utf-8").splitlines()]
    texts = [typed(text.split())[0].capitalize().replace("'", "’") for _, text in rows]
    found = rnnsuite.load("sentiment").predict(texts)
    accuracy = (
        100 * sum((each.label == "positive") == int(row[0]) for each, row in zip(found, rows, strict=True)) / len(rows)
    )
    print(f"accuracy {accuracy:.2f}")
    assert accuracy >= rnnsuite.info("sentiment")["card"]["test score"]["accuracy"] - 1


def test_typed_news_scores_within_a_point_of_tokenised_news(corpora):
    records = NerDataModule(corpora / "conll2003").corpus.for_scoring("test")[1]
    texts, offsets = zip(*(typed(record.tokens) for record in records), strict=True)
    expected = {
        (n, offsets[n][a][0], offsets[n][b - 1][1], label) for n, r in enumerate(records) for a, b, label in r.spans
    }
    results = rnnsuite.load("ner").predict(list(texts))
    found = {(n, each.start, each.end, each.label) for n, result in enumerate(results) for each in result.entities}
    f1 = 200 * len(found & expected) / (len(found) + len(expected))
    print(f"f1 {f1:.2f}")
    assert f1 >= rnnsuite.info("ner")["card"]["test score"]["f1"] - 1


def test_four_poems_in_five_have_lines_all_of_five_characters_or_all_of_seven():
    poems = [each.text for each in rnnsuite.load("poems").predict([""] * 200, temperature=0.7)]
    regular = sum({len(line) for line in re.findall(r"[^，。？！\n]+", poem)} in ({5}, {7}) for poem in poems)
    print(f"{regular} of 200")
    assert regular >= 160 and len(set(poems)) == 200


@pytest.mark.parametrize("name", ["sentiment", "ner", "speech", "translate", "handwriting"])
def test_an_export_in_eight_bits_costs_half_a_point_at_most(corpora, tmp_path, name):
    corpus, metric, *_ = REACH[name]
    scored = rnnsuite.evaluate(rnnsuite.export(name, tmp_path / "export", int8=True), corpora / corpus)
    cost = rnnsuite.info(name)["card"]["test score"][metric] - scored.metrics[metric]
    assert cost * (-1 if metric in ("wer", "nll") else 1) <= (0.01 if metric == "nll" else 0.5)


def test_names_and_numbers_that_the_translator_never_saw_come_through_once():
    marked = [
        "Gestern habe ich [Wojciech] in [Szczecin] angerufen.",
        "Kannst du [Ifeoma] sagen, dass der Bus erst um [17:20] kommt?",
        "Warum hat [Tarquin] nur [46] Euro bekommen?",
        "Ich brauche [350] Gramm Mehl und [12] Eier.",
        "Der Hund von [Anouk] heißt [Pixelo].",
        "[Siobhan] ist [63] Jahre alt und [Kwame] ist [58].",
        "Wir sind [2011] von [Oaxaca] nach [Tromsø] umgezogen.",
        "Hast du die Nummer [88214] schon an [Zeynep] geschickt?",
        "Frau [Abernathy] möchte ein Zimmer für [14] Nächte.",
        "Mein Bruder hat bei [Qualtrix] einen neuen Job gefunden.",
        "Das Haus in [Ljubljana] kostet [415.000] Euro.",
        "Sag Herrn [Fontaine], dass ich [20] Minuten später komme.",
    ]
    found = rnnsuite.load("translate").predict([re.sub(r"[][]", "", each) for each in marked])
    counts = [
        result.translation.count(word)
        for each, result in zip(marked, found, strict=True)
        for word in re.findall(r"\[(.*?)]", each)
    ]
    print(f"{counts.count(1)} of {len(counts)}", *found, sep="\n")
    assert counts.count(1) >= 0.9 * len(counts)


def test_a_pangram_is_written_to_its_end_in_any_hand():
    model = rnnsuite.load("handwriting")
    assert not any(
        model.predict("The quick brown fox jumps over the lazy dog.", seed=seed).cut_off for seed in range(3)
    )


def test_the_named_styles_have_the_traits_of_their_names(pytestconfig):
    model = rnnsuite.load("handwriting")
    traits_of = runpy.run_path(str(pytestconfig.rootpath / "recipes/pretrained/styles.py"))["traits_of"]
    styles = model.codecs["styles"]
    traits = {name: traits_of(model, np.float32(each)) for name, each in zip(styles.names, styles.vectors, strict=True)}
    assert traits["backhand"].slant < -0.15 < traits["print"].slant < 0.15 < traits["italic"].slant
    assert traits["print"].lifts > 1.5 * traits["cursive"].lifts and traits["wide"].width > 1.4 * traits["narrow"].width


def test_a_style_is_named_on_the_command_line_and_capitals_and_signs_read_back(cli):
    text = "HAPPY NEW YEAR 2027, Zoë! £5 + €3 @ home"
    plain, named = (cli("predict", "handwriting", text, "--json", *more) for more in ([], ["--style", "print"]))
    assert not plain.err and not named.err and plain.json()[0]["strokes"] != named.json()[0]["strokes"]
    wrong = cli("predict", "handwriting", text, "--style", "cursiv")
    assert wrong.status == 2 and "cursive" in wrong.err


def test_fine_tuning_a_shipped_model_leaves_the_user_s_labels_and_drops_the_card(tmp_path):
    rows = [{"text": f"win cash now {n}" if n % 2 else f"see you at {n}", "label": n % 2} for n in range(20)]
    run = rnnsuite.finetune("sentiment", rows, out=tmp_path / "run", epochs=1)
    assert rnnsuite.info(run)["labels"] == ["0", "1"] and not rnnsuite.info(run)["card"]
    assert not rnnsuite.load(run).familiar


def test_the_demo_uses_the_shipped_models_and_fine_tunes_one(cli, tmp_path):
    done = cli("demo")
    assert done.status == 0 and "[Ada Lovelace](PER)" in done.out and "Dev after" in done.out
    assert "rnnsuite predict speech-english" in done.out
    assert (tmp_path / "runs/handwriting.svg").exists() and (tmp_path / "runs/sentiment-1/model.ckpt").exists()


@pytest.mark.parametrize("arguments", [["speech"], ["speech-stream"], ["speech-stream", "--stream"]])
def test_the_narrow_speech_models_name_speech_english_once_for_other_speech(cli, corpora, arguments):
    clips = sorted((corpora / "aligned-speech").glob("*.opus"))[:2]
    done = cli("predict", *arguments, *clips)
    assert done.status == 0 and done.err.count("speech-english") == 1 and "speech-english" not in done.out
    assert not cli("predict", *arguments, apps.get("speech").example / "numbers.ogg").err


@pytest.mark.parametrize("joined", [False, True])
def test_aligned_words_lie_where_another_aligner_puts_them(corpora, pytestconfig, joined):
    measure = runpy.run_path(str(pytestconfig.rootpath / "recipes/pretrained/hearing.py"))["boundary_errors"]
    errors = measure("speech-english", corpora / "aligned-speech", joined)
    assert np.median(errors) <= 0.04 and np.mean(errors <= 0.15) >= 0.95


def test_speech_english_writes_nothing_for_silence_or_hiss(corpora):
    model, hiss = rnnsuite.load("speech-english"), np.random.default_rng(0).normal(0, 0.01, 48_000)
    assert [model.predict((each, 16_000)).text for each in (hiss, hiss[:5000], 0 * hiss)] == [""] * 3


@pytest.mark.parametrize(
    ("name", "near", "far"),
    [
        ("sentiment", "The soup was cold and the waiter rude.", "La soupe était froide et le serveur impoli."),
        ("ner", "Ada met the mayor of Oslo on Monday.", "Ada tapasi Oslon pormestarin maanantaina aamulla."),
    ],
)
def test_an_unfamiliar_input_is_said_once_and_marked_in_each_kind_of_result(cli, tmp_path, name, near, far):
    done = cli("predict", name, near, far, "", "--json")
    assert [each.get("unfamiliar") for each in done.json()] == [None, True, None]
    assert done.err.count("Warning") == 1 and far[:20] in done.err and done.status == 0
    done = cli("predict", name, "--output", "a.csv", stdin=f"{near}\n" + f"{far}\n" * 9)
    assert done.err.count("Warning") == 4 and "9 of 10 inputs" in done.err
    assert (tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()[0].endswith("predicted_unfamiliar")
    assert rnnsuite.load(name).predict(far).unfamiliar


def test_every_notice_belongs_to_a_shipped_model_as_it_is_now():
    entries = json.loads(familiar.FILE.read_bytes())
    assert {familiar.key_of(rnnsuite.load(each["model"]).saved_as[1]): each for each in entries.values()} == entries
