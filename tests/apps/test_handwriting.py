import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from PIL import Image
from torch import distributions

import rnnsuite
from rnnsuite.apps.common.loading.torch_runner import TorchRunner
from rnnsuite.apps.handwriting import APP, HandwritingConfig
from rnnsuite.apps.handwriting.config import HandwritingOptions
from rnnsuite.apps.handwriting.drawing import Page
from rnnsuite.apps.handwriting.layout import LINE_HEIGHT, Word, lines_of, stacked, words_of
from rnnsuite.apps.handwriting.predictor import HandwritingPredictor
from rnnsuite.apps.handwriting.sampling import sample_offsets, sample_words
from rnnsuite.apps.handwriting.scorer import HandwritingScorer
from rnnsuite.apps.handwriting.spelling import Hand, Run, runs_of, with_marks
from rnnsuite.apps.handwriting.writer import Writer
from rnnsuite.datamodules.codecs.strokes import DOWN, END, LIFT, Strokes
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.handwriting import HandwritingDataModule
from rnnsuite.errors import DataError

SVG = "{http://www.w3.org/2000/svg}"
ZIGZAG = [[[0, 0], [3, 10], [6, 0], [9, 10], [12, 0]]]


def untrained(pen=(3.0, 1.0, 0.0), pace=1 / 4, reads_back=False):
    """A model whose pen has fixed logits, and whose window has a fixed pace in letters a move."""
    torch.manual_seed(0)
    config = HandwritingConfig(embedding_size=8, window_size=8, hidden_size=8, style_size=4, mixtures=2, reader_size=8)
    codecs = {
        "characters": Vocabulary.fit("abcdefghijklmnopqrstuvwxyz<&>/'\"-"),
        "strokes": Strokes(reads_back=reads_back),
    }
    network = config.build(codecs).eval().requires_grad_(False)
    network.pen.weight.zero_()
    network.pen.bias.copy_(torch.tensor(pen))
    network.window.motion.weight.zero_()
    network.window.motion.bias[0] = np.log(pace)
    return HandwritingPredictor(TorchRunner(network), config, codecs)


@pytest.fixture(scope="module")
def model():
    return untrained()


def style_file(folder, **record):
    path = folder / "style.jsonl"
    path.write_text(json.dumps({"text": "Мы", "strokes": ZIGZAG, **record}), encoding="utf-8")
    return path


def lines(text, width):
    written = {}
    for word in words_of(text, width):
        written[word.line] = written.get(word.line, "") + " " * word.spaces_before + word.text
    return [written.get(line, "") for line in range(max(written) + 1)]


@pytest.mark.parametrize("bias", [0, 1])
def test_offsets_are_drawn_from_the_mixture_that_the_bias_sharpens(bias):
    mixture = np.log([0.25, 0.75]), [[-50, 0], [50, 3]], [[1, 1], [2, 3]], [0, -0.5]
    offsets = sample_offsets(*(np.array([part] * 40_000) for part in mixture), bias, np.random.default_rng(0))
    right = offsets[offsets[:, 0] > 0]
    assert len(right) / len(offsets) == pytest.approx([0.75, 0.9][bias], abs=0.01)
    np.testing.assert_allclose(right.mean(axis=0), [50, 3], atol=0.05)
    np.testing.assert_allclose(np.cov(right.T), np.array([[4, -3], [-3, 9]]) / np.exp(2 * bias), rtol=0.05)


@pytest.mark.parametrize(
    ("always", "pace", "moves", "by_itself"),
    [
        pytest.param(END, 0.22, [7, 20], True, id="an early end waits for the last letter"),
        pytest.param(LIFT, 0.22, [11, 25], False, id="a lift past the text ends it"),
        pytest.param(DOWN, 0.22, [14, 28], False, id="scribble is cut a letter past the text"),
        pytest.param(DOWN, 0.001, [72, 144], False, id="a stalled window meets the limit"),
    ],
)
def test_the_stopping_rule(always, pace, moves, by_itself):
    model = untrained(pen=100.0 * (np.arange(3) == always), pace=pace)
    words = [np.full(2, 3), np.full(5, 3)]
    samples = sample_words(model.run, words, np.zeros(4, np.float32), 0, np.random.default_rng(0))
    assert [(sample.moves[:, 2] == END).nonzero()[0].tolist() for sample in samples] == [[n - 1] for n in moves]
    assert [len(sample.moves) for sample in samples] == moves
    assert [sample.by_itself for sample in samples] == [by_itself] * 2


@pytest.mark.parametrize(("dx", "moves", "by_itself"), [(5.0, 8, True), (-5.0, 11, False)])
def test_a_jump_onward_over_a_space_ends_a_word_and_going_back_to_dot_it_does_not(dx, moves, by_itself):
    model = untrained(pen=(0.0, 100.0, 0.0), pace=0.22)
    density = model.run.network.offset.linear
    density.weight.zero_()
    density.bias.view(6, -1)[1] = dx
    style, random = np.zeros(4, np.float32), np.random.default_rng(0)
    (sample,) = sample_words(model.run, [np.full(2, 3)], style, 10, random, space=4)
    assert sample.moves[:, 2].tolist() == [LIFT] * (moves - 1) + [END]
    assert sample.by_itself == by_itself


def test_a_seed_gives_the_same_strokes_alone_or_in_a_batch(model):
    alone = model.predict("the fox", seed=3)
    assert model.predict(["a much longer text", "the fox", ""], seed=3)[1] == alone
    assert model.predict("the fox", seed=4).strokes != alone.strokes


def test_curly_quotes_and_dashes_are_written_as_plain_ones(model):
    result = model.predict("“it’s” — so")
    assert result.text == "“it’s” — so"
    assert result.strokes == model.predict('"it\'s" - so').strokes


def test_characters_never_seen_are_named(model):
    with pytest.raises(DataError, match=r"cannot write 'Z', 'Й', which it never saw.*It knows .*abc"):
        model.predict("Zoe\u0301 ZИ\u0306")


def test_a_word_is_written_again_until_it_reads_back_and_its_best_try_is_kept(monkeypatch):
    model, tried = untrained(reads_back=True), []

    def legibility(run, samples, words):
        tried.extend(zip(map(len, words), samples, strict=True))
        return [1.0 if len(word) == 2 else 1e-4 * len(each.moves) for each, word in zip(samples, words, strict=True)]

    monkeypatch.setattr("rnnsuite.apps.handwriting.writer.legibility", legibility)
    options = HandwritingOptions(tries=25)
    (_, [easy]), (_, [hard]) = Writer(model, options, None, ["on", "quickly"]).words()
    assert Counter(length for length, _ in tried) == {2: 16, 7: 25}
    assert easy.legibility == 1 and len(hard.moves) == max(len(each.moves) for n, each in tried if n == 7)


def test_a_seed_is_one_hand_for_every_text():
    model, options = untrained(reads_back=True), HandwritingOptions(seed=2)
    assert np.array_equal(Writer(model, options, None, ["a"]).style, Writer(model, options, None, ["longer"]).style)


def test_letters_come_apart_into_what_the_model_knows_with_marks_and_signs():
    assert list(runs_of("çøæ@ếx", set("coaex"))) == [
        Run("coae", [(0, "\u0327"), (1, "\u0338")]),
        Run("@", [], is_sign=True),
        Run("ex", [(0, "\u0302"), (0, "\u0301")]),
    ]
    assert list(runs_of("é@", set("é@"))) == [Run("é@", [])]


def test_a_mark_stands_by_its_letter_and_takes_the_place_of_a_dot():
    stems = [np.array([[x, 0.0], [x, 2], [x, 4]]) for x in (0, 10, 20)]
    strokes, letters = [*stems, np.array([[10.0, 7]])], np.repeat([0.7, 1.7, 2.7], 3)
    run, random = Run("nic", [(1, "\u0301"), (2, "\u0327")]), np.random.default_rng(0)
    *kept, acute, cedilla = with_marks(run, strokes, np.concatenate(stems), letters, Hand(), random)
    assert len(kept) == 3
    assert np.abs(acute[:, 0] - 10).max() < 2 and acute[:, 1].min() > 4
    assert np.abs(cedilla[:, 0] - 20).max() < 2 and cedilla[:, 1].max() < 0.5


def test_signs_are_drawn_beside_the_letters_and_alone(model):
    left, sign = (np.concatenate(part)[:, 0] for part in np.split(np.array(model.predict("ab€").strokes, object), [-3]))
    assert left.max() < sign.max() and all(model.predict(each).strokes for each in "@+£€")
    assert model.predict("\u0301").strokes == []


@pytest.mark.parametrize("text", ["", " \n\t", "\u200b"])
def test_empty_text_gives_no_strokes_and_a_blank_picture(model, text, tmp_path):
    result = model.predict(text)
    assert result.to_dict() == {"text": text, "strokes": []}
    assert not list(ElementTree.fromstring(result._repr_svg_()).iter(f"{SVG}path"))
    model.draw([result], tmp_path / "blank.png")
    assert np.array(Image.open(tmp_path / "blank.png")).min() == 255


def test_text_is_written_up_to_the_limit_and_refused_past_it(model):
    heights = np.concatenate(model.predict("abcd " * 2000).strokes)[:, 1]
    assert round(-heights.min() / LINE_HEIGHT) == pytest.approx(2000 / 12, abs=2)
    with pytest.raises(DataError, match="10,001 characters, and the limit for handwriting is 10,000"):
        model.predict("a" * 10_001)


def test_lines_wrap_between_words_and_keep_breaks_and_indents():
    assert lines("one two three\r\n\r\n  four  five\nsix", 12) == ["one two", "three", "", "  four  five", "six"]


def test_a_word_longer_than_a_line_is_broken_and_loses_nothing():
    assert lines("a " + "x" * 25, 10) == ["a", "x" * 10, "x" * 10, "x" * 5]
    assert lines("x" * 40, 60) == ["x" * 40]


def test_words_are_set_left_to_right_on_their_lines_baseline():
    stroke = np.array([[-2.0, 0], [7, 5]])
    placed = stacked(lines_of([Word("a", 0, 0), Word("b", 0, 1), Word("c", 0, 1), Word("d", 2, 0)], [[stroke]] * 4))
    assert [points[0, 1] for points in placed] == [0, 0, 0, -2 * LINE_HEIGHT]
    assert all(left[:, 0].max() + 2 < right[:, 0].min() for left, right in pairwise(placed[:3]))
    assert placed[0][0, 0] == placed[3][0, 0] == 0


def test_a_style_may_have_any_scale_direction_and_alphabet(model, tmp_path):
    def written(**record):
        return np.concatenate(model.predict("fox", style=style_file(tmp_path, **record)).strokes)

    plain = written()
    np.testing.assert_allclose(written(strokes=(np.array(ZIGZAG) * [64, -64]).tolist(), y="down"), plain)
    assert not np.array_equal(written(strokes=[[[0, 0], [40, 1]]]), plain)


def test_a_result_serves_as_a_style(model, tmp_path):
    style = style_file(tmp_path, **model.predict("the fox").to_dict())
    assert model.predict("dog", style=style).strokes != model.predict("dog").strokes


def test_a_style_that_cannot_be_used_says_why(model, tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "scan.png")
    with pytest.raises(DataError, match=r"scan\.png.*Record the strokes"):
        model.predict("fox", style=tmp_path / "scan.png")
    with pytest.raises(DataError, match=r"style\.jsonl:1: There are no strokes"):
        model.predict("fox", style=style_file(tmp_path, strokes=[]))
    with pytest.raises(DataError, match="Add the text that they spell"):
        model.predict("fox", style=style_file(tmp_path, text=""))


def test_markup_stays_text_in_the_svg(model):
    result = model.predict("</title><b>&amp\x0c")
    root = ElementTree.fromstring(result._repr_svg_())
    assert root.findtext(f"{SVG}title") == "</title><b>&amp "
    assert len(list(root.iter(f"{SVG}path"))) == len(result.strokes)


def test_pictures_show_y_upward_with_dots_and_inside_the_page():
    page = Page.of([[[[0, 0], [10, 0]], [[10, 30]]], [[[0, -40], [5, -40]]]])
    dark = np.array(page.image().convert("L")) < 128
    bar, dot, below = (tuple(stroke[-1].astype(int)[::-1]) for stroke in page.strokes)
    assert dot[0] < bar[0] < below[0]
    assert dark[dot] and dark[bar]
    assert not (dark[0].any() or dark[-1].any() or dark[:, 0].any() or dark[:, -1].any())
    paths = [path.get("d") for path in ElementTree.fromstring(page.svg("")).iter(f"{SVG}path")]
    assert paths[1] == "M76.0,16.0 76.0,16.0"


def test_the_baseline_is_the_likelihood_under_one_fitted_gaussian(model):
    records = HandwritingDataModule(APP.example).records("dev")
    moves = torch.tensor(np.concatenate([example["moves"] for example in model.encode(records)])).double()
    offsets, pens = moves[:, :2], moves[:, 2].long()
    density = distributions.MultivariateNormal(offsets.mean(0), offsets.T.cov(correction=0)).log_prob(offsets)
    expected = -(density + distributions.Categorical(pens.bincount()).log_prob(pens)).mean()
    assert HandwritingScorer().baselines(model, records, list)[0][1] == pytest.approx(expected.item(), abs=1e-4)


def test_unknown_characters_are_scored_and_named(model):
    records = HandwritingDataModule(APP.example).records("dev")
    scorer = HandwritingScorer()
    assert len(scorer.predict(model, records, None)) == len(records)
    assert "The model never saw '" in scorer.notes(model, records)[0]


@pytest.mark.slow
def test_a_trained_model_follows_the_text_and_stops_at_its_end(tmp_path):
    model = rnnsuite.load(rnnsuite.train("handwriting", epochs=15, out=tmp_path / "run").checkpoint)
    records = HandwritingDataModule(APP.example).records("test")
    results = model.predict([record.text for record in records])
    assert sum(bool(result.cut_off) for result in results) <= 0.05 * len(results)

    widths = [[np.ptp(np.concatenate(each.strokes)[:, 0]) for each in side] for side in (records, results)]
    assert np.corrcoef(widths)[0, 1] > 0.8

    backward = [replace(record, text=record.text[::-1]) for record in records]
    scorer = HandwritingScorer()
    true, false = (scorer.metrics(each, model.nll(each))["nll"] for each in (records, backward))
    assert true + 0.5 < false
