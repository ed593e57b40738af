"""Lists of words as characters, and the made-up names that teach a translator to copy."""

import re

import numpy as np
import pytest

from rnnsuite.datamodules.codecs.text.characters import Characters, are_words
from rnnsuite.datamodules.common.name_swap import NameSwap

SOUNDS = [("chant", "ʃ ɑ̃ t"), ("banc", "b ɑ̃"), ("rose", "ʁ o z"), ("lac", "l a k")]
FORMS = [
    (f"{stem}en V;{tense};{person}", stem + ending)
    for stem in ("sag", "hol", "leg")
    for tense, person, ending in [("PRS", 1, "e"), ("PRS", 2, "st"), ("PST", 1, "te"), ("PST", 2, "test")]
]


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (SOUNDS, True),
        ([pair[::-1] for pair in SOUNDS], True),
        (FORMS, True),
        ([("Anna Karenina", "Анна Каренина"), ("北京", "Beijing"), ("1999", "nineteen ninety nine")], True),
        ([("Guten Morgen!", "Good morning!"), ("Danke.", "Thanks.")], False),
        ([("wo ist der nächste bahnhof", "where is the nearest station"), ("ich habe es nie gesehen", "never")], False),
        ([("我今天不想去上班", "i do not want to work today"), ("你叫什么名字", "what is your name")], False),
        ([("我 今天 不 想 去", "i do not want to go today"), ("你 叫 什么 名字", "what is your own name")], False),
    ],
)
def test_a_list_of_words_is_told_from_sentences(pairs, expected):
    assert are_words(pairs) == expected


def test_a_phone_and_a_tag_are_one_token_and_a_word_is_spelled_however_common():
    _, phones = Characters.fit(SOUNDS)
    assert phones.shown(phones.encode("b ɑ̃")) == [" b", " ɑ̃", "</s>"]
    words, _ = Characters.fit(FORMS)
    assert words.shown(words.encode("sagen V;PST;2"))[:-1] == [*" sagen", " V", ";PST", ";2"]


@pytest.mark.parametrize("text", ["sägen", "한국어", " a  b;;c,|", "😀 <0x41> <s>", ""])
def test_any_text_comes_back(text):
    for side in Characters.fit(FORMS) + Characters.fit(SOUNDS):
        assert side.decode(side.encode(text, first=True)) == text


def test_fine_tuning_keeps_every_token_in_its_place():
    base = Characters.fit(FORMS)
    source, target = Characters.fit([("żuć V;PRS;1", "żuję")], base)
    assert source.names == target.names and source.names[: len(base[0])] == base[0].names and "j" in source.names


def test_shared_names_and_numbers_change_alike_on_both_sides_and_nothing_else_does():
    swap, rng = NameSwap(["▁man", "▁ka", "ro", "mi", "▁tal"]), np.random.default_rng(0)
    for _ in range(50):
        source, target = swap.swapped("Man sah Toms 12 Hunde um 112.", "Man saw Tom's 12 dogs in Rome.", rng)
        name, number = re.fullmatch(r"Man saw (.+)'s (\d+) dogs in Rome\.", target).groups()
        assert source == f"Man sah {name}s {number} Hunde um 112." and name != "Tom"
