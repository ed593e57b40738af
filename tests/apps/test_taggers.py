"""The segmenter and the part-of-speech tagger."""

import json
import random
from itertools import product

import numpy as np
import pytest

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.segment import SegmentScorer
from rnnsuite.datamodules.codecs.text.tags import BoundaryTags
from rnnsuite.datamodules.formats.records import Place, Span, TaggedText
from tests import tiny

SENTENCES = [
    [("我们", "PRON", "PN"), ("喜欢", "VERB", "VV"), ("书", "NOUN", "NN")],
    [("他", "PRON", "PN"), ("看", "VERB", "VV"), ("自行车", "NOUN", "NN")],
] * 6


def conllu(upos=True):
    def line(number, word, tag, xpos):
        return "\t".join([str(number), word, "_", tag if upos else "_", xpos, *"_____"])

    range_line = "\t".join(["1-2", "both", *"________"])
    blocks = (["# text = x", range_line, *(line(n, *each) for n, each in enumerate(s, 1))] for s in SENTENCES)
    return "\n\n".join(map("\n".join, blocks))


def bmes(word):
    return "S" if len(word) == 1 else f"B{'M' * (len(word) - 2)}E"


def read(app, tmp_path, name, text, **options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return apps.get(app).datamodule_class()(tmp_path / name, **options).corpus.for_scoring(None)[1]


def by_lines(line):
    return "\n\n".join("\n".join(line(*each) for each in sentence) for sentence in SENTENCES)


def by_rows(row):
    return "\n".join(row(*map(list, zip(*sentence, strict=True))) for sentence in SENTENCES)


SEGMENTED = {
    "spaced.txt": by_rows(lambda words, *_: " ".join(words)),
    "wide.utf8": by_rows(lambda words, *_: "\u3000".join(words) + "  \r\n"),
    "a.conllu": conllu(),
    "words.conll": by_lines(lambda word, tag, _: f"{word}\t{tag}"),
    "characters.bmes": by_lines(lambda word, *_: "\n".join(map(" ".join, zip(word, bmes(word), strict=True)))),
    "lists.jsonl": by_rows(lambda words, *_: json.dumps({"words": words})),
    "tags.jsonl": by_rows(lambda w, *_: json.dumps({"tokens": list("".join(w)), "tags": list("".join(map(bmes, w)))})),
    "table.csv": "id,text\n" + by_rows(lambda words, *_: f"1,{' '.join(words)}"),
}
TAGGED = {
    "a.conllu": conllu(),
    "two.conll": by_lines(lambda word, tag, _: f"{word} {tag}"),
    "chunks.conll": by_lines(lambda word, tag, _: f"{word} {tag} B-NP O"),
    "rows.tsv": "word\tpos\n" + by_lines(lambda word, tag, _: f"{word}\t{tag}"),
    "lists.jsonl": by_rows(lambda words, tags, _: json.dumps({"tokens": words, "upos": tags, "ner_tags": ["O"] * 3})),
    "spaced.csv": "sentence,tags\n" + by_rows(lambda words, tags, _: f"{' '.join(words)},{' '.join(tags)}"),
}


@pytest.mark.parametrize("name", SEGMENTED)
def test_every_format_gives_the_same_words(tmp_path, name):
    records = read("segment", tmp_path, name, SEGMENTED[name])
    words = [["".join(record.tokens[start:end]) for start, end, _ in record.spans] for record in records]
    assert words == [[word for word, *_ in sentence] for sentence in SENTENCES]


@pytest.mark.parametrize("name", TAGGED)
def test_every_format_gives_the_same_tags(tmp_path, name):
    records = read("pos", tmp_path, name, TAGGED[name])
    found = [[(record.tokens[span.start], span.label) for span in record.spans] for record in records]
    assert found == [[each[:2] for each in sentence] for sentence in SENTENCES]


def test_xpos_is_read_when_asked_for_or_when_there_is_no_upos(tmp_path):
    assert read("pos", tmp_path, "a.conllu", conllu(), target="XPOS")[0].spans[0].label == "PN"
    assert read("pos", tmp_path, "b.conllu", conllu(upos=False))[0].spans[0].label == "PN"
    assert "--target xpos" in rnnsuite.check("pos", tmp_path / "b.conllu").problems[0]["message"]


@pytest.mark.parametrize(
    ("app", "text", "message"),
    [
        ("segment", "我们喜欢书\n他看自行车\n", "not split into words"),
        ("segment", "\n\n", "It is empty"),
        ("pos", "We\nlike\nbooks\n", "No column holds tags"),
        ("pos", "We PRON\nlike _\nbooks NOUN\n\nI PRON\nread VERB\n", "a.txt:2: The word has no tag"),
    ],
)
def test_data_that_cannot_teach_is_refused(cli, tmp_path, app, text, message):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    done = cli("train", app, "--data", "a.txt")
    assert done.status == 2 and message in done.err


def test_the_legal_tag_sequences_are_exactly_the_ways_to_cut():
    tags = BoundaryTags()
    start, moves, end = tags.allowed()
    legal = [s for s in product(range(4), repeat=5) if start[s[0]] and moves[s[:-1], s[1:]].all() and end[s[-1]]]
    assert len(legal) == 2**4
    assert all(tuple(tags.encode(tags.decode(each, 5), 5)) == each for each in legal)


def test_a_word_counts_only_with_both_its_edges():
    record = TaggedText(Place("x"), tuple("abcde"), (Span(0, 2, ""), Span(2, 3, ""), Span(3, 5, "")))
    found = [Span(0, 2, ""), Span(2, 5, "")]
    assert SegmentScorer().metrics([record], [found]) == pytest.approx({"f1": 40, "precision": 50, "recall": 100 / 3})


def test_words_keep_every_character_and_never_cross_a_space(trained):
    model, rng = rnnsuite.load(trained("segment")), random.Random(0)
    symbols = [*"我们喜欢学习中文。 \n", "e\u0301", "👩‍🔬", "7"]
    for length in (0, 1, 30, 2500):
        text = "".join(rng.choices(symbols, k=length))
        words = model.predict(text).words
        assert "".join(words) == "".join(text.split())
        assert set(np.cumsum(list(map(len, text.split())))) <= set(np.cumsum(list(map(len, words))))
        assert not any(word[0] in "\u0301\u200d" for word in words)
    assert model.predict("我们喜欢音乐。").words == ["我们", "喜欢", "音乐", "。"]


def test_context_decides_a_tag_and_offsets_index_the_text(trained):
    model, text = rnnsuite.load(trained("pos")), "😀  They book a\r\nbook. " * 300
    tokens = model.predict(text).tokens
    assert len(tokens) == 6 * 300 and all(text[each.start : each.end] == each.text for each in tokens)
    assert str(model.predict("They book a book.")) == "They/PRON book/VERB a/DET book/NOUN ./PUNCT"
    assert model.predict("").tokens == []


def test_a_tagger_of_chinese_words_takes_spaces_for_their_edges(tmp_path):
    lines = (apps.get("segment").example / "dev.txt").read_text(encoding="utf-8").splitlines()
    rows = [{"tokens": words, "tags": [f"L{len(word)}" for word in words]} for words in map(str.split, lines)]
    run = rnnsuite.train("pos", rows, out=tmp_path / "run", epochs=1, model=tiny.MODELS["pos"])
    assert [token.text for token in rnnsuite.load(run).predict("我们 喜欢 书。").tokens] == ["我们", "喜欢", "书", "。"]


def test_a_swapped_entity_brings_its_own_words_spelling_and_tags(tmp_path):
    sentences = ["Ada/B-PER left Oslo/B-LOC", "we met Grace/B-PER Novak/I-PER"]
    data = apps.get("ner").datamodule_class()(
        tiny.write_conll(tmp_path / "a.conll", sentences), tmp_path / "a.conll", swap_entities=1, word_dropout=0
    )
    data.train_dataloader()
    rng, codecs, seen = np.random.default_rng(0), data.codecs, set()
    for _ in range(20):
        example = data.augment(data.examples("train")[0][0], rng)
        spelled = ["".join(codecs["characters"].decode(row[row > 0])) for row in example["characters"]]
        assert [word.lower() for word in spelled] == codecs["words"].decode(example["words"])
        seen.add((" ".join(spelled), " ".join(codecs["tags"].names[tag] for tag in example["tags"])))
    assert seen == {("Ada left Oslo", "S-PER O S-LOC"), ("Grace Novak left Oslo", "B-PER E-PER O S-LOC")}
