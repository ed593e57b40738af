"""What other tools really export, each with the value that its maker meant."""

import io
import json
import wave
import zipfile

import datasets
import numpy as np
import pytest
import xlsxwriter

import rnnsuite
from rnnsuite.datamodules.codecs.speech.audio import stream_audio
from rnnsuite.datamodules.formats.handwriting import ink
from rnnsuite.datamodules.formats.images import captions
from rnnsuite.datamodules.formats.speech import utterances
from rnnsuite.datamodules.formats.tagging import tagged
from rnnsuite.datamodules.formats.tagging.word_tags import WordTagReader
from rnnsuite.datamodules.formats.texts import labelled, parallel

TEXTS = ["late parcel", "wrong bill", "late and wrong", "all is well"]
LABELS = [{"delivery"}, {"billing"}, {"delivery", "billing"}, set()]


class Words:
    @staticmethod
    def read(source, reading, problems):
        return tagged.read(source, reading, problems, WordTagReader)


def labels(records):
    return [set(record.labels) for record in records]


def entities(records):
    return [[(" ".join(each.tokens[start:end]), label) for start, end, label in each.spans] for each in records]


def pairs(records):
    return [(record.source, record.target) for record in records]


def table(header, rows, delimiter=","):
    quoted = (('"' + str(cell).replace('"', '""') + '"' for cell in row) for row in rows)
    return "\n".join([header, *(delimiter.join(row) for row in quoted)]) + "\n"


def wav(seconds=0.25):
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(np.arange(round(16000 * seconds), dtype="<i2").tobytes())
    return content.getvalue()


def task(data, *annotations):
    return {"data": data, "annotations": [each if isinstance(each, dict) else {"result": each} for each in annotations]}


def answer(question, kind, id=None, **value):
    return {"id": id, "from_name": question, "type": kind, "value": value}


def messages(app, data, **options):
    return " ".join(problem["message"] for problem in rnnsuite.check(app, data, **options).problems)


@pytest.mark.parametrize(
    "cell",
    [
        lambda own: {name: float(name in own) for name in ("billing", "delivery")},
        lambda own: {name: name in own for name in ("billing", "delivery")},
        lambda own: {"cats": {name: 0.9 if name in own else 0.2 for name in ("billing", "delivery")}},
        lambda own: [{"label": name, "score": 0.8 * (name in own)} for name in ("billing", "delivery")],
        lambda own: {"choices": sorted(own)},
        lambda own: [{"taxonomy": [["support", name] for name in own]}],
    ],
)
@pytest.mark.parametrize("spelled", [None, json.dumps, repr])
def test_several_labels_in_a_cell_are_the_same_however_they_are_wrapped(write, read, cell, spelled):
    rows = [(text, cell(own)) for text, own in zip(TEXTS, LABELS, strict=True)]
    path = (
        write("a.csv", table("text,labels", [(text, spelled(each)) for text, each in rows]))
        if spelled
        else write("a.jsonl", [{"text": text, "labels": each} for text, each in rows])
    )
    records = read(labelled, path).clean
    assert labels(records) == LABELS and records[2].multi_label


@pytest.mark.parametrize("spelled", [json.dumps, lambda flags: np.array(flags, float), lambda flags: tuple(flags)])
def test_lists_of_zeros_and_ones_are_flags_and_never_the_labels_0_and_1(write, read, spelled):
    flags = [[1, 0, 0], [0, 0, 1], [1, 0, 1], [0, 0, 0]]
    outcome = read(labelled, write("a.csv", table("text,labels", zip(TEXTS, map(spelled, flags), strict=True))))
    assert labels(outcome.records) == [{"0"}, {"2"}, {"0", "2"}, set()] and "--rename 0=" in outcome.warnings[0][1]


def test_one_hot_rows_and_probabilities_are_single_labels_and_lists_of_ids_stay_ids(read):
    def found(*cells):
        records = read(labelled, [{"text": "a", "label": cell} for cell in cells]).records
        return [(record.labels, record.multi_label) for record in records]

    assert found([0, 1], [1, 0]) == [(("1",), False), (("0",), False)]
    assert found({"a": 0.4, "b": 0.35, "c": 0.25}) == [(("a",), False)]
    assert found([0, 1], [1], [2, 0]) == [(("0", "1"), True), (("1",), True), (("2", "0"), True)]


@pytest.mark.parametrize(("yes", "no"), [(1, 0), ("TRUE", "FALSE"), (1.0, 0.0)])
@pytest.mark.parametrize("options", [{}, {"target": "delivery, billing"}])
def test_a_column_for_each_label(write, read, yes, no, options):
    rows = [
        (n, text, *(yes if name in own else no for name in ("delivery", "billing")))
        for n, (text, own) in enumerate(zip(TEXTS, LABELS, strict=True))
    ]
    records = read(labelled, write("a.csv", table("id,ticket,delivery,billing", rows)), **options).clean
    assert labels(records) == LABELS and [record.text for record in records] == TEXTS


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (["app", "billing", "app#billing"], "--label_separator '#'"),
        (["app", "billing", "app/billing"], "--label_separator /"),
        (["1", "2", "1.0"], "--rename 1.0=1"),
        (["1", "-1", "+1"], "--rename +1=1"),
        (["1", "2", "01"], "--rename 01=1"),
        (["C", "C#", "F#"], ""),
        (["FOOD#PRICE", "FOOD#TASTE", "WINE#PRICE"], ""),
        (["1.1", "1.10", "2"], ""),
    ],
)
def test_labels_that_may_be_misread_get_the_flag_that_settles_it(names, said):
    found = messages("sentiment", [{"text": f"text {n}", "label": name} for n, name in enumerate(names * 5)])
    assert said in found and bool(found) == bool(said)


def test_prodigy_s_verdicts(read):
    rows = [{"text": each, "label": "BILL", "answer": each} for each in ("accept", "reject", "ignore")]
    outcome = read(labelled, rows)
    assert labels(outcome.records) == [{"BILL"}, {"not BILL"}] and "rejected or ignored" in outcome.warnings[0][1]
    assert labels(read(labelled, rows, target="answer").clean) == [{"accept"}, {"reject"}, {"ignore"}]
    rows = [{"source": "a", "target": "b", "answer": each} for each in ("accept", "reject")]
    assert len(read(parallel, rows).records) == 1


def test_label_studio_s_questions_are_kept_apart(read, refusal):
    results = [
        answer("topic", "taxonomy", taxonomy=[["support", "app"]]),
        answer("urgent", "choices", choices=["yes"]),
        answer("stars", "rating", rating=4),
        answer("names", "labels", start=0, end=3, text="Ivo", labels=["PER"]),
        answer("mood", "choices", start=0, end=3, choices=["calm"]),
        answer("german", "textarea", text=["Ivo ging"]),
    ]
    tasks = [task({"text": "Ivo left", "team": "blue"}, results)]
    assert "topic, urgent, stars" in refusal(labelled, tasks)
    for target, label in {"topic": "app", "Urgent": "yes", "stars": "4", "team": "blue"}.items():
        (record,) = read(labelled, tasks, target=target).clean
        assert (record.labels, record.multi_label) == ((label,), False)
    assert entities(read(tagged, tasks).clean) == [[("Ivo", "PER")]]
    assert pairs(read(parallel, tasks).clean) == [("Ivo left", "Ivo ging")]


def test_among_annotators_the_ground_truth_wins_and_then_the_majority(read):
    a, b = ([answer("topic", "choices", choices=[label])] for label in "ab")
    tasks = [task({"text": "x"}, {"result": a, "ground_truth": True}, b, b), task({"text": "y"}, a, a, b)]
    outcome = read(labelled, tasks)
    assert labels(outcome.records) == [{"a"}, {"a"}] and [line for line, _ in outcome.warnings] == [2]


def test_label_studio_s_transcripts_of_a_recording_or_of_its_regions(write, read):
    write("talk/u 1.wav", wav())
    regions = [
        answer("who", "labels", "r1", start=0.1, end=0.2, labels=["Kim"]),
        answer("said", "textarea", "r1", start=0.1, end=0.2, text=["no"]),
    ]
    tasks = [
        task({"audio": "/data/local-files/?d=sets/talk/u%201.wav"}, [answer("said", "textarea", text=["go"])]),
        task({"audio": "/data/upload/3/0a1b2c3d-u0.wav"}, regions),
    ]
    write("u0.wav", wav())
    records = read(utterances, write("export.json", json.dumps(tasks))).clean
    found = [(each.audio.name[-7:], each.text, each.start, each.end, each.speaker) for each in records]
    assert found == [("u 1.wav", "go", 0, None, None), ("/u0.wav", "no", 0.1, 0.2, "Kim")]


def test_a_table_s_own_splits_and_folders(write, read):
    rows = [
        {"filepath": folder, "filename": f"{n}.png", "split": split, "sentences": [{"raw": f"Picture {n}."}]}
        for n, (folder, split) in enumerate(zip("aabb", ["train", "restval", "val", "test"], strict=True))
    ]
    for row in rows:
        write(f"{row['filepath']}/{row['filename']}", b"-")
    splits = read(captions, write("dataset.json", json.dumps({"images": rows, "dataset": "coco"}))).splits
    found = {split: [record.image.name[-7:] for record in records] for split, records in splits.items()}
    assert found == {"train": ["a/0.png", "a/1.png"], "dev": ["b/2.png"], "test": ["b/3.png"]}


def test_splits_are_found_far_down_and_a_row_of_none_is_bad(write, read):
    rows = [("a", "x", "Train")] * 1500 + [("b", "x", "test"), ("c", "x", "")]
    outcome = read(labelled, path := write("data/a.csv", table("text,label,Set", rows)))
    assert {split: len(each) for split, each in outcome.splits.items()} == {"train": 1500, "test": 1}
    assert [line for line, _ in outcome.bad] == [1503] and read(labelled, path.parent).splits == outcome.splits
    assert len(read(labelled, path, target="set").records) == 1501


def test_a_text_in_a_list_of_one(read):
    rows = [{"text": "Good night.", "label": cell, "Comments": []} for cell in (["Gute Nacht."], [])]
    outcome = read(parallel, rows)
    assert pairs(outcome.records) == [("Good night.", "Gute Nacht.")] and not outcome.bad


def test_a_row_that_fits_both_ways_of_counting_follows_its_file(read):
    clear, unclear = (
        {"text": "🎉🎉 Mara left", "label": [[5, 9, "PER"]]},
        {"text": "🎉🎉 a b c", "label": [[5, 6, "X"]]},
    )
    assert entities(read(tagged, [unclear]).clean) == [[("b", "X")]]
    assert entities(read(tagged, [unclear | {"Comments": []}]).clean) == [[("a", "X")]]
    assert entities(read(tagged, [clear, unclear]).clean) == [[("Mara", "PER")], [("a", "X")]]


def conllu(*words):
    lines = (f"{number}\t{word}\t_\tX\t_\t_\t_\t_\t_\t{misc}\n" for number, word, misc in map(str.split, words))
    return "# sent_id = 1\n" + "".join(lines)


@pytest.mark.parametrize("form", ["NER={}", "SpaceAfter=No|NamedEntity={}", "{}", "Gloss=B-side|{}|SpaceAfter=No"])
def test_a_tag_in_conllu_s_last_column_is_read_under_any_name(write, read, form):
    text = conllu(
        f"1 Mara {form.format('B-PER')}", "2 left Gloss=I-go", f"3-4 du {form.format('B-LOC')}", "3 de _", "4 le _"
    )
    assert entities(read(tagged, write("a.conllu", text)).clean) == [[("Mara", "PER"), ("de le", "LOC")]]


def test_gum_s_brackets_give_the_outermost_mentions(write, read):
    text = conllu(
        "1 The Entity=(1-place-new-cf1-2",
        "2 Oslo Entity=(2-place-new)",
        "3 zoo Entity=1)",
        "4 hired _",
        "5 Ivo Entity=(e3-person-1)",
    )
    assert entities(read(tagged, write("a.conllu", text)).clean) == [[("The Oslo zoo", "place"), ("Ivo", "person")]]


def test_conllu_plus_names_its_columns(write, read):
    path = write(
        "a.conllup", "# global.columns = ID UPOS FORM NER MISC\n1\tPROPN\tMara\tB-PER\t_\n2\tVERB\tleft\t*\tA=b\n"
    )
    assert entities(read(tagged, path).clean) == [[("Mara", "PER")]]
    for options in {}, {"target": "UPOS"}:
        assert entities(read(Words, path, **options).clean) == [[("Mara", "PROPN"), ("left", "VERB")]]


def test_an_empty_token_is_called_so_and_a_label_may_hold_spaces(write, read):
    outcome = read(tagged, write("a.conll", "Ivo\tB-PER\n\tO\nleft\tO\n\n\tB-PER\nran\tO\n"))
    assert [record.tokens for record in outcome.records] == [("Ivo", "left")]
    assert "empty token" in outcome.warnings[0][1] and "token is empty" in outcome.bad[0][1]
    text = "-DOCSTART- -X- O\nhead -X- _ B-Job title\ncook -X- _ I-Job title\nhere -X- _ O\n"
    assert entities(read(tagged, write("b.conll", text)).clean) == [[("head cook", "Job title")]]


@pytest.mark.parametrize(("end", "counted"), [("\n", 1), ("\r\n", 2), ("\r\n", 1)])
def test_brat(write, read, end, counted):
    second = 9 + counted
    write("docs/blood test.txt", f"Ivo left.{end}Mara{end}Voss saw Oslo.{end}")
    notes = [
        "T1 PER\u00a00  3 Ivo",
        f"T2\tPER {second} {second + 4};{second + 4 + counted} {second + 8 + counted}\tMara Voss",
        f"T3\tLOC {second + 13 + counted} {second + 17 + counted}\tOslo",
        "R1\tSaw Arg1:T2 Arg2:T3",
        "#1\tAnnotatorNotes T1\tsure",
    ]
    path = write("docs/blood test.ann", end.join(notes))
    expected = [[("Ivo", "PER")], [("Mara Voss", "PER"), ("Oslo", "LOC")]]
    assert entities(read(tagged, path).clean) == entities(read(tagged, path.parent).clean) == expected
    write("docs/new.txt", "Not yet.")
    assert "no .ann file yet" in read(tagged, path.parent).warnings[0][1]


def test_webanno_tsv(write, read):
    lines = [
        "#FORMAT=WebAnno TSV 3.3",
        "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue",
        "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n\n",
        "#Text=Mara Voss left",
        "1-1\t0-4\tMara\tNNP\t*[1]\tPER\\_x[1]\t",
        "1-2\t5-9\tVoss\tNNP\t*[1]\tPER\\_x[1]\t",
        "1-3\t10-14\tleft\tVBD\t_\t_\t\n",
        "#Text=Oslo Bergen",
        "2-1\t15-19\tOslo\tNNP\t*\tLOC\t",
        "2-2\t20-26\tBergen\tNNP\t*\tLOC\t",
    ]
    path, expected = write("a.tsv", "\n".join(lines)), [[("Mara Voss", "PER_x")], [("Oslo", "LOC"), ("Bergen", "LOC")]]
    assert entities(read(tagged, path).clean) == entities(read(tagged, path, target="6").clean) == expected
    assert entities(read(Words, path).clean)[0][2] == ("left", "VBD")


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_tmx_without_its_formatting_and_from_its_own_source_language(write, read, encoding):
    text = f"""<?xml version="1.0" encoding="{encoding}"?><tmx version="1.4"><header srclang="en-US"/><body>
    <tu><tuv xml:lang="de-DE"><seg>Die <hi>Tür</hi></seg></tuv>
    <tuv xml:lang="en-US"><note>n</note><seg>The <bpt i="1">&lt;b></bpt>door<ept i="1">&lt;/b></ept></seg></tuv></tu>
    <tu><tuv lang="EN-US"><seg>Tea</seg></tuv><tuv lang="DE-DE"><seg>Tee</seg></tuv></tu></body></tmx>"""
    path = write("memory.tmx", text.encode(encoding))
    assert pairs(read(parallel, path).clean) == [("The door", "Die Tür"), ("Tea", "Tee")]
    assert pairs(read(parallel, path, source="de", target="en").clean)[1] == ("Tee", "Tea")


def test_a_known_format_that_is_not_read_is_named_with_the_way_out(write, refusal):
    path = write("po/de.po", 'msgid "Tea"\nmsgstr "Tee"\n')
    assert "po2csv" in refusal(parallel, path) and "DocBin" in refusal(tagged, write("set/train.spacy").parent)


def test_a_set_s_json_and_nested_classes_are_decoded(read, tmp_path):
    span = {
        "start": datasets.Value("int32"),
        "end": datasets.Value("int32"),
        "label": datasets.ClassLabel(names=["A", "PER"]),
    }
    for feature, cell in [
        (datasets.List(span), [{"start": 0, "end": 3, "label": 1}]),
        ({name: datasets.List(each) for name, each in span.items()}, {"start": [0], "end": [3], "label": [1]}),
        (datasets.Json(), [{"start": 0, "end": 3, "label": "PER"}]),
        (datasets.List(datasets.Json()), [{"start": 0, "end": 3, "label": "PER"}]),
    ]:
        features = datasets.Features({"text": datasets.Value("string"), "spans": feature})
        data = datasets.Dataset.from_list([{"text": "Ivo left", "spans": cell}], features=features)
        data.to_parquet(tmp_path / "a.parquet")
        for source in data, tmp_path / "a.parquet":
            assert entities(read(tagged, source).clean) == [[("Ivo", "PER")]]


def test_a_member_of_a_zip_and_a_clip_that_is_cut_already(read, tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "a.zip", "w") as file:
        file.writestr("in/u.wav", wav(1))
    audio = {"bytes": None, "path": f"zip://in/u.wav::{archive}"}
    rows = [
        {"audio": audio, "text": "go", "begin_time": start, "end_time": end}
        for start, end in [(70, 71), (0.3, 1.3), (0.5, 1)]
    ]
    clips = [
        np.concatenate(list(stream_audio(each.audio, each.start, each.end))) for each in read(utterances, rows).records
    ]
    assert [(len(clip), round(clip[0] * 32768)) for clip in clips] == [(16000, 0), (16000, 0), (8000, 8000)]


def test_speechbrain_s_manifests(write, read):
    write("wav/u0.wav", wav())
    path = write("train.json", json.dumps({"u0": {"wav": "{data_root}/wav/u0.wav", "length": 0.25, "words": "go"}}))
    assert [record.text for record in read(utterances, path).clean] == ["go"]
    path = write("train.csv", "ID,duration,wav,start,stop,spk_id,wrd\nu0,0.13,$data_root/wav/u0.wav,1600,3600,kim,go\n")
    assert [(each.start, each.end, each.speaker) for each in read(utterances, path).clean] == [(0.1, 0.225, "kim")]


def test_media_is_advised_only_with_a_folder_that_works(write, read, tmp_path):
    write("set/sounds/u0.wav", wav())
    path = write("set/lists/a.csv", "audio,text\nu0.wav,go\nu1.wav,no\n")
    (_, found), (_, lost) = read(utterances, path, media=str(path.parent)).bad
    assert found.endswith(f"--media {tmp_path / 'set/sounds'}") and "--media" not in lost
    assert len(read(utterances, path, media=found.split()[-1]).records) == 1


def test_a_lone_quote_joins_no_rows_between_pipes(write, read):
    path = write("a.csv", 'text|label\n"so it begins|a\nplain|b\nit ends"|a\n"a|b"|b\n')
    assert [record.text for record in read(labelled, path).clean] == ['"so it begins', "plain", 'it ends"', "a|b"]


def test_a_closing_delimiter_adds_no_column_and_hides_no_split_text(write, read):
    path = write("a.csv", "".join(f"Text number {n}.,{'ab'[n % 2]},\n" for n in range(9)) + "Well, yes.,a,\n")
    outcome = read(labelled, path)
    assert labels(outcome.records)[:2] == [{"a"}, {"b"}] and [line for line, _ in outcome.bad] == [10]


def test_numbers_are_no_text_unless_they_are_named(write, read, refusal):
    path = write("a.csv", "id,price,label\n1,€10.00,a\n2,€11.50,b\n")
    assert refusal(labelled, path).endswith("--source price") and len(read(labelled, path, source="price").clean) == 2


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.xlsx"])
def test_the_delimiter_and_the_header_can_be_overruled(write, read, refusal, tmp_path, name):
    rows = [["text", "label"], ["Frage", "Art"], ["a, b", "x"], ["c, d", "y"]]
    path = write(name, "".join("~".join(row) + "\n" for row in rows))
    if name == "a.xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    columns = {"delimiter": "~", "source": "1", "target": "2"}
    assert [each.text for each in read(labelled, path, header=2, **columns).clean] == ["a, b", "c, d"]
    assert len(read(labelled, path, header="none", **columns).clean) == 4
    assert "Line 9 is empty" in refusal(labelled, path, header=9, **columns)


@pytest.mark.parametrize("options", [{"delimiter": "ab"}, {"delimiter": '"'}, {"header": 0}, {"header": "top"}])
def test_a_delimiter_or_header_that_cannot_be_is_refused(options):
    with pytest.raises(rnnsuite.UsageError, match=next(iter(options))):
        rnnsuite.check("sentiment", **options)


@pytest.mark.parametrize("far", ["CL1048576", "XFD1000"])
def test_a_far_cell_is_refused_where_it_is_filled_whatever_size_the_sheet_states(read, refusal, tmp_path, far):
    def workbook(value):
        with xlsxwriter.Workbook(made := tmp_path / "made.xlsx") as book:
            (sheet := book.add_worksheet()).write_column("A1", ["text", "a", "b"])
            sheet.write_column("B1", ["label", "x", "y"])
            sheet.write(far, value, book.add_format({"bold": True}))
        with zipfile.ZipFile(made) as old, zipfile.ZipFile(path := tmp_path / "a.xlsx", "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(f"A1:{far}".encode(), b"A1") if value else old.read(name))
        return path

    assert far in refusal(labelled, workbook(" ")) and len(read(labelled, workbook(None)).clean) == 2


def test_a_far_cell_of_an_open_document_sheet_is_refused(refusal, tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    rows = f'<table:table-row table:number-rows-repeated="900000"/><table:table-row>{cell * 99}</table:table-row>'
    with zipfile.ZipFile(path := tmp_path / "a.ods", "w") as file:
        file.writestr(
            "content.xml", f"<office:document-content><table:table>{rows}</table:table></office:document-content>"
        )
    assert "CU900001" in refusal(labelled, path)


@pytest.mark.parametrize("times", [False, True])
def test_quickdraw_lists_each_axis(read, times):
    drawing = [[xs, ys, *[[0, 1, 2]] * times] for xs, ys in [([0, 10, 20], [50, 0, 50]), ([5, 10, 15], [30, 31, 30])]]
    (record,) = read(ink, [{"word": "A", "countrycode": "NO", "key_id": "0", "drawing": drawing}]).clean
    assert record.text == "A" and record.strokes[0].tolist() == [[0, -50], [10, 0], [20, -50]]


def inkml(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'


def test_inkml_s_orientation_and_each_trace_s_own_context(write, read):
    body = """<annotation type="truth">a</annotation><definitions>
    <context xml:id="usual"><traceFormat><channel name="X"/><channel name="Y"/></traceFormat></context>
    <traceFormat xml:id="up"><channel name="Y" orientation="-ve"/><channel name="X"/></traceFormat>
    <context xml:id="turned" traceFormatRef="#up"/><trace xml:id="unused">9 9</trace></definitions>
    <trace>1 2</trace><traceGroup contextRef="#turned"><trace>3 4</trace></traceGroup>"""
    (record,) = read(ink, write("a.inkml", inkml(body))).clean
    assert [stroke.tolist() for stroke in record.strokes] == [[[1, -2]], [[4, 3]]]


def test_inkml_s_wildcard_repeats_a_position_a_velocity_or_an_acceleration(write, read):
    body = """<annotation type="truth">a</annotation><trace>#10 0, * '2, '3 "1, * *, "1 *, * !-#A</trace>"""
    (record,) = read(ink, write("a.inkml", inkml(body))).clean
    assert record.strokes[0].tolist() == [[16, 0], [16, -2], [19, -5], [22, -9], [26, -14], [31, 10]]


def test_inkml_s_views_select_points_groups_and_other_views(write, read):
    body = """<trace xml:id="t">1 0, 2 0, 3 0</trace>
    <traceGroup xml:id="g"><trace>4 0</trace>
    <traceGroup><trace>5 0, 6 0</trace><trace>7 0, 8 0</trace></traceGroup></traceGroup>
    <traceGroup xml:id="both"><annotation type="truth">a</annotation>
    <traceView traceDataRef="#t" from="2"/><trace>9 0</trace>
    <traceView traceDataRef="#g" from="2:1:2" to="2:2:1"/></traceGroup>
    <traceView traceDataRef="#both" from="1:2" to="2"><annotation type="truth">b</annotation></traceView>"""
    records = read(ink, write("a.inkml", inkml(body))).clean
    assert [[stroke[:, 0].tolist() for stroke in each.strokes] for each in records] == [
        [[2, 3], [9], [6], [7]],
        [[3], [9]],
    ]
    circle = '<annotation type="truth">a</annotation><traceView xml:id="v" traceDataRef="#v"/>'
    assert "circle" in read(ink, write("b.inkml", inkml(circle))).bad[0][1]
