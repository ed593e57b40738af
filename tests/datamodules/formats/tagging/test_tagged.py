import json
import random
import unicodedata

import pytest
from seqeval.metrics.sequence_labeling import get_entities

from rnnsuite.datamodules.formats.tagging import tagged

TOKENS = ("Ada", "King", "saw", "Rome")
SPANS = ((0, 2, "PER"), (3, 4, "LOC"))
TAGS = ["B-PER", "I-PER", "O", "B-LOC"]
TEXT = "Ada King saw Rome"
MARKS = [(0, 8, "PER"), (13, 17, "LOC")]
OBJECTS = [{"start": start, "end": end, "label": label} for start, end, label in MARKS]
VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in MARKS]


def lines(form):
    return "".join(
        form.format(n=n, word=word, tag=tag) + "\n" for n, (word, tag) in enumerate(zip(TOKENS, TAGS, strict=True), 1)
    )


def quoted(value):
    return '"' + str(value).replace('"', '""') + '"'


WRITTEN_AS = {
    "spaces.conll": lines("{word} {tag}"),
    "aligned.txt": lines("{word:8} {tag}  ").replace("\n", "\r\n"),
    "tabs.tsv": lines("{word}\t{tag}").rstrip(),
    "header.tsv": "token\ttag\n" + lines("{word}\t{tag}"),
    "header.txt": "word tag\n" + lines("{word} {tag}"),
    "four.conll": "-DOCSTART- -X- O O\n\n" + lines("{word} NN I-NP {tag}"),
    "tag-first.bio": lines("{tag}\t{word}"),
    "suffixed.conll": "Ada PER-B\nKing PER-I\nsaw O\nRome LOC-B\n",
    "sentence-first.conll": lines("doc1 {word} {tag}"),
    "bare.conll": "Ada PER\nKing PER\nsaw O\nRome LOC\n",
    "numbered.tsv": "#\tsource\t[2010]\n" + lines("{n}\t{word}\t{tag}\tO"),
    "ud.conllu": f"# sent_id = 1\n# text = {TEXT}\n1-2\tAdaKing" + "\t_" * 8 + "\n"
    + lines("{n}\t{word}" + "\t_" * 7 + "\tSpaceAfter=No|NER={tag}") + "4.1\tgone" + "\t_" * 8 + "\n\n",
    "token-rows.csv": "Sentence #,Word,POS,Tag\nSentence: 1" + lines(",{word},NN,{tag}"),
    "lists.jsonl": [{"id": 0, "tokens": TOKENS, "ner_tags": TAGS, "spans": ["PER: Ada King"]}],
    "lists.csv": f"tokens,tags\n{quoted(list(TOKENS))},{quoted(TAGS)}\n",
    "strings.tsv": f"text\tlabels\n{TEXT}\t{' '.join(TAGS)}\n",
    "headerless.tsv": f"{TEXT}\t{' '.join(TAGS)}\n",
    "doccano.jsonl": [{"id": 1, "text": TEXT, "label": MARKS, "Comments": []}],
    "relations.jsonl": [
        {"text": TEXT, "entities": [{"start_offset": a, "end_offset": b, "label": x} for a, b, x in MARKS]}
    ],
    "prodigy.jsonl": [{"text": TEXT, "tokens": [{"text": "Ada"}], "spans": OBJECTS, "answer": "accept"}],
    "spacy.json": json.dumps([[TEXT, {"entities": MARKS}]]),
    "studio.json": json.dumps(
        [{"data": {"text": TEXT}, "annotations": [{"result": [*({"value": v} for v in VALUES), {"to_id": 1}]}]}]
    ),
    "studio-min.json": json.dumps([{"text": TEXT, "id": 1, "label": VALUES}]),
    "studio.csv": f"id,label,text\n1,{quoted(json.dumps(VALUES))},{TEXT}\n",
}  # fmt: skip


def contents(records):
    return [(record.tokens, record.spans) for record in records]


def entities(record):
    return ["".join(record.tokens[span.start : span.end]) for span in record.spans]


def conll(sentences):
    return "\n".join("".join(f"w {tag}\n" for tag in tags) for tags in sentences)


def tags_in(scheme, length, spans):
    begin, inside, end, single = {"IOB1": "IIII", "IOB2": "BIIB", "BIOES": "BIES", "BILOU": "BILU", "BMES": "BMES"}[
        scheme
    ]
    tags = ["O"] * length
    for start, stop, label in spans:
        prefixes = single if stop - start == 1 else begin + inside * (stop - start - 2) + end
        if scheme == "IOB1" and start and tags[start - 1][2:] == label:
            prefixes = "B" + prefixes[1:]
        tags[start:stop] = [f"{prefix}-{label}" for prefix in prefixes]
    return tags


@pytest.mark.parametrize("name", WRITTEN_AS)
def test_every_format_gives_the_same_record(write, read, name):
    assert contents(read(tagged, write(name, WRITTEN_AS[name])).clean) == [(TOKENS, SPANS)]


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "BIOES", "BILOU", "BMES"])
def test_every_scheme_gives_the_same_spans_without_a_warning(write, read, scheme):
    rng, sentences = random.Random(0), []
    for _ in range(200):
        spans, end = [], 0
        while (start := end + rng.choice([0, 0, 1, 3])) < 9:
            spans.append((start, end := start + rng.randint(1, 3), rng.choice(["PER", "creative-work"])))
        sentences.append(tuple(spans))
    path = write("a.conll", conll(tags_in(scheme, 12, spans) for spans in sentences))
    assert [record.spans for record in read(tagged, path).clean] == sentences


def test_any_sequence_of_tags_is_read_as_conlleval_reads_it(write, read):
    rng = random.Random(0)
    tags = ["O", *(f"{prefix}-{label}" for prefix in "BIES" for label in ("X", "Y-Z"))]
    sentences = [rng.choices(tags, k=rng.randint(1, 9)) for _ in range(500)]
    expected = [tuple((start, last + 1, label) for label, start, last in get_entities(s)) for s in sentences]
    assert [record.spans for record in read(tagged, write("a.conll", conll(sentences))).records] == expected


def test_an_entity_that_opens_inside_is_kept_and_warned_of_with_its_line(write, read):
    outcome = read(tagged, write("a.conll", conll([["B-X", "O", "I-X"], ["M-Y", "E-Y"]])))
    assert [len(record.spans) for record in outcome.records] == [2, 1]
    assert sorted(line for line, message in outcome.warnings if "opens with the inside tag" in message) == [3, 5]


def test_hashes_and_no_break_spaces_are_tokens_and_separators_may_hold_spaces(write, read):
    content = "# text = a comment\n# O\n#tag B-X\n \t\n10\xa0000 O\n\t\n\n\u3000 O\n  O\ne\u0301 O"
    tokens = [record.tokens for record in read(tagged, write("a.conll", content)).clean]
    assert tokens == [("#", "#tag"), ("10\xa0000",), (" ", " ", "é")]


def test_a_faulty_line_costs_its_sentence_and_is_named(write, read):
    outcome = read(tagged, write("a.conll", "a B-X\nb\n\nc O\nd X\n\nNew York B-X\n\ne O\nf B-X\ng O\n"))
    assert [record.tokens for record in outcome.records] == [("e", "f", "g")]
    assert [(line, message.partition(". ")[0]) for line, message in outcome.bad] == [
        (2, "The token 'b' has no tag"),
        (5, "'X' is not a tag"),
        (7, "The line has 3 columns, and the others have 2"),
    ]


def test_flags_pick_the_columns(write, read, refusal):
    path = write("a.conll", "a A B-NP O\n")
    assert contents(read(tagged, path, source="2", target="3").clean) == [(("A",), ((0, 1, "NP"),))]
    assert "a number from 1 to 4" in refusal(tagged, path, target="5")


def test_parts_of_speech_and_tag_numbers_are_not_taken_for_entities(write, refusal):
    assert "No column holds entity tags" in refusal(tagged, write("a.conll", "The DT\ndog NN\n"))
    assert "are numbers" in refusal(tagged, write("a.jsonl", [{"tokens": ["a", "b"], "ner_tags": [0, 3]}]))


def test_half_a_character_in_a_tag_is_a_bad_row(write, read):
    outcome = read(tagged, write("a.jsonl", [{"tokens": ["a"], "tags": ["B-\ud83d"]}]))
    assert "is not a tag" in outcome.bad[0][1]


def test_tokens_and_tags_of_unequal_number_are_a_bad_row(write, read):
    outcome = read(tagged, write("a.jsonl", [{"tokens": ["a", "b"], "tags": ["O"]}]))
    assert outcome.bad == [(1, "There are 2 tokens and 1 tags. Give each token one tag.")]


@pytest.mark.parametrize("header", ["word,tag", "sentence_id,word,tag"])
def test_a_table_with_a_token_a_row_is_cut_into_sentences(write, read, header):
    rows = '1,a,O\n1,",",O\n2,b,B-X\n' if "id" in header else 'a,O\n",",O\n,\nb,B-X\n'
    assert [record.tokens for record in read(tagged, write("a.csv", f"{header}\n{rows}")).clean] == [("a", ","), ("b",)]


@pytest.mark.parametrize(
    ("spans", "cause"),
    [
        ([[0, 8, "PER"], [4, 12, "X"]], "0-8 ('Ada King') and 4-12 ('King saw') overlap"),
        ([[13, 18, "LOC"]], "falls outside the text, which has 17 characters"),
        ([[-1, 3, "PER"]], "falls outside"),
        ([[3, 4, "PER"]], "covers only spaces"),
        ([[0, 3]], "is not a span"),
        ([{"start": 1, "end": 4, "label": "PER", "text": "Ada"}], "not its own text 'Ada'"),
    ],
)
def test_a_wrong_span_is_a_bad_row(write, read, spans, cause):
    outcome = read(tagged, write("a.jsonl", [{"text": TEXT, "spans": spans}]))
    assert not outcome.records and cause in outcome.bad[0][1]


def test_a_span_is_trimmed_and_splits_a_token_that_it_ends_inside(write, read):
    path = write("a.jsonl", [{"text": "in  Romeward ways", "spans": [[2, 8, "LOC"]]}])
    outcome = read(tagged, path)
    assert contents(outcome.records) == [(("in", "Rome", "ward", "ways"), ((1, 2, "LOC"),))]
    assert [line for line, message in outcome.warnings if "inside a word, such as 'Rome'" in message] == [1]


def test_no_spans_is_a_negative_example_but_a_rejected_or_unseen_task_is_none(write, read):
    rows = [{"text": "a"}, {"text": "b", "spans": []}, {"text": "c", "spans": OBJECTS, "answer": "reject"}]
    outcome = read(tagged, write("a.jsonl", rows))
    assert contents(outcome.records) == [(("a",), ()), (("b",), ())] and len(outcome.warnings) == 1
    tasks = [{"data": {"text": "a"}, "annotations": [{"result": []}]}, {"data": {"text": "b"}, "annotations": []}]
    outcome = read(tagged, write("a.json", json.dumps(tasks)))
    assert contents(outcome.records) == [(("a",), ())] and len(outcome.warnings) == 1


def test_a_span_that_quotes_its_text_may_count_an_emoji_as_two(write, read):
    span = {"start": 3, "end": 6, "text": "Ada", "labels": ["PER"]}
    assert entities(read(tagged, write("a.jsonl", [{"text": "🙂 Ada ran", "label": [span]}])).clean[0]) == ["Ada"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_offsets_index_the_text_as_it_was_given(write, read, name):
    rng, rows, expected = random.Random(0), [], []
    words = ["Ada", "Zoe\u0308", "👩‍🔬", "🙂", "北京", "x-ray", "it's", "3.5", "(", "\u1112\u1161\u11ab"]
    for _ in range(200):
        text, spans = rng.choice(["", " ", "\r\n"]), []
        for word in rng.choices(words, k=rng.randint(1, 8)):
            if rng.random() < 0.4:
                spans.append([len(text), len(text) + len(word), "X"])
            text += word + rng.choice(["", " ", "  ", "\r\n", "\xa0"])
        rows.append({"text": text, "spans": spans})
        expected.append([unicodedata.normalize("NFC", text[start:end]) for start, end, _ in spans])
    table = "text,spans\n" + "".join(f"{quoted(row['text'])},{quoted(row['spans'])}\n" for row in rows)
    outcome = read(tagged, write(name, table if name == "a.csv" else rows))
    assert list(map(entities, outcome.records)) == expected and not outcome.bad
