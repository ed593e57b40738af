import json

import pytest

from rnnsuite.datamodules.formats.handwriting import ink

UP = [[[1, -2], [1, -2], [3, -5], [6, -9]], [[4, -1]]]
DOWN = [[[x, -y] for x, y in stroke] for stroke in UP]
TEXT = "i <&"
TRUTH = '<annotation type="truth">i &lt;&amp;</annotation>'
TRACES = '<trace xml:id="a">1 2, 1 2, 3 5, 6 9</trace><trace xml:id="b">4 1</trace>'


def inkml(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'


def iam(strokes, lines=()):
    text = "".join(f'<TextLine text="{line}"/>' for line in lines)
    points = ("".join(f'<Point x="{x}" y="{y}" time="1"/>' for x, y in stroke) for stroke in strokes)
    body = "".join(f"<Stroke>{stroke}</Stroke>" for stroke in points)
    return (
        '<?xml version="1.0" encoding="ISO-8859-1"?><WhiteboardCaptureSession><General><Form writerID="7"/>'
        f"</General><Transcription>{text}</Transcription><StrokeSet>{body}</StrokeSet></WhiteboardCaptureSession>"
    )


def samples(records):
    return [(record.text, [stroke.tolist() for stroke in record.strokes]) for record in records]


WRITTEN_AS = {
    "up.jsonl.gz": [{"text": TEXT, "strokes": UP}],
    "down.jsonl": [{"text": TEXT, "strokes": DOWN, "y": "down"}],
    "timed.jsonl": [{"text": TEXT, "strokes": [[[x, y, 0.5] for x, y in stroke] for stroke in UP]}],
    "objects.json": json.dumps({"text": TEXT, "strokes": [[{"x": x, "y": y} for x, y in s] for s in UP]}, indent=1),
    "table.csv": f'text,strokes\n{TEXT},"{UP}"\n',
    "plain.inkml": inkml(TRUTH + TRACES + '<trace type="penUp">0 0</trace>'),
    "channels.inkml": inkml(
        '<traceFormat><channel name="T"/><channel name="Y"/><channel name="X"/></traceFormat>'
        f"{TRUTH}<trace>0 2 1, 1 2 1, 2 5 3, 3 9 6</trace><trace>4 1 4</trace>"
    ),
    "differences.inkml": inkml(TRUTH + "<trace>1 2,'0'0,\"2\"3,1 1</trace><trace>4 1</trace>"),
    "groups.inkml": inkml(
        f'{TRACES}<trace xml:id="c">0 0</trace><traceGroup>{TRUTH}'
        '<traceView traceDataRef="#a"/><traceView traceDataRef="b"/></traceGroup>'
    ),
    "iam.xml": iam(DOWN, ["i &lt;&amp;"]),
}


@pytest.mark.parametrize("name", WRITTEN_AS)
def test_every_format_gives_the_same_strokes_with_y_upward(write, read, name):
    assert samples(read(ink, write(name, WRITTEN_AS[name])).clean) == [(TEXT, UP)]


def test_iam_lines_take_their_text_from_the_forms_transcript(write, read, tmp_path):
    write("ascii/a01/a01-000/a01-000u.txt", "OCR:\n\nas printed\n\nCSR:\n\nfirst line\nsecond line\n")
    write("lineStrokes/a01/a01-000/a01-000u-02.xml", iam(DOWN))
    assert samples(read(ink, tmp_path).clean) == [("second line", UP)]


def test_a_whole_iam_form_is_cut_into_its_lines(write, read):
    strokes = [[[0, 0], [40, 0]], [[50, 0], [90, 0]], [[0, 30], [60, 30]]]
    records = read(ink, write("a.xml", iam(strokes, ["a b", "c"]))).clean
    assert [(r.text, len(r.strokes), r.writer) for r in records] == [("a b", 2, "7"), ("c", 1, "7")]
    assert "3 lines of text, and its strokes fall into 2" in read(ink, write("b.xml", iam(strokes, "abc"))).bad[0][1]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"strokes": []}, "There are no strokes"),
        ({"strokes": [[1, 2], [3, 4]]}, "Stroke 1 is not a list of points"),
        ({"strokes": [[[1, 2]], [[1, float("nan")]]]}, "Stroke 2 is not a list of points"),
        ({"strokes": [[[1, 2], [3]]]}, "Stroke 1 is not a list of points"),
        ({"strokes": UP, "y": "left"}, "\"y\" is 'left'"),
        ({"strokes": "scan.png"}, "Record the strokes"),
    ],
)
def test_wrong_strokes_are_a_bad_row(write, read, record, cause):
    assert cause in read(ink, write("a.jsonl", [{"text": "a", **record}])).bad[0][1]


def test_a_picture_says_how_to_record_strokes(write, refusal):
    picture = write("scans/note.JPG", b"\xff\xd8")
    for source in (picture, picture.parent, write("a.csv", "image,text\nnote.jpg,hi\n")):
        assert "Record the strokes with a tablet" in refusal(ink, source)


def test_broken_xml_is_a_bad_row_in_a_folder_and_an_error_alone(write, read, refusal, tmp_path):
    write("test.inkml", inkml(TRUTH + TRACES))
    broken = write("b.inkml", "<ink>\n<trace>")
    outcome = read(ink, tmp_path)
    assert len(outcome.records) == 1 and "not valid XML" in outcome.bad[0][1]
    assert "b.inkml:2: This is not valid XML" in refusal(ink, broken)


def test_xml_entities_neither_explode_nor_read_other_files(write, refusal):
    secret = write("other.txt", "private")
    doubling = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for entities in (f'<!ENTITY e0 "aaaaaaaa">{doubling}', f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">'):
        content = f'<!DOCTYPE ink [{entities}]><ink><annotation type="truth">&e9;</annotation>{TRACES}</ink>'
        assert "not valid XML" in refusal(ink, write("a.inkml", content))
