from dataclasses import replace

import numpy as np
import pytest

from rnnsuite.datamodules.codecs.strokes import DOWN, END, LIFT, Strokes, distort, letter_lengths, normalise_text
from rnnsuite.datamodules.formats.records import Ink, Place
from rnnsuite.datamodules.handwriting import HandwritingDataModule
from rnnsuite.errors import DataError

CODEC = Strokes()


def ink(text, *strokes, writer=None):
    return Ink(Place("made up"), text, tuple(np.array(stroke, float) for stroke in strokes), writer)


def loops(times):
    """Three joined loops, like "eee", whose feet are at y = -1."""
    angle = 6 * np.pi * np.asarray(times)
    return np.column_stack([angle / 3 + np.sin(angle), -np.cos(angle)])


LOOPS = loops(np.linspace(0, 1, 400))


@pytest.mark.parametrize("scale", [1e-6, 0.03, 5000])
def test_a_tablets_scale_and_origin_do_not_matter(scale):
    moved = (LOOPS + np.array([70, -30])) * scale
    np.testing.assert_allclose(CODEC.encode(ink("eee", moved)), CODEC.encode(ink("eee", LOOPS)), atol=1e-4)


@pytest.mark.parametrize("times", [np.linspace(0, 1, 120), np.linspace(0, 1, 3000) ** 2])
def test_sampling_rate_and_pen_speed_do_not_matter(times):
    np.testing.assert_allclose(CODEC.encode(ink("eee", loops(times))), CODEC.encode(ink("eee", LOOPS)), atol=0.1)


def test_repeated_points_change_nothing():
    repeated = np.repeat(LOOPS, np.random.default_rng(0).integers(1, 4, len(LOOPS)), axis=0)
    np.testing.assert_allclose(CODEC.encode(ink("eee", repeated)), CODEC.encode(ink("eee", LOOPS)), atol=1e-5)


def test_the_dot_of_an_i_stays_a_stroke_of_its_own():
    moves = CODEC.encode(ink("i", [[0, 10], [0, 0]], [[0, 15]]))
    assert moves[:, 2].tolist() == [DOWN] * (len(moves) - 2) + [LIFT, END]
    stem, dot = CODEC.decode(moves)
    assert len(dot) == 1
    assert dot[0, 1] == pytest.approx(1.5 * stem[:, 1].max())


@pytest.mark.parametrize("strokes", [[[[3, 3]]], [[[3, 3], [3, 3]]], [[[0, 0]], [[0, 9]]]])
def test_ink_with_no_length_gives_a_finite_move_a_dot(strokes):
    moves = CODEC.encode(ink(":", *strokes))
    assert moves.shape == (len(strokes), 3)
    assert np.isfinite(moves).all()


def test_decoding_gives_back_the_shape_from_few_points():
    moves = CODEC.encode(ink("eee", LOOPS))
    (curve,) = CODEC.decode(moves)
    scale = 3 * CODEC.letter_size / np.linalg.norm(np.diff(LOOPS, axis=0), axis=1).sum()
    gaps = np.linalg.norm(curve[:, None] - curve[0] - (LOOPS - LOOPS[0]) * scale, axis=2)
    assert len(moves) < 30
    assert gaps.min(axis=1).max() < 0.05 * np.ptp(curve[:, 1])


def test_letters_stand_on_the_baseline_and_descenders_hang_below_it():
    stems = [[[0, 10], [0, 0]], [[5, 10], [5, -10]], [[10, 10], [10, -10]]]
    i, j, _ = CODEC.decode(CODEC.encode(ink("ijj", *stems)))
    assert i[:, 1].min() == pytest.approx(0, abs=1e-5)
    assert j[:, 1].min() == pytest.approx(-j[:, 1].max())


def test_a_writers_samples_share_a_scale_unless_one_is_from_another_tablet():
    samples = [ink("eee", LOOPS * size, writer="a") for size in (0.8, 1, 1, 1.2, 50)]
    lengths = letter_lengths([*samples, replace(samples[0], writer=None), ink(".", [[0, 0]], writer="a")])
    np.testing.assert_allclose(np.array(lengths) / lengths[1], [1, 1, 1, 1, 50, 0.8, 1])


def test_reshaping_leans_upright_strokes_and_keeps_the_pen():
    moves = np.array([[0, 2, DOWN], [1, 0, END]], np.float32)
    np.testing.assert_allclose(distort(moves, size=2, width=3, slant=0.5), [[2, 4, DOWN], [6, 0, END]])


def test_typographic_text_is_written_plainly():
    assert normalise_text("“It’s\u00a0 cafe\u0301” – so—so…") == '"It\'s café" - so-so...'


def test_a_style_sample_comes_from_the_same_writer_and_never_in_scoring():
    directions = {"up": [0, 1], "down": [0, -1]}
    rows = [
        {"text": "l" * n, "writer": writer, "strokes": [[[0, 0], direction]]}
        for writer, direction in directions.items()
        for n in range(1, 21)
    ]
    data = HandwritingDataModule(rows, dev=rows[:4])
    data.codecs = data.fit_codecs(data.records("train"), None, False)
    pairs = [
        (float(moves[1, 1]), float(sample[1, 1]))
        for batch in data.train_dataloader()
        for moves, sample, length in zip(batch["moves"], batch["sample"], batch["sample_lengths"], strict=True)
        if length
    ]
    assert 20 < len(pairs) < 40
    assert all(own * sample > 0 for own, sample in pairs)
    assert not any(batch["sample_lengths"].any() for batch in data.val_dataloader())


def test_a_page_given_as_one_example_is_a_bad_row():
    rows = [{"text": "a" * 2501, "strokes": [[[0, 0], [1, 1]]]}]
    with pytest.raises(DataError, match=r"2,501 characters, and the limit is 2,500\. Split it into lines"):
        HandwritingDataModule(rows).records("train")
