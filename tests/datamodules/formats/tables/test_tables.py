import csv
import io
import json
import random
import unicodedata

import openpyxl
import pandas as pd
import pytest

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.tables import is_table, read_table
from rnnsuite.datamodules.formats.tables.columns import media_input, text_input
from rnnsuite.datamodules.formats.texts import labelled
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import DataError

ROWS = [("Cold, and late", "bad"), ("Un café; parfait", "très bon"), ("So dull", "bad")]
CLEAN = 'text,label\n"Cold, and late",bad\nUn café; parfait,très bon\nSo dull,bad\n'
SEMICOLONS = 'text;label\nCold, and late;bad\n"Un café; parfait";très bon\nSo dull;bad\n'
SAVED_AS = {
    "semicolons.csv": SEMICOLONS,
    "tabs.csv": "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in ROWS),
    "commas.tsv": CLEAN,
    "table.txt": CLEAN,
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "bom.csv": "\ufeff" + CLEAN,
    "title.csv": "Reviews\n" + CLEAN,
    "padded-title.csv": "Reviews,\n,\n" + CLEAN,
    "notes.csv": "# Exported on 1 May, 2024, by Kim\nFilter: all\n\n" + CLEAN,
    "sep.csv": "sep=;\n" + SEMICOLONS,
    "empty-rows.csv": CLEAN.replace("\n", "\n\n,\n  \n,,,\n"),
    "extra-columns.csv": 'id,,Label,x,TEXT,\n1,,bad,a,"Cold, and late",\n2,,très bon,b,Un café; parfait,\n'
    "3,,bad,c,So dull,\n",
    "ragged.csv": CLEAN.replace("label", "label,notes").replace("bon", "bon,see me"),
    "trailing-separators.csv": CLEAN.replace("bad\n", "bad,,\n"),
    "spaces.csv": ' Review Text , Sentiment \n "Cold, and late" , bad \nUn café; parfait, très bon\nSo dull,bad\xa0',
    "UPPER.CSV": CLEAN,
    "zipped.csv.gz": CLEAN,
    "decomposed.csv": unicodedata.normalize("NFD", CLEAN),
    "headerless.csv": CLEAN.partition("\n")[2],
    "label-first.tsv": "".join(f"{label}\t{text}\n" for text, label in ROWS),
}


def pairs(records):
    return [(record.text, *record.labels) for record in records]


def table_at(path, **options):
    return read_table(path, Reading(**options), Problems())


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_as_people_save_it_reads_as_the_clean_one(write, read, name):
    assert pairs(read(labelled, write(name, SAVED_AS[name])).clean) == ROWS


@pytest.mark.parametrize("seed", range(25))
def test_a_table_written_in_any_way_reads_back_the_same(write, read, tmp_path, seed):
    rng = random.Random(seed)
    pieces = ["a", "Zoë", "好", "🙂", " ", ",", ";", "|", '"', '""', "'", "\n", "\t", "\u2028", "NA", "01", "\\"]
    rows = [
        ("".join(rng.choices(pieces, k=rng.randint(0, 8))).strip() or "x", rng.choice(["null", "01", "a, b"]))
        for _ in range(rng.randint(1, 30))
    ]
    frame = pd.DataFrame(rows, columns=["text", "label"])
    frame = frame.assign(extra=range(len(rows)))[rng.sample(["text", "label", "extra"], 3)]
    sources = [frame, frame.to_dict("records"), write("a.jsonl.gz", frame.to_dict("records"))]
    for number, delimiter in enumerate(",;\t|"):
        text, end = io.StringIO(), rng.choice(["\n", "\r\n"])
        text.write(rng.choice(["", "\ufeff", f"Export{end}{end}"]))
        quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        writer = csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting)
        writer.writerows([frame.columns, *frame.itertuples(index=False)])
        sources.append(write(f"{number}.csv", text.getvalue()))
    for orient in ("records", "columns", "split", "index", "table"):
        sources.append(write(f"{orient}.json", frame.to_json(orient=orient, indent=rng.choice([0, 2]))))
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx", engine="xlsxwriter")
    for source in [*sources, tmp_path / "a.parquet", tmp_path / "a.xlsx"]:
        assert pairs(read(labelled, source).clean) == rows, source


def test_a_line_break_in_a_quoted_cell_is_text_and_rows_keep_their_lines(write, read):
    records = read(labelled, write("a.csv", 'text,label\r\n"one\r\n\r\ntwo",a\r\nthree,b\r\n')).clean
    assert [(record.text, record.place.line) for record in records] == [("one\n\ntwo", 2), ("three", 5)]


def test_each_line_of_a_regular_tsv_is_a_row_whatever_its_quotes(write, read):
    texts = ['"opens only', "plain", 'closes only"', '"partly" quoted', '"wholly ""quoted"""', '"']
    path = write("a.tsv", "label\ttext\n" + "".join(f"1\t{text}\n" for text in texts))
    assert [record.text for record in read(labelled, path).clean] == [*texts[:4], 'wholly "quoted"', '"']


def test_an_unclosed_quote_costs_one_row_and_not_those_below(write, read):
    outcome = read(labelled, write("a.csv", 'text,label\n"oops,a\nfine,b\n"also, fine",a\n'))
    assert pairs(outcome.records) == [("fine", "b"), ("also, fine", "a")]
    assert [line for line, message in outcome.bad if "quote opens a cell" in message] == [2]


def test_a_cell_may_be_longer_than_the_csv_module_allows(write, read):
    text = "word, " * 50_000 + "end"
    assert read(labelled, write("a.csv", f'text,label\n"{text}",a\n')).clean[0].text == text


def test_rows_of_the_wrong_width_are_bad_rows(write, read):
    outcome = read(labelled, write("a.csv", "text,label\nfine,a\none, two,b\nalone\nfine too,b\n"))
    assert len(outcome.records) == 2
    assert [(line, message[:20]) for line, message in outcome.bad] == [
        (3, "The row has 3 cells,"),
        (4, "The row has 1 cell, "),
    ]


def test_rows_with_no_label_yet_get_one_warning_that_counts_them(write, read):
    outcome = read(labelled, write("a.csv", "text,label\na,x\nb,\nc, \nd,y\n"))
    assert len(outcome.records) == 2 and not outcome.bad
    assert outcome.warnings == [(3, "2 rows have no label yet, and are left out. This is the first.")]


def test_a_label_that_is_a_customary_name_makes_no_header(write, read):
    rows = [("where is it", "question"), ("so good", "praise"), ("and when", "question")]
    assert pairs(read(labelled, write("a.csv", "".join(f"{t},{x}\n" for t, x in rows))).clean) == rows


def test_a_header_of_unknown_names_is_not_taken_for_a_row(write, read, refusal):
    path = write("a.csv", "Bewertung;Stimmung\nSehr fein;gut\nNie wieder;schlecht\nGanz toll;gut\n")
    assert refusal(labelled, path).endswith("--source Bewertung --target Stimmung")
    outcome = read(labelled, path, source="1", target="2")
    assert len(outcome.records) == 3 and "taken as the header" in outcome.warnings[0][1]


def test_full_lines_above_the_header_and_a_repeated_header_are_not_left_out_in_silence(write, read):
    outcome = read(labelled, write("a.csv", "Exported by,Kim\n" + CLEAN + CLEAN))
    assert pairs(outcome.records) == ROWS * 2
    assert [(line, message[:21]) for line, message in outcome.warnings] == [
        (1, "This line lies above "),
        (6, "This line repeats the"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "It is empty"),
        ("a.csv", "\n,,\n", "It is empty"),
        ("a.txt", " \n", "It is empty"),
        ("a.jsonl", "\n", "It is empty"),
        ("a.json", "[]", "It is empty"),
        ("a.csv", "text,label\n", "a header and no rows"),
        ("a.json", '[{"text": "a",\n"label" "b"}]', "a.json:2: This is not valid JSON"),
        ("a.json", '[{"text": "a", "label": "b"},', "not valid JSON"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "several lists of records"),
        ("a.xlsx", "text,label", "workbook cannot be opened"),
        ("a.parquet", "text,label", "Parquet file cannot be read"),
        ("a.zip", "", "Unpack it"),
    ],
)
def test_a_file_with_nothing_to_read_says_why(write, refusal, name, content, cause):
    assert cause in refusal(labelled, write(name, content))


@pytest.mark.parametrize(
    ("header", "hint"),
    [
        ("id,ticket,queue", "--source ticket --target queue"),
        ("text,review,label", "--source text --target label"),
        ("user name,text,team", "--source text --target team"),
    ],
)
def test_a_doubt_lists_the_columns_and_shows_the_flags(write, refusal, header, hint):
    rows = "".join(f"number {n} here,words {n} {'on' * 9 * ('ticket' in header)},{n % 2}\n" for n in range(8))
    message = refusal(labelled, write("a.csv", f"{header}\n{rows}"))
    assert message.endswith(hint) and all(repr(name) in message for name in header.split(","))


def test_columns_are_named_in_any_case_or_by_number_and_sources_are_joined(write, read, refusal):
    path = write("a.csv", "Subject,Body,Queue\nHelp,It broke,tech\n,Pay me,billing\n")
    expected = [("Help\nIt broke", "tech"), ("Pay me", "billing")]
    assert pairs(read(labelled, path, source=("subject", "BODY"), target="queue").clean) == expected
    assert pairs(read(labelled, path, source=("1", "2"), target="3").clean) == expected
    assert "no column 'Qeue' for --target. Did you mean Queue?" in refusal(labelled, path, target="Qeue")


def test_a_workbooks_numbers_are_as_typed_and_its_rows_keep_their_numbers(tmp_path, read):
    rows = [[], [None, "Survey"], [], [None, "text", "label"], [None, 2024, 1.0], [], [None, "nan", 2.5]]
    records = read(labelled, workbook(tmp_path / "a.XLSX", Data=rows)).clean
    assert [(r.place.line, r.text, *r.labels) for r in records] == [(5, "2024", "1"), (7, "nan", "2.5")]


def test_a_sheet_is_picked_only_where_there_is_a_doubt(tmp_path, read, refusal):
    may, june = [["text", "label"], ["a", "x"]], [["text", "label"], ["b", "y"]]
    path = workbook(tmp_path / "a.xlsx", Empty=[], Notes=[["Read me first"]], May=may)
    assert pairs(read(labelled, path).clean) == [("a", "x")]
    path = workbook(tmp_path / "b.xlsx", May=may, June=june)
    assert "May, June. Pick one, as with --sheet" in refusal(labelled, path)
    assert read(labelled, path, sheet="june").clean == read(labelled, path, sheet="2").clean
    assert pairs(read(labelled, path, sheet="2").clean) == [("b", "y")]
    assert "Choose from: May, June" in refusal(labelled, path, sheet="July")


def test_a_stray_cell_in_a_sheets_far_corner_is_refused(tmp_path, refusal):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD100000", "oops")
    assert "XFD100000, past the limit of 100 million cells" in refusal(labelled, tmp_path / "a.xlsx")


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("layout", ["lines", "array", "wrapped", "pretty"])
def test_json_is_told_from_json_lines_by_content(write, read, name, layout):
    records = [{"text": text, "label": label} for text, label in ROWS]
    content = {
        "lines": records,
        "array": json.dumps(records),
        "wrapped": json.dumps({"version": 2, "data": records}, indent=1),
        "pretty": "\n".join(json.dumps(record, indent=1) for record in records),
    }[layout]
    assert pairs(read(labelled, write(name, content)).clean) == ROWS


def test_a_large_json_array_is_read_across_blocks_with_its_lines(write, read):
    rows = [(f'é\\"{"x" * (n % 97)}{n}', str(n * 1001)) for n in range(6000)]
    content = "[\n" + ",\n".join(json.dumps({"text": text, "label": int(x)}) for text, x in rows) + "\n]"
    records = read(labelled, write("a.json", content)).clean
    assert pairs(records) == rows
    assert [record.place.line for record in records] == list(range(2, 6002))


def test_json_may_nest_to_the_limit_and_no_deeper(write, read, refusal):
    def record(depth):
        return '{"text": "' + "[" * 200 + '", "label": "a", "x": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}\n"

    outcome = read(labelled, write("a.jsonl", record(100) + record(101) + record(100_000)))
    assert len(outcome.records) == 1
    assert [line for line, message in outcome.bad if "limit of 100 levels" in message] == [2, 3]
    assert "limit of 100 levels" in refusal(labelled, write("a.json", f"[{record(100)}]"))


def test_half_a_character_is_a_bad_row(write, read):
    outcome = read(labelled, write("a.jsonl", [{"text": "cut \ud83d", "label": "a"}]))
    assert "half of a character" in outcome.bad[0][1]


def test_a_malformed_row_is_told_in_its_place_and_cells_are_untouched(write):
    first = {"id": 1.0, "text": " e\u0301 ", "meta": {"a": [None]}}
    table = table_at(write("a.jsonl", json.dumps(first) + '\n{"text": oops}\n{"text": null}\n'))
    text_of, rows = text_input(table, Reading()), list(table.rows)
    assert table.columns == ["id", "text", "meta"] and rows[0].cells == first
    assert (text_of(rows[0]), text_of(rows[2])) == (" e\u0301 ", "")
    with pytest.raises(DataError, match="not valid JSON"):
        text_of(rows[1])


@pytest.mark.parametrize("header", ["text\n", "Text\n\n", ""])
def test_a_table_may_have_one_column(write, header):
    table = table_at(write("a.csv", header + 'Fine by me.\nCold, and late\n"Say ""hi"", Al"\nOK\n'))
    texts = list(map(text_input(table, Reading()), table.rows))
    assert texts == ["Fine by me.", "Cold, and late", 'Say "hi", Al', "OK"]


def test_an_input_in_doubt_asks_for_source_alone(write):
    table = table_at(write("a.csv", "id,who,said\n1,Al,Hello to you\n2,Bo,Goodbye\n"))
    with pytest.raises(SourceError, match=r"--source said$"):
        text_input(table, Reading())


def test_a_column_of_recordings_is_known_by_what_it_holds(write):
    recording = write("calls/a.wav")
    table = table_at(write("calls/a.csv", "id,who,take\n1,Al,a.wav\n2,Bo,b.wav\n"))
    media_of, rows = media_input(table, Reading(), "audio"), list(table.rows)
    assert media_of(rows[0]).name == str(recording)
    with pytest.raises(DataError, match=r"'b\.wav' is not found"):
        media_of(rows[1])


def test_a_table_is_known_by_its_extension():
    assert all(map(is_table, ["a.CSV", "a.jsonl.gz", "a.xlsx", "a.parquet"]))
    assert not any(map(is_table, ["a.txt", "a.gz", "csv", "a.wav"]))
