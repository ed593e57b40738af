"""`rnnsuite align`, and the files that it and `predict` write. The speech is the example's "two four six eight"."""

import json
from itertools import pairwise

import numpy as np
import pympi
import pysubs2
import pytest
from praatio import textgrid

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.speech import SpeechDataModule
from rnnsuite.apps.speech.boundaries import Loudness
from rnnsuite.apps.speech.chunks import Chunk
from rnnsuite.apps.speech.subtitles import clips, subtitles
from rnnsuite.apps.speech.transcript import Passage
from rnnsuite.apps.speech.words import Word
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.formats.records import Media
from tests.sounds import recording

CLIP = apps.get("speech").example / "numbers.ogg"
SAMPLES = np.concatenate([*stream_audio(Media(str(CLIP))), np.zeros(RATE, np.float32)])
SECONDS = len(SAMPLES) / RATE
LINES = ["Two, four — six… EIGHT!", "Pumpkin jam, Mum?", "“Twó” 4 6 eight."]


@pytest.fixture(scope="module")
def model():
    return rnnsuite.load("speech")


@pytest.fixture
def talk(tmp_path):
    (tmp_path / "sound files").mkdir()
    (path := tmp_path / "sound files/my talk.wav").write_bytes(recording(np.tile(SAMPLES, 2)).content)
    path.with_suffix(".txt").write_text("\ufeff" + "\r\n\r\n".join(LINES), encoding="utf-8")
    return path


def middles(words):
    return np.array([(word.start + word.end) / 2 for word in words])


def test_words_and_lines_keep_their_spelling_and_lie_where_they_are_said(cli, talk, model):
    done = cli("align", "speech", talk, "--json")
    (found,) = done.json()
    assert list(found) == ["audio", "text", "words", "lines"] and found["text"] == "\n".join(LINES)
    assert [word["word"] for word in found["words"]] == " ".join(LINES).split()
    assert [line.get("unmatched") for line in found["lines"]] == [None, True, None] and "1 line of 3" in done.err
    assert all(a["start"] < a["end"] <= b["start"] for a, b in pairwise(found["words"]))
    said = [word for word in found["words"] if word["word"] not in ("—", *LINES[1].split())]
    heard = middles(model.predict(talk).words)
    assert all(word["start"] <= middle <= word["end"] for word, middle in zip(said, heard, strict=True))


def test_speech_before_and_after_the_text_is_passed_over(model):
    heard = middles(model.predict(CLIP).words)
    found = rnnsuite.align(model, CLIP, "Four six")
    assert all(word.start < middle < word.end for word, middle in zip(found.words, heard[1:3], strict=True))
    assert heard[0] < found.lines[0].start and found.lines[0].end < heard[3] and found.lines[0].score > 0.8


@pytest.mark.parametrize("opening", ["—", "— Jump,"])
def test_what_opens_a_line_and_is_not_said_stays_with_its_line(model, opening):
    sound = np.concatenate([SAMPLES, SAMPLES, np.zeros(RATE), SAMPLES])
    first, second = rnnsuite.align(
        model, (sound, RATE), ["two four six eight …", f"{opening} two four six eight"]
    ).lines
    assert max(line.end - line.start for line in (first, second)) < SECONDS - 0.5


@pytest.mark.parametrize("ending", [".srt", ".vtt", ".eaf", ".TextGrid"])
def test_silence_gives_a_file_with_no_words(cli, tmp_path, ending):
    (tmp_path / "a.wav").write_bytes(recording(np.zeros(RATE)).content)
    assert cli("predict", "speech", "a.wav", "--output", f"a{ending}").status == 0
    assert "no transcript yet" in cli("check", "speech", "--data", f"a{ending}").out


def test_a_line_that_leaves_out_much_of_what_is_said_scores_lower(model):
    whole, gappy = (
        rnnsuite.align(model, CLIP, text).lines[0].score for text in ("two four six eight", "two four eight")
    )
    assert gappy < whole - 0.1


@pytest.mark.parametrize("text", ["Привет мир", "***", "1 2 3 4 5 6 7 8 9", "北京。", ["two", "", "?"], "x" * 40])
@pytest.mark.parametrize("samples", [SAMPLES, np.zeros(2 * RATE)], ids=["speech", "silence"])
def test_any_text_gets_times_in_order_within_the_recording(model, text, samples):
    found = rnnsuite.align(model, (samples, RATE), text)
    times = [0, *(each for word in found.words for each in (word.start, word.end)), len(samples) / RATE]
    assert times == sorted(times) and all(word.start < word.end and 0 <= word.score <= 1 for word in found.words)


def test_a_text_in_letters_that_the_model_lacks_is_marked(model):
    assert rnnsuite.align(model, CLIP, "Привет мир").lines[0].unmatched


def test_a_word_reaches_from_its_spikes_to_the_pauses_or_halfway_to_its_neighbour():
    frames = np.full((300, 1), -12.0)
    frames[50:150] = frames[200:260] = -3
    loudness = Loudness(np.asarray)
    list(loudness.noting([(Chunk(0, frames[:180]), None), (Chunk(120, frames[120:]), None)]))
    found = loudness.widened(np.array([[58, 90], [100, 135], [210, 245]]))
    np.testing.assert_allclose(found, [[50, 95], [95, 150], [200, 260]], atol=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["speech", CLIP, "--text", "long.txt"], "long.txt:3: The text is far too long"),
        (["speech", CLIP, "--text", "empty.txt"], "empty.txt: It holds no words"),
        (["speech", CLIP, "--text", "missing.txt"], "missing.txt: It cannot be read"),
        (["speech", CLIP, "--text", "notes"], "notes: It cannot be read"),
        (["speech", CLIP, "--text", "notes.docx"], "Save its words as .txt"),
        (["speech", CLIP], "--text"),
        (["speech", "missing.wav", "--text", "long.txt"], "missing.wav does not exist"),
        (["speech", CLIP, "--text", "long.txt", "--output", "long.txt"], "would overwrite"),
        (["speech", CLIP, "--text", "long.txt", "--output", "a.ass"], "known ending"),
        (["pos", CLIP, "--text", "long.txt"], "needs a speech model"),
    ],
)
def test_what_cannot_be_aligned_is_refused_with_its_cause(cli, tmp_path, arguments, cause):
    (tmp_path / "long.txt").write_text("two\nfour\n" + "six and eight " * 50 + "\nmore\n" * 1000)
    (tmp_path / "empty.txt").write_text(" \n")
    done = cli("align", *arguments)
    assert done.status == 2 and cause in done.err


@pytest.mark.parametrize("ending", [".srt", ".vtt", ".eaf", ".TextGrid", ".json", ".jsonl", ".csv", ".xlsx"])
def test_its_output_is_training_data_without_the_lines_that_do_not_match(talk, model, tmp_path, ending):
    beside = ending in (".srt", ".vtt", ".TextGrid")
    output = talk.with_suffix(ending) if beside else tmp_path / f"corpus/clips{ending}"
    found = rnnsuite.align(model, talk, output=output)
    records = SpeechDataModule(output).corpus.for_scoring(None)[1]
    assert [record.text for record in records] == LINES[::2]
    for record, line in zip(records, found.lines[::2], strict=True):
        assert (record.start, record.end) == (line.start, line.end) and talk.samefile(record.audio.name)


def test_other_programs_read_the_tiers(talk, model, tmp_path):
    found = rnnsuite.align(model, talk, output=tmp_path / "a.TextGrid")
    grid = textgrid.openTextgrid(tmp_path / "a.TextGrid", includeEmptyIntervals=False)
    assert [tuple(each) for each in grid.getTier("words").entries] == [(w.start, w.end, w.word) for w in found.words]
    assert grid.tierNames == ("lines", "words", "unmatched") and grid.maxTimestamp == pytest.approx(
        2 * SECONDS, abs=0.02
    )
    for _ in range(2):
        rnnsuite.align(model, talk, output=tmp_path / "a.eaf")
    elan = pympi.Elan.Eaf(tmp_path / "a.eaf")
    assert [text for *_, text in elan.get_annotation_data_for_tier("unmatched")] == [LINES[1]]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.TextGrid", "a.eaf", "sound files"]


@pytest.mark.parametrize("ending", [".srt", ".vtt", ".eaf", ".TextGrid"])
def test_text_that_looks_like_markup_stays_text(talk, model, ending):
    text = 'two <i>four</i> {six} "eight" --> &amp; \\N'
    rnnsuite.align(model, talk, [text], output=talk.with_suffix(ending))
    records = SpeechDataModule(talk.with_suffix(ending)).corpus.for_scoring(None)[1]
    assert " ".join(each.text for each in records) == text
    assert ending == ".TextGrid" or "<i>" not in talk.with_suffix(ending).read_text(encoding="utf-8")


def test_subtitles_that_are_out_of_step_are_timed_anew(talk, model, tmp_path):
    (old := tmp_path / "old.srt").write_text("1\n00:01:00,000 --> 00:01:02,000\n<i>Two four</i>\nsix eight\n")
    (line,) = rnnsuite.align(model, CLIP, old).lines
    assert line.text == "Two four six eight" and line.end < SECONDS


def test_predict_writes_subtitles_of_one_recording_or_of_its_parts(cli, talk, tmp_path):
    parts = [{"audio": str(talk), "start": at * SECONDS, "end": (at + 1) * SECONDS - 0.1} for at in (1, 0)]
    (tmp_path / "parts.jsonl").write_text("".join(json.dumps(part) + "\n" for part in parts))
    for name, inputs in {"whole.srt": [talk], "parts.vtt": ["--input", "parts.jsonl"]}.items():
        assert cli("predict", "speech", *inputs, "--output", name).status == 0
        first, second = pysubs2.load(tmp_path / name)
        assert first.text == second.text == "two four six eight"
        assert second.start - first.start == pytest.approx(1000 * SECONDS, abs=150)
    done = cli("predict", "speech", talk, CLIP, "--output", "two.srt")
    assert done.status == 2 and "one recording" in done.err and not (tmp_path / "two.srt").exists()


@pytest.mark.parametrize("seed", range(20))
def test_subtitles_fit_and_lose_no_word(seed):
    rng, words, now = np.random.default_rng(seed), [], 0.0
    for _ in range(200):
        length, lasts = (100, 9) if rng.random() < 0.02 else (rng.integers(1, 14), rng.uniform(0.05, 0.3 * (seed + 1)))
        words.append(Word("".join(rng.choice(list("abc,."), length)), now, now + lasts, 1))
        now += lasts + rng.choice([0, 0, 0, 0, 0.1, 0.3, 2])
    found = list(subtitles([Passage(words, unmatched=seed % 2 == 1)]))
    for start, end, text, _ in found:
        assert 0 < end - start <= 7 + 1e-9 and len(lines := text.split("\n")) <= 2 and max(map(len, lines)) <= 42
    assert "".join("".join(each.text.strip("[]").split()) for each in found) == "".join(word.word for word in words)
    assert all(each.end - each.start <= 30 for each in clips([Passage(words)]))


def test_a_subtitle_breaks_at_the_pause_rather_than_where_it_is_full():
    words = [Word(f"word{n:02}", n * 0.3 + 0.3 * (n > 6), (n + 1) * 0.3 + 0.3 * (n > 6), 1) for n in range(18)]
    assert [len(each.text.split()) for each in subtitles([Passage(words)])] == [7, 11]
