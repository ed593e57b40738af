"""Subtitles, ELAN files and TextGrids as training data."""

import pympi
import pytest
from praatio import textgrid

from rnnsuite.datamodules.formats.speech import utterances

SRT = "1\n00:00:01,000 --> 00:00:02,500\nmā l'eau\n\n2\n00:00:03,000 --> 00:00:04,000\n42\n"
PARTS = [(1, 2.5, "mā l'eau"), (3, 4, "42")]


def parts(records):
    return [(record.start, record.end, record.text) for record in records]


def save_elan(path, media=None, tiers=("said",), origin=None):
    file = pympi.Elan.Eaf()
    if media:
        file.add_linked_file(*media, "audio/x-wav", origin)
    for tier in tiers:
        file.add_tier(tier, part=tier.upper())
        for start, end, text in reversed(PARTS):
            file.add_annotation(tier, int(1000 * start), int(1000 * end), text)
    file.to_file(str(path))
    return file


def save_grid(path, layout="long_textgrid", tiers=("said",)):
    grid = textgrid.Textgrid(0, 5)
    grid.addTier(textgrid.PointTier("tones", [(1.5, "H")], 0, 5))
    for tier in tiers:
        grid.addTier(textgrid.IntervalTier(tier, PARTS, 0, 5))
    grid.save(str(path), layout, includeBlankSpaces=True)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("talk.srt", SRT),
        ("talk.en.SRT", "\ufeff" + SRT.replace("\n", "\r\n") + "\r\n\r\n"),
        ("talk.srt", SRT.replace("mā l'eau", '{\\an8}<font color="red">- <i>mā</i></font> [sighs]\n♪ l\'eau ♪')),
        ("talk.srt", SRT.replace("mā l'eau", "JOHN: mā l'eau") + "\n3\n00:00:05,000 --> 00:00:06,000\n[music]\n"),
        (
            "talk.vtt",
            "WEBVTT\n\nNOTE by me\n\nintro\n00:01.000 --> 00:02.500 align:start\n"
            "<v Ann>mā <00:00:02.000><c>l&#39;eau</c>"
            "\n\nNOTE more\nof it\n\nnext one\n00:00:03.000 --> 00:00:04.000\n42",
        ),
    ],
)
def test_subtitles_give_what_is_spoken_in_the_recording_beside_them(write, read, name, content):
    recording, path = write("talk.mp3"), write(name, content)
    for source in (path, recording, path.parent):
        records = read(utterances, source).clean
        assert parts(records) == PARTS and records[0].audio.name == str(recording)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("00:00:04,000", "00:00:02,900", "Make it end after it starts"),
        ("00:00:03,000", "00:00:02,000", "overlaps"),
        ("00:00:03,000", "00:00:0x", "cannot be read"),
        ("00:00:03,000 --> 00:00:04,000", "three to four", "has no times"),
    ],
)
def test_a_bad_subtitle_is_named_by_its_line_and_the_others_are_kept(write, read, old, new, cause):
    write("talk.wav")
    found = read(utterances, write("talk.srt", SRT.replace(old, new)))
    ((line, message),) = found.bad
    assert line in (5, 6) and cause in message and parts(found.records) == PARTS[:1]


def test_a_missing_recording_is_named(write, read, tmp_path):
    assert "No recording lies beside it" in read(utterances, write("talk.srt", SRT)).bad[0][1]
    save_elan(tmp_path / "a.eaf", ("file:///C:/field/gone.wav", None))
    assert "'gone.wav' is not found" in read(utterances, tmp_path / "a.eaf").bad[0][1]


def test_subtitles_in_two_languages_are_a_doubt(write, refusal):
    write("talk.wav"), write("talk.de.srt", SRT)
    assert "two languages" in refusal(utterances, write("talk.en.srt", SRT).parent)


@pytest.mark.parametrize(
    ("media", "lies_at"),
    [
        (("file:///C:/Users/me/day%201.wav", "../old/day%201.wav"), "notes/day 1.wav"),
        (("file:///Volumes/field/day.wav", "../sound/day.wav"), "sound/day.wav"),
        (("file:///home/me/renamed.wav", None), "notes/a.flac"),
        (None, "notes/a.wav"),
    ],
)
def test_an_elan_file_finds_its_recording_though_its_path_is_stale(write, read, media, lies_at):
    recording, path = write(lies_at), write("notes/a.eaf")
    path.unlink()
    save_elan(path, media)
    records = read(utterances, path).clean
    assert parts(records) == PARTS and recording.samefile(records[0].audio.name) and records[0].speaker == "SAID"


def test_elan_s_time_origin_is_added(write, read, tmp_path):
    save_elan(tmp_path / "a.eaf", (write("b.wav").as_uri(), None), origin=2000)
    assert parts(read(utterances, tmp_path / "a.eaf").clean)[0] == (3, 4.5, "mā l'eau")


def test_a_dependent_tier_takes_its_parent_s_times_through_any_depth(write, read, tmp_path):
    write("a.wav")
    file = save_elan(tmp_path / "base.eaf", tiers=["ref"])
    file.add_linguistic_type("note", "Symbolic_Association", timealignable=False)
    for tier, parent in (("tx", "ref"), ("words", "tx")):
        file.add_tier(tier, "note", parent)
    file.add_ref_annotation("tx", "ref", 1500, "ŋa maa")
    (key,) = file.tiers["tx"][1]
    file.tiers["words"][1].update(w2=(key, "maa", "w1", None), w1=(key, "ŋa:", None, None))
    file.to_file(str(path := tmp_path / "a.eaf"))
    assert parts(read(utterances, path, tier="tx").clean) == [(1, 2.5, "ŋa maa")]
    assert parts(read(utterances, path, tier="words").clean) == [(1, 2.5, "ŋa: maa")]


@pytest.mark.parametrize(("name", "save"), [("a.eaf", save_elan), ("a.TextGrid", save_grid)])
def test_a_doubt_lists_the_tiers_and_tier_picks_among_them(write, read, refusal, tmp_path, name, save):
    write("a.wav")
    save(path := tmp_path / name, tiers=["tx@A", "tx@B", "gloss"])
    assert "'tx@A', 'tx@B', 'gloss'" in refusal(utterances, path) and "--tier" in refusal(utterances, tmp_path)
    assert "'gloss'" in refusal(utterances, path, tier="free")
    assert [len(read(utterances, path, tier=tier).clean) for tier in ("GLOSS", "tx@*", ["tx@A", "gloss"])] == [2, 4, 4]


@pytest.mark.parametrize("layout", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-be", "utf-16-le"])
def test_a_textgrid_is_read_as_praat_saves_it(write, read, tmp_path, layout, encoding):
    write("a.wav")
    text = save_grid(path := tmp_path / "a.TextGrid", layout).read_text(encoding="utf-8")
    path.write_bytes(("\ufeff" * ("16" in encoding) + text.replace("\n", "\r\n")).encode(encoding))
    assert parts(read(utterances, path).clean) == PARTS


@pytest.mark.parametrize(("name", "save"), [("a.eaf", save_elan), ("a.TextGrid", save_grid)])
def test_a_file_that_is_cut_off_is_refused_by_name(write, refusal, tmp_path, name, save):
    write("a.wav")
    save(path := tmp_path / name)
    whole = path.read_bytes()
    for end in range(1, whole.index(b"42" if name == "a.TextGrid" else b"</TIER"), 37):
        assert name in refusal(utterances, write(name, whole[:end]))
