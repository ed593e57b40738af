import csv
import logging
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch

import rnnsuite
from rnnsuite.apps.speech import APP, SpeechConfig, SpeechDataModule, SpeechModule, SpeechPredictor, SpeechScorer
from rnnsuite.apps.speech.features import Clip
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.codecs.speech.mels import SILENCE, Mels
from rnnsuite.datamodules.codecs.vocabulary import Vocabulary
from rnnsuite.datamodules.formats.records import Media, Place, Utterance
from rnnsuite.errors import DataError, UsageError
from tests.sounds import FORMATS, recording


def rows(split):
    with (APP.example / f"{split}.csv").open(encoding="utf-8") as file:
        return [(APP.example / row["file_name"], row["text"]) for row in csv.DictReader(file)]


def samples_of(path):
    return np.concatenate(list(stream_audio(Media(str(path)))))


def utterances(*texts):
    return [Utterance(Place("test"), Media("clip"), text) for text in texts]


def table(folder, *lines, header="file_name,text"):
    (folder / "clips.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
    return folder / "clips.csv"


def hiss(seconds, level=0.1):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE))


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    out = tmp_path_factory.mktemp("speech") / "run"
    return rnnsuite.train("speech", epochs=20, model={"hidden_size": 64, "layers": 1}, out=out).checkpoint


@pytest.fixture(scope="module")
def model(checkpoint):
    return rnnsuite.load(checkpoint)


@pytest.fixture(scope="module")
def clip(model):
    """The samples and text of the clip of several words that the model is surest of."""
    clips = [row for row in rows("train")[:24] if " " in row[1]]
    sure = {row: min(word.score for word in model.predict(row[0]).words) for row in clips}
    path, text = max(sure, key=sure.get)
    return samples_of(path), text


# Predicting


def test_the_example_is_learned_for_voices_never_heard(model):
    paths, texts = zip(*rows("test"), strict=True)
    predicted = [result.text for result in model.predict(list(paths))]
    assert SpeechScorer().metrics(utterances(*texts), predicted)["wer"] < 25


@pytest.mark.parametrize(("container", "codec", "rate", "layout"), FORMATS)
def test_any_format_gives_the_same_words(model, clip, container, codec, rate, layout):
    assert model.predict(recording(clip[0], RATE, container, codec, rate, layout)).text == clip[1]


def test_a_path_bytes_and_samples_give_the_same_result(model):
    path = rows("test")[0][0]
    result = model.predict(str(path))
    assert list(result.to_dict()) == ["audio", "text", "words"]
    assert list(result.to_dict()["words"][0]) == ["word", "start", "end", "score"]
    assert result.audio == str(path)
    assert model.predict(path.read_bytes()) == model.predict((samples_of(path), RATE)) == replace(result, audio=None)
    with pytest.raises(DataError, match=r"given ndarray. Pass a path, or \(samples, rate\)"):
        model.predict(samples_of(path))


@pytest.mark.parametrize("options", [{}, {"nbest": 3}, {"words": "yes"}])
@pytest.mark.parametrize("samples", [np.zeros(0), hiss(0.01), np.zeros(RATE), hiss(2, 0.003), np.zeros(50 * RATE)])
def test_silence_and_a_click_give_an_empty_text(model, samples, options):
    result = model.predict(recording(samples), **options)
    assert (result.text, result.words) == ("", [])
    assert all((each.text, each.score) == ("", 1) for each in result.alternatives or [])


def test_words_far_apart_are_all_found_at_their_times(model):
    singles = [(samples_of(path), text) for path, text in rows("train") if " " not in text][:10]
    sound = np.zeros(31 * RATE)
    for index, (samples, _) in enumerate(singles):
        sound[(3 * index + 1) * RATE :][: len(samples)] = samples
    words = model.predict((sound, RATE), words=[text for _, text in singles]).words
    assert [word.word for word in words] == [text for _, text in singles]
    for index, (word, (samples, _)) in enumerate(zip(words, singles, strict=True)):
        assert -0.2 < word.start - (3 * index + 1) < word.end - (3 * index + 1) < len(samples) / RATE + 0.3
        assert 0 < word.score <= 1


@pytest.mark.parametrize("repeats", [1, 4])
def test_alternatives_differ_and_begin_with_the_transcript(model, clip, repeats):
    result = model.predict((np.tile(np.pad(clip[0], RATE // 4), repeats), RATE), nbest=4)
    texts, scores = zip(*((each.text, each.score) for each in result.alternatives), strict=True)
    assert texts[0] == result.text == " ".join([clip[1]] * repeats)
    assert len(set(texts)) == 4
    assert all(1 >= better >= worse > 0 for better, worse in pairwise(scores))


def test_a_word_list_allows_no_other_word(model, tmp_path):
    (tmp_path / "words.txt").write_text("\ufeffSTOP\r\n\r\nGo\r\n", encoding="utf-8")
    paths = [path for path, _ in rows("test")]
    results = model.predict(paths, words=tmp_path / "words.txt")
    assert {word.word for result in results for word in result.words} == {"stop", "go"}
    assert results == model.predict(paths, words="stop,go") == model.predict(paths, words=["go", "stop"])


def test_a_word_list_has_alternatives_too(model, clip):
    alternatives = model.predict((clip[0], RATE), words="yes,go", nbest=3).alternatives
    assert len(alternatives) == 3
    assert {word for each in alternatives for word in each.text.split()} <= {"yes", "go"}


def test_words_that_cannot_be_spelled_are_named(model, clip, caplog):
    with caplog.at_level(logging.WARNING):
        model.predict((clip[0], RATE), words="yes,zebra")
    assert "1 word (zebra)" in caplog.text
    for words, message in ("zebra", "never learned"), (", ", "holds no word"), ("gone.txt", "cannot be opened"):
        with pytest.raises(UsageError, match=message):
            model.predict((clip[0], RATE), words=words)


def test_the_predictor_imports_no_torch():
    code = "import sys, rnnsuite.apps.speech.predictor; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


# Joins. Here each letter is one loud band, and the network is a rule that reads them off.


def reader(letters):
    characters = Vocabulary(["<pad>", "<unk>", " ", *letters])
    calls = iter(range(10**6))

    def run(method, features, lengths):
        outputs = np.where(features[:, ::3].max(axis=2) > 0, features[:, ::3].argmax(axis=2), 0)
        for row, steps in zip(outputs, (lengths + 2) // 3, strict=True):
            # As a real network does, it errs at its edges, and places some letters by their context.
            row[:3] = row[steps - 3 : steps] = 0
            if lengths.max() > 2000:
                late = np.flatnonzero(row[:-1] == 3)
                row[late], row[late + next(calls) % 2] = 0, 3
        return np.log(np.eye(len(characters))[outputs] * 0.99 + 0.001), (lengths + 2) // 3

    mels = Mels([0.0] * len(characters), np.eye(len(characters)).tolist(), typical=300, longest=600)
    return SpeechPredictor(run, SpeechConfig(), {"mels": mels, "characters": characters})


def spoken(text, characters, pause):
    frames = np.full((len(text), 9, len(characters)), SILENCE / 2, np.float16)
    frames[::2] += 2
    frames[np.arange(len(text)), :3, characters.encode(text)] = 20
    silence = np.full((pause, len(characters)), SILENCE, np.float16)
    parts = [[part, silence] if letter == " " else [part] for letter, part in zip(text, frames, strict=True)]
    return np.concatenate([each for part in parts for each in part])


@pytest.mark.parametrize(("letters", "space", "pause"), [("abcd", " ", 0), ("abcd", " ", 33), ("天地人山", "", 0)])
@pytest.mark.parametrize("options", [{}, {"beam": 2}])
def test_no_word_is_lost_or_doubled_at_a_join(letters, space, pause, options):
    rng, model = np.random.default_rng(0), reader(letters)
    text = space.join("".join(rng.choice(list(letters), rng.integers(1, 7))) for _ in range(500))
    [result] = model.predict([Clip(None, spoken(text, model.codecs["characters"], pause))], **options)
    assert result.text == text
    assert all(one.start < one.end <= other.start for one, other in pairwise(result.words))


def test_a_long_recording_is_never_held_whole(model, monkeypatch):
    monkeypatch.setattr("rnnsuite.apps.speech.predictor._CHUNKS_AT_ONCE", 1)

    def peak(minutes):
        tracemalloc.start()
        model.predict((np.broadcast_to(np.float32(0), minutes * 60 * RATE), RATE))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(5) < 1.1 * peak(2)


# Training data


def test_a_clip_a_little_too_short_is_padded_and_can_be_learned(tmp_path):
    (tmp_path / "a.wav").write_bytes(recording(hiss(0.75)).content)
    clips = table(tmp_path, f"a.wav,{'moon' * 9}")
    data, module = SpeechDataModule(clips, clips), SpeechModule(SpeechConfig(hidden_size=8))
    module.fit_to(data)
    for loader in data.train_dataloader(), data.val_dataloader():
        assert all(module.loss(batch).isfinite() for _ in range(5) for batch in loader)


@pytest.mark.parametrize(
    ("seconds", "text", "message"),
    [(0.6, "moon" * 9, "too short for its 36 characters, which need 1.35 s"), (201, "hi", "`start` and `end`")],
)
def test_a_clip_that_cannot_be_learned_is_a_bad_row_but_is_still_scored(model, tmp_path, seconds, text, message):
    (tmp_path / "a.wav").write_bytes(recording(hiss(seconds)).content)
    clips = table(tmp_path, f"a.wav,{text}")
    with pytest.raises(DataError, match=rf"clips\.csv:2: .*a\.wav.*{message}"):
        SpeechDataModule(clips).records("train")
    data, module = SpeechDataModule(APP.example / "dev.csv", clips), SpeechModule(SpeechConfig(hidden_size=8))
    module.fit_to(data)
    assert module.eval().loss(next(iter(data.val_dataloader()))).isfinite()
    assert module.scorer.metrics(data.records("dev"), module.predictions(data, "dev"))["wer"] == 100


def test_parts_of_one_recording_score_as_files_of_their_own(model, tmp_path):
    clips = [(samples_of(path), text) for path, text in rows("dev")]
    times = np.cumsum([0, *(len(samples) for samples, _ in clips)]) / RATE
    (tmp_path / "all.wav").write_bytes(recording(np.concatenate([samples for samples, _ in clips])).content)
    lines = [f"all.wav,{start},{end},{text}" for (start, end), (_, text) in zip(pairwise(times), clips, strict=True)]
    parts = SpeechDataModule(table(tmp_path, *lines, header="file_name,start,end,text")).corpus.records("all")
    expected = [result.text for result in model.predict([path for path, _ in rows("dev")])]
    assert SpeechScorer().predict(model, parts, APP.options()) == expected


def test_fine_tuning_keeps_the_statistics_and_each_characters_row(checkpoint, tmp_path):
    module = SpeechModule.load_from_checkpoint(checkpoint)
    base, weights = module.codecs, module.network.output.weight.clone()
    module.fit_to(SpeechDataModule(table(tmp_path, *(f"{path},你好！Có" for path, _ in rows("dev")))))
    assert module.codecs["mels"].mean == base["mels"].mean
    assert module.codecs["mels"].whitening == base["mels"].whitening
    assert module.codecs["characters"].names == [*base["characters"].names, *"你好có"]
    assert torch.equal(module.network.output.weight[: len(weights)], weights)


# Scoring


@pytest.mark.parametrize(
    ("expected", "predicted", "wer", "cer"),
    [
        (["HELLO, World!"], ["hello world"], 0, 0),
        (["we'll go", "má"], ["well go", "ma"], 200 / 3, 20),
        (["one two three", "four"], ["", "four four"], 100, 1800 / 17),
        (["今天 天气。"], ["今天天汽"], 25, 25),
    ],
)
def test_error_rates_are_over_all_words_of_the_normalised_texts(expected, predicted, wer, cer):
    scorer, records = SpeechScorer(), utterances(*expected)
    assert scorer.metrics(records, predicted) == pytest.approx({"wer": wer, "cer": cer})
    assert scorer.from_tallies(scorer.tallies(records, predicted).sum(axis=0)) == pytest.approx(wer)


def test_a_case_aligns_the_words_and_unknown_characters_are_noted(model):
    case = SpeechScorer().case(*utterances("Go left, quick stop"), "go left stop now")
    assert [word for word, _ in case.alignment if word] == ["go", "left", "quick", "stop"]
    assert case.severity == 2
    assert "3 characters of these transcripts (c k q)" in SpeechScorer().notes(model, utterances("quick"))[0]
