import random
import re
from itertools import pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnnsuite.datamodules.codecs.text.features import CLASSIFIER, SEGMENTER, WORD_TAGGER
from rnnsuite.datamodules.codecs.text.pieces import UNKNOWN, Pieces
from rnnsuite.datamodules.codecs.text.tags import Tags
from rnnsuite.datamodules.codecs.text.vectors import Vectors
from rnnsuite.datamodules.codecs.text.words import sentence_ranges, split_words, word_offsets
from rnnsuite.datamodules.formats.records import Span

LINES = [f"the {animal} has {number} legs" for animal in ("cat", "dog", "bird") for number in range(10)]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Mr. O'Neil didn't pay $1,000.50 (yet).", "Mr. O'Neil did n't pay $ 1,000.50 ( yet ) ."),
        ("J. Smith's U.S. co-op", "J. Smith 's U.S. co-op"),
        ("我爱NLP。", "我 爱 NLP 。"),
        ("#tag @me http://a.b/c, 👩‍👩‍👧!", "#tag @me http://a.b/c , 👩‍👩‍👧 !"),
        ("नमस्ते cafe\u0301", "नमस्ते cafe\u0301"),
    ],
)
def test_words_are_split_as_treebanks_split_them(text, tokens):
    assert split_words(text) == tokens.split()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.characters() | st.sampled_from(" .'-\r\nA1字\u0301")))
def test_offsets_are_in_order_and_leave_out_nothing_but_space(text):
    edges = [0, *(edge for span in word_offsets(text) for edge in span), len(text)]
    assert edges == sorted(edges)
    assert not "".join(text[a:b] for a, b in list(pairwise(edges))[::2]).strip().strip("\ufeff\u200b")


def test_sentences_end_at_stops_but_not_after_titles_or_ordinals():
    tokens = split_words('Dr. Li kam am 3. Mai. "Gut!" Er ging. ok 好。再见')
    found = [" ".join(tokens[start:end]) for start, end in sentence_ranges(tokens)]
    assert [re.sub(r'[ "]', "", each) for each in found] == ["Dr.Likamam3.Mai.", "Gut!", "Erging.ok好。", "再见"]


def test_the_legal_tag_sequences_are_exactly_the_encodings_of_spans():
    tags = Tags.of(["a", "b-c"])
    start, moves, end = tags.allowed()
    for path in product(range(len(tags)), repeat=3):
        legal = start[path[0]] and end[path[-1]] and all(moves[a, b] for a, b in pairwise(path))
        assert legal == (tuple(tags.encode(tags.decode(path), 3)) == path)
    assert tags.decode(tags.encode([Span(0, 2, "b-c"), Span(2, 3, "new")], 3)) == [Span(0, 2, "b-c")]


@pytest.mark.parametrize("text", ["the cat", "Zwölf  Boxkämpfer\tjagen 漢字 🎉", " ﬁ ½\u00a0x "])
def test_text_comes_back_whole_from_a_tokeniser_of_thirty_lines(text):
    pieces = Pieces.fit(LINES)
    assert UNKNOWN not in pieces.encode(text)
    assert pieces.decode(pieces.encode(text, first=True).tolist()) == text


def test_a_very_long_line_and_a_large_alphabet_get_through_training():
    line = "".join(chr(0x4E00 + number % 3000) for number in range(10_000))
    pieces = Pieces.fit([line], size=100)
    assert len(pieces.encode(line)) <= len(line) + 2


def test_growing_keeps_every_piece_and_adds_new_characters_and_common_words():
    base = Pieces.fit(LINES)
    grown = Pieces.fit([f"the zebra has 条纹 {number}" for number in range(30)], base=base)
    assert grown.names[: len(base)] == base.names
    assert grown.encode(LINES[0]).tolist() == base.encode(LINES[0]).tolist()
    assert {"条", "z"} <= set(grown.names)
    assert len(grown.encode("zebra")) < len(base.encode("zebra"))
    assert grown.decode(grown.encode("zebra 条纹").tolist()) == "zebra 条纹"


@pytest.mark.parametrize("features", [CLASSIFIER, WORD_TAGGER, SEGMENTER], ids=["classifier", "tagger", "segmenter"])
def test_a_batch_for_prediction_holds_what_one_for_training_does(features):
    texts = [["Ada", "met", "Ada", "in", "1843"], ["met", "Babbage's", "engine"], ["Ada", "met"], ["Ada", "met"]]
    codecs = features.fit(texts[::2], lambda: texts, {}, 100) | {"vectors": Vectors(["", "Ada", "met"], 3, False)}
    trained = features.inputs(features.collate([features.encode(tokens, codecs) for tokens in texts]))
    predicted = features.encode_batch(texts, codecs)
    assert trained.keys() == predicted.keys() >= {"words", "pieces", "lengths"}

    def rows(batch, name):
        if name == "spelled":
            return [[each[each > 0].tolist() for each in batch["spellings"][row]] for row in batch[name]]
        return batch[name].tolist()

    for name in trained.keys() - {"spellings", "lengths"}:
        for tokens, ours, theirs in zip(texts, rows(trained, name), rows(predicted, name), strict=True):
            assert ours[: len(tokens)] == theirs[: len(tokens)], name


def test_the_quick_way_for_plain_lower_case_splits_as_the_pattern_does():
    rng = random.Random(0)
    parts = [*"ab1 .,:/-&'@#_!", " ", " ", "n't", "'s", "vs", "ca", "http://x", "e.g."]
    for _ in range(3000):
        text = "a " + "".join(rng.choices(parts, k=rng.randint(0, 25)))
        assert split_words(text) == [text[start:end] for start, end in word_offsets(text)]
