"""Kaldi's folders, LJSpeech's table, and tables of times."""

from pathlib import Path

import pytest

from rnnsuite.datamodules.formats.speech import utterances


def rows(records):
    return [(Path(each.audio.name).name, each.text, each.start, each.end, each.speaker) for each in records]


def test_a_kaldi_folder_with_segments_and_speakers(write, read):
    write("wav/a.flac"), write("wav/b.wav")
    write("data/mine/wav.scp", "a flac -c -d -s wav/a.flac |\nb\twav/b.wav\n")
    write("data/mine/segments", "a-1 a 0.5 2\nb-1 b 1 -1\n")
    write("data/mine/utt2spk", "a-1 ann\nb-1 bo\n")
    folder = write("data/mine/text", "a-1 HELLO <unk> THERE [noise]\nb-1 BYE\n").parent
    expected = [("a.flac", "HELLO THERE", 0.5, 2, "ann"), ("b.wav", "BYE", 1, None, "bo")]
    assert rows(read(utterances, folder).clean) == rows(read(utterances, folder / "wav.scp").clean) == expected


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("a touch ran; cat a.wav |", "none is ever run"),
        ("a sox a.wav - speed 0.9 |", "none is ever"),
        ("b a.wav", "no recording"),
    ],
)
def test_a_kaldi_entry_that_names_no_file_is_a_bad_row(write, read, entry, cause):
    write("a.wav"), write("wav.scp", entry)
    ((line, message),) = read(utterances, write("text", "a hi\n").parent).bad
    assert line == 1 and cause in message


@pytest.mark.parametrize(
    "content",
    ['A-1|"In 1450, he|"In fourteen fifty, he\n', 'A-1|"In fourteen fifty, he\n', '"A-1"|"""In fourteen fifty, he"\n'],
)
def test_ljspeech_s_table_gives_the_spelled_out_text_with_its_quotation_marks(write, read, content):
    write("wavs/A-1.wav")
    path = write("metadata.csv", content)
    for source in (path, path.parent):
        assert rows(read(utterances, source).clean) == [("A-1.wav", '"In fourteen fifty, he', 0, None, None)]


@pytest.mark.parametrize(
    "part",
    [
        "tmin,tmax\n1.5,2",
        "xmin,xmax\n1.5,2",
        "onset,offset\n1.5,2",
        "start_ms,end_ms\n1500,2000",
        "from,to\n0:01.5,0:02",
    ],
)
def test_other_names_for_times_are_times(write, read, part):
    write("a.wav")
    names, times = part.split("\n")
    for table in (f"file,text,{names}\na.wav,hi,{times}\n", f"text,{names}\nhi,{times}\n"):
        assert rows(read(utterances, write("a.csv", table)).clean) == [("a.wav", "hi", 1.5, 2, None)]


def test_a_spoiled_time_is_a_bad_row_and_people_are_no_times(write, read):
    write("a.wav")
    assert "not a time" in read(utterances, write("a.csv", "file,text,tmin,tmax\na.wav,hi,soon,2\n")).bad[0][1]
    assert read(utterances, write("a.csv", "file,text,from,to\na.wav,hi,Ann,Bo\n")).clean[0].end is None


def test_praat_s_table_of_several_tiers_needs_one_named(write, read, refusal):
    write("a.wav")
    path = write("a.tsv", "tmin\ttier\ttext\ttmax\n1\tsaid\tŋa\t2\n1\tgloss\tI\t2\n")
    assert "'said', 'gloss'" in refusal(utterances, path)
    assert rows(read(utterances, path, tier="said").clean) == [("a.wav", "ŋa", 1, 2, None)]
