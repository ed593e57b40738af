import pytest

from rnnsuite.datamodules.formats.speech import utterances


def rows(records):
    return [(record.audio.name, record.text) for record in records]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("manifest.json", [{"audio_filepath": "clips/a.mp3", "duration": 1.2, "text": "mā l'eau"}]),
        ("metadata.csv", "file_name,transcription\nclips/a.mp3,ma\u0304  l'eau\n"),
        ("windows.csv", "Text;Path\nmā l'eau;clips\\a.mp3\n"),
        ("validated.tsv", "client_id\tpath\tsentence\tup_votes\tage\nc1\ta.mp3\tmā l'eau\t2\t\n"),
        ("headerless.txt", "clips/a.mp3\tmā l'eau\n"),
    ],
)
def test_a_table_names_whole_recordings_relative_to_itself(write, read, name, content):
    recording = write("set/clips/a.mp3")
    (record,) = read(utterances, write(f"set/{name}", content)).clean
    assert (record.audio.name, record.text, record.start, record.end) == (str(recording), "mā l'eau", 0, None)
    assert record.speaker == ("c1" if name == "validated.tsv" else None)


@pytest.mark.parametrize(
    "part",
    [
        "offset;duration\n61.5;2",
        "start;end\n61,5;63,5",
        "Start (s);End (s)\n1:01.5;0:01:03.5",
        "start;duration\n6.15E+01;2",
    ],
)
def test_a_row_may_name_part_of_a_recording(write, read, part):
    write("a.wav")
    names, times = part.split("\n")
    (record,) = read(utterances, write("a.csv", f"file;text;{names}\na.wav;hi;{times}\n")).clean
    assert (record.start, record.end) == (61.5, 63.5)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b.wav,hi,,", "'b.wav' is not found"),
        ("https://example.invalid/a.wav,hi,,", "is a URL"),
        (",hi,,", "names no file"),
        ("a.wav,hi,2,1", "ends at 1 s, and starts at 2 s"),
        ("a.wav,hi,-1,1", "'-1' is not a time"),
    ],
)
def test_a_wrong_path_or_time_is_a_bad_row(write, read, row, cause):
    write("a.wav")
    outcome = read(utterances, write("a.csv", f"file_name,text,start,end\na.wav,hi,,\n{row}\n"))
    assert len(outcome.records) == 1
    assert outcome.bad[0][0] == 3 and cause in outcome.bad[0][1]


def test_media_names_the_folder_that_paths_start_from(write, read, refusal):
    recording, table = write("elsewhere/e\u0301.wav"), write("set/a.csv", "file_name,text\né.wav,hi\n")
    assert "--media" in read(utterances, table).bad[0][1]
    assert rows(read(utterances, table, media=recording.parent).clean) == [(str(recording), "hi")]
    assert "Check the path after --media" in refusal(utterances, table, media="nowhere")


@pytest.mark.parametrize("column", ["speaker\na.wav,Al", "seconds\na.wav,1.5"])
def test_a_speaker_or_a_number_is_not_taken_for_the_transcript(write, refusal, column):
    assert "which column holds the transcript" in refusal(utterances, write("a.csv", f"file_name,{column}\n"))


def test_librispeech_folders_give_splits_and_speakers(write, read, tmp_path):
    for subset, speaker in (("train-clean-100", 1), ("train-other-500", 2), ("dev-clean", 3)):
        write(f"LibriSpeech/{subset}/{speaker}/9/{speaker}-9-0000.flac")
        write(f"LibriSpeech/{subset}/{speaker}/9/{speaker}-9.trans.txt", f"{speaker}-9-0000 IT'S ME\n")
    splits = read(utterances, tmp_path).splits
    assert {split: [(record.speaker, record.text) for record in records] for split, records in splits.items()} == {
        "train": [("1", "IT'S ME"), ("2", "IT'S ME")],
        "dev": [("3", "IT'S ME")],
    }


def test_a_text_file_beside_a_recording_is_its_transcript(write, read, tmp_path):
    first, second = write("test.WAV"), write("may/call.m4a")
    write("test.txt", "one\r\ntwo\n"), write("may/call.txt", "three"), write("new.ogg"), write("._test.wav")
    outcome = read(utterances, tmp_path)
    assert rows(outcome.records) == [(str(first), "one two"), (str(second), "three")]
    assert outcome.warnings == [(None, "1 row has no transcript yet, and is left out.")]


def test_folders_of_bare_recordings_are_no_splits_where_a_table_names_them(write, read, tmp_path):
    recordings = [str(write("train/a.wav")), str(write("test/b.wav"))]
    write("metadata.csv", "file_name,text\ntrain/a.wav,one\ntest/b.wav,two\n")
    assert [record.audio.name for record in read(utterances, tmp_path).clean] == recordings


def test_recordings_alone_say_how_to_add_transcripts(write, refusal):
    assert "what is said in a.wav into a.txt" in refusal(utterances, write("a.wav").parent)
