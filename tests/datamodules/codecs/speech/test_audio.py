import io
import struct
import wave

import numpy as np
import pytest
import torch
from PIL import Image

from rnnsuite.datamodules.codecs.speech import audio
from rnnsuite.datamodules.codecs.speech.audio import RATE, stream_audio
from rnnsuite.datamodules.codecs.speech.augment import change_microphone, change_speed, mask
from rnnsuite.datamodules.codecs.speech.mels import SILENCE, Mels, concat_frames, count_frames, filters, log_mel
from rnnsuite.datamodules.codecs.speech.transcripts import normalise, words_of
from rnnsuite.datamodules.formats.records import Media
from rnnsuite.errors import DataError
from tests.sounds import FORMATS, recording

pytestmark = pytest.mark.filterwarnings("error")


def sweep(seconds, rate=RATE):
    """A rising tone: no two moments of it are alike."""
    time = np.arange(round(seconds * rate)) / rate
    return 0.4 * np.sin(2 * np.pi * (100 * time + 20 * time**2))


def tone(hertz):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(RATE) / RATE)).astype(np.float32)


def read(sound, *part):
    return np.concatenate([np.zeros(0, np.float32), *stream_audio(sound, *part)])


def frames_of(samples):
    return concat_frames(log_mel([samples], 40), 40)


def difference(found, expected):
    return np.abs(found[: len(expected)] - expected).mean()


@pytest.mark.parametrize(("container", "codec", "rate", "layout"), FORMATS)
def test_every_format_gives_the_same_samples_whole_and_in_parts(container, codec, rate, layout):
    sound = recording(sweep(4), RATE, container, codec, rate, layout)
    whole = read(sound)
    assert len(whole) == pytest.approx(4 * RATE, abs=0.05 * RATE)
    assert difference(whole, sweep(4)) < 0.02
    for start, end in (0.25, 1), (2.5, 3.25):
        part = read(sound, start, end)
        assert len(part) == 0.75 * RATE
        # WebM's time stamps are whole milliseconds.
        first = round(start * RATE)
        assert min(difference(whole[first + shift :], part) for shift in range(-16, 17)) < 0.02


def test_a_late_part_is_reached_without_reading_what_comes_before(monkeypatch):
    class Counting(io.BytesIO):
        total = 0

        def read(self, size=-1):
            Counting.total += len(chunk := super().read(size))
            return chunk

    sound = recording(sweep(120))
    monkeypatch.setattr(Media, "open", lambda media: Counting(media.content))
    assert difference(read(sound, 110, 111), sweep(120)[110 * RATE : 111 * RATE]) < 1e-4
    assert Counting.total < len(sound.content) / 5


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x,
        list,
        torch.from_numpy,
        lambda x: np.stack([x, x]),
        lambda x: np.stack([2 * x, 0 * x], axis=1),
        lambda x: (x * 2**15).astype(np.int16),
        lambda x: (x * 2**31).astype(np.int32),
        lambda x: (x * 2**15).astype(int).tolist(),
        lambda x: (x * 128 + 128.5).astype(np.uint8),
    ],
)
def test_samples_of_any_type_and_shape_are_the_same_sound(convert):
    assert difference(read((convert(sweep(2, 44_100)), 44_100)), sweep(2)) < 0.005


@pytest.mark.parametrize(
    ("sound", "message"),
    [
        ((np.zeros(9), 16), "with a rate from"),
        ((RATE, np.zeros(9)), r"as \(samples, rate\)"),
        ((np.zeros((2, 2, 2)), RATE), "of shape"),
        ((np.full(999, np.nan), RATE), "NaN"),
        ((np.broadcast_to(np.float32(0), 6 * 3600 * RATE + 1), RATE), "limit of 6 hours"),
        (Media("nowhere/gone.wav"), r"gone\.wav does not exist"),
        (Media("."), "cannot be opened"),
        (Media("a.wav", b""), r"a\.wav is an empty file"),
        (Media("a.wav", b"<html>Not found</html>"), r"a\.wav is cut off, damaged or not a recording"),
    ],
)
def test_what_is_no_sound_gets_its_cause(sound, message):
    with pytest.raises(DataError, match=message):
        read(sound)


def test_mp3s_that_were_joined_are_read_through_their_tags_and_a_change_of_rate():
    first, second = (recording(sweep(2), RATE, "mp3", "libmp3lame", rate).content for rate in (44_100, 22_050))
    assert len(read(Media("a.mp3", first + second + bytes(999)))) == pytest.approx(4 * RATE, rel=0.05)


def test_a_picture_is_no_recording():
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "AVIF")
    with pytest.raises(DataError, match="has no sound"):
        read(Media("a.m4a", file.getvalue()))


@pytest.mark.parametrize(("container", "codec"), [("flac", "flac"), ("ipod", "aac")])
def test_a_cut_off_file_is_not_passed_off_as_a_shorter_one(container, codec):
    content = recording(sweep(8), RATE, container, codec).content
    with pytest.raises(DataError, match="cut off"):
        read(Media("a", content[: len(content) // 2]))


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile other.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp3\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp3").write_bytes(recording(sweep(1), RATE, "mp3", "libmp3lame").content)
    (tmp_path / "list.m3u8").write_text(text)
    with pytest.raises(DataError, match="not a recording"):
        read(Media("list.m3u8"))


def test_a_recording_over_six_hours_is_refused_before_its_first_block_but_its_parts_are_read():
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 1, 100, 0, "NONE", ""))
        writer.writeframes(b"\x80" * 100 * (6 * 3600 + 10))
    sound = Media("day.wav", file.getvalue())
    with pytest.raises(DataError, match=r"day\.wav is over the limit of 6 hours"):
        next(stream_audio(sound))
    assert len(read(sound, 20_000, 20_001)) == RATE


def test_the_limit_holds_where_no_header_gives_the_length(monkeypatch):
    content = bytearray(recording(sweep(5), RATE, "flac", "flac").content)
    content[22:26] = bytes(4)
    monkeypatch.setattr(audio, "MAX_HOURS", 2 / 3600)
    with pytest.raises(DataError, match="over the limit"):
        read(Media("a.flac", bytes(content)))


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_that_was_written_to_a_pipe_is_read_whole(size):
    content = bytearray(recording(sweep(2)).content)
    struct.pack_into("<I", content, content.index(b"data") + 4, size)
    assert len(read(Media("a.wav", bytes(content)))) == 2 * RATE


@pytest.mark.parametrize("part", [(5, None), (1500, 2500), (1, 4)])
def test_a_part_past_the_end_asks_about_its_times(part):
    with pytest.raises(DataError, match=r"ends before.*in seconds"):
        read(recording(sweep(2)), *part)


def test_log_mel_equals_torchs_spectrogram_however_the_samples_are_split():
    samples = np.random.default_rng(0).normal(0, 0.1, 5000).astype(np.float32)
    frames = concat_frames(log_mel(np.split(samples, [1, 100, 700, 701, 3000]), 40), 40)
    # torch centres the window within the transform.
    signal = torch.from_numpy(np.pad(samples, 56))
    power = torch.stft(signal, 512, 160, 400, torch.hann_window(400), center=False, return_complex=True).abs() ** 2
    assert len(frames) == count_frames(5000)
    # Taking out each frame's mean touches only the lowest band.
    np.testing.assert_allclose(frames[:, 2:], np.log(power.numpy().T @ filters(40))[:, 2:], atol=0.02)


def test_an_offset_from_zero_is_not_heard():
    np.testing.assert_allclose(frames_of(tone(500) + 0.2), frames_of(tone(500)), atol=0.05)


def test_training_frames_come_out_centred_and_uncorrelated():
    rng = np.random.default_rng(0)
    frames = rng.normal(0, 10, (9000, 6)) + rng.normal(3, 30, (9000, 1))
    features = Mels.fit(np.split(frames, 9), 6, 1, 1).normalise(frames)
    np.testing.assert_allclose(features.mean(axis=0), 0, atol=1e-4)
    np.testing.assert_allclose(np.cov(features.T), np.eye(6), atol=0.02)


def test_a_model_of_telephone_speech_is_deaf_to_higher_bands():
    hiss = read((np.random.default_rng(0).normal(0, 0.05, 8000), 8000))
    mels = Mels.fit([frames_of(hiss)], 40, 1, 1)
    with_whistle = mels.normalise(frames_of(hiss + tone(6500) / 10))
    np.testing.assert_allclose(with_whistle, mels.normalise(frames_of(hiss)), atol=0.1)


def test_a_change_of_speed_is_like_playing_the_samples_faster():
    changed, faster = change_speed(frames_of(tone(2000)), 1.2, 1.2), frames_of(read((tone(2000), 1.2 * RATE)))
    assert len(changed) == pytest.approx(len(faster), abs=1)
    centres = [np.average(np.arange(40), weights=np.exp(each[9].astype(float))) for each in (changed, faster)]
    assert centres[0] == pytest.approx(centres[1], abs=0.5)  # The tone rises by two bands.


@pytest.mark.parametrize("length", [0, 1, 200])
def test_augmenting_silence_or_next_to_nothing_gives_finite_frames(length):
    for rng in map(np.random.default_rng, range(30)):
        frames = change_microphone(change_speed(np.full((length, 40), SILENCE, np.float16), 1.1, 0.9), rng)
        mask(frames, rng)
        assert np.isfinite(frames).all()


def test_masks_are_whole_bands_and_frames_and_leave_most_of_a_clip():
    mask(features := np.ones((300, 40)), np.random.default_rng(1))
    assert np.array_equal(features, np.outer(features.any(axis=1), features.any(axis=0)))
    assert 0.6 < features.any(axis=0).mean() < 1 and 0.6 < features.any(axis=1).mean() < 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HE'S  HOME", "he's home"),
        ("“Well—it’s half-done,” she said.", "well it's half done she said"),
        ("She said ‘don’t go’ to the dogs’ owner", "she said don't go to the dogs' owner"),
        ("Tie\u0302\u0301ng Vie\u0323\u0302t!", "tiếng việt"),
        ("Ọ̀rọ̀ ẹ́", "ọ̀rọ̀ ẹ́"),
        ("¿Qué? STRAßE, İyi", "qué straße iyi"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया"),
        ("At 10:30, 3.5% - fine", "at 10:30 3.5% fine"),
        ("我 喜欢，Open Source 软件。", "我喜欢open source软件"),
        ("\ufeffsoft\u00adware ... ' ", "software"),
    ],
)
def test_a_transcript_keeps_what_can_be_heard(text, expected):
    assert normalise(text) == expected == normalise(expected)


def test_each_chinese_character_is_a_word():
    assert words_of("我用open source软件") == ["我", "用", "open", "source", "软", "件"]
