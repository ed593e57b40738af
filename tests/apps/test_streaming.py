import io
import pickle
import subprocess
import sys
import wave

import numpy as np
import pytest

import rnnsuite
from rnnsuite import apps
from rnnsuite.apps.speech.stream_encoder import StreamEncoder
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.codecs.speech.mels import concat_frames, log_mel, pad_with_silence
from rnnsuite.datamodules.formats.records import Media

CLIP = apps.get("speech").example / "numbers.ogg"


@pytest.fixture(scope="module")
def model():
    return rnnsuite.load("speech-stream")


@pytest.fixture(scope="module")
def sound():
    """The clip four times, with pauses of several lengths."""
    clip = np.concatenate(list(stream_audio(Media(str(CLIP)))))
    return np.concatenate(
        [part for pause in (0, 0.2, 1.5, 0) for part in (clip, np.zeros(int(pause * RATE), np.float32))]
    )


def as_wav(samples):
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return content.getvalue()


def fed(listener, samples, size, rate=RATE):
    return [word for at in range(0, len(samples), size) for word in listener.feed(samples[at : at + size], rate)]


@pytest.mark.parametrize("size", [1, 2, 7, 1000])
def test_frames_in_parts_give_the_outputs_of_the_whole_recording(model, sound, size):
    mels = model.codecs["mels"]
    frames, encoder = concat_frames(log_mel([sound[:40_000]], mels.bands), mels.bands), StreamEncoder(model.run, mels)
    parts = [block for at in range(0, len(frames), size) for block in encoder.feed(frames[at : at + size])]
    ours = np.concatenate([*parts, *encoder.feed(frames[:0], last=True)])
    features = mels.normalise(pad_with_silence(frames))
    whole = model.run("forward", features=features[None], lengths=np.array([len(features)]))[0][0]
    voiced = np.isfinite(ours) & np.isfinite(ours[:, -1:])  # Steps of silence are set to blank.
    assert ours.shape == whole.shape and voiced.mean() > 0.8 and ours[voiced] == pytest.approx(whole[voiced], abs=1e-3)


@pytest.mark.parametrize("options", [{}, {"lm_weight": 0}, {"words": "two,four,six,eight"}])
@pytest.mark.parametrize(("size", "rate"), [(97, RATE), (1600, RATE), (4410, 17_000), (10**6, RATE)])
def test_any_chunk_size_gives_the_offline_words_and_times(model, sound, options, size, rate):
    listener, offline = model.listen(**options), model.predict((sound, rate), **options)
    words = fed(listener, sound, size, rate) + listener.finish()
    assert [(w.word, w.start, w.end) for w in words] == [(w.word, w.start, w.end) for w in offline.words]
    assert len(words) >= 8
    chunks = ((sound[at : at + size], rate) for at in range(0, len(sound), size))
    assert "".join(model.stream(chunks, **options)) == offline.text


def test_it_waits_for_under_300_ms_of_later_sound(model, sound):
    mels, waits = model.codecs["mels"], []
    frames = concat_frames(log_mel([sound[:32_000]], mels.bands), mels.bands)
    encoder, steps = StreamEncoder(model.run, mels), 0
    for number in range(len(frames)):
        for block in encoder.feed(frames[number : number + 1]):
            # A frame ends 25 ms after it begins, and the first three steps are the margin's.
            waits.append(10 * number + 25 - 30 * (steps - 3))
            steps += len(block)
    assert len(waits) > 10 and max(waits) <= 300


def test_words_settle_while_the_speaker_goes_on_and_what_is_held_does_not_grow(model, sound):
    listener, clip, sizes = model.listen(), sound[: len(sound) // 5], []
    for repeat in range(1, 31):
        words = fed(listener, clip, 1600)
        assert repeat == 1 or (words and repeat * len(clip) / RATE - words[-1].end < 2.5)
        held = listener._rows, listener._search._prefixes, listener._encoder._waiting, listener._log_mel
        sizes.append(len(pickle.dumps(held)))
    assert max(sizes[15:]) < 1.5 * max(sizes[:15])


def test_silence_and_hiss_give_no_words(model):
    hiss = np.random.default_rng(0).normal(0, 0.01, 5 * RATE).astype(np.float32)
    for samples in hiss, hiss * 0, hiss[:160], hiss[:0]:
        assert model.predict((samples, RATE)).text == ""


@pytest.mark.parametrize("raw", [False, True])
def test_the_command_prints_words_before_the_pipe_ends(model, sound, raw):
    model.listen().feed(sound)  # or the command would say that it compiles the kernels
    content = as_wav(sound)
    command = [sys.executable, "-m", "rnnsuite", "predict", "speech-stream", "--stream", *["--rate", "16000"] * raw]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as done:
        done.stdin.write(content[44 * raw : 3 * 2 * RATE])
        first = done.stdout.read(2)
        rest, errors = done.communicate(content[3 * 2 * RATE :])
    assert (done.returncode, errors) == (0, b"") and (first + rest).decode() == model.predict(content).text + "\n"


def test_a_file_streams_and_a_bad_one_gets_its_error_in_its_place(model, cli):
    done = cli("predict", "speech-stream", "--stream", "missing.wav", CLIP)
    assert done.status == 2 and "does not exist" in done.out.splitlines()[0]
    assert done.out.splitlines()[1:] == [model.predict(CLIP).text]
    assert "not a recording" in cli("predict", "speech-stream", "--stream", stdin="hello " * 1000).err


def test_a_rate_is_for_files_and_pipes_without_a_header(model, sound, tmp_path):
    (raw := tmp_path / "clip.raw").write_bytes((content := as_wav(sound))[44:])
    assert (
        model.predict(raw, rate=RATE).text
        == model.predict(io.BytesIO(content), rate=8000).text
        == model.predict(content).text
    )


def test_a_bidirectional_model_says_why_it_cannot_stream_and_how_to_train_one_that_can(cli):
    done = cli("predict", "speech", "--stream", CLIP)
    assert done.status == 2 and "backward" in done.err and "--model.bidirectional false" in done.err
    with pytest.raises(rnnsuite.UsageError, match="speech-stream"):
        rnnsuite.load("speech").listen()
    assert cli("train", "speech", "--model.bidirectional", "false", "--epochs", "1", "--out", "run").status == 0
    assert cli("predict", "run", "--stream", CLIP).status == 0
