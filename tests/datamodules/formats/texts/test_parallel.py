import pytest

from rnnsuite.datamodules.formats.texts import parallel

FORWARD = [("Guten Tag.", "Good day."), ("Ja, gern!", "Yes, gladly!")]
BACKWARD = [(english, german) for german, english in FORWARD]
GERMAN, ENGLISH = ("".join(f"{line}\n" for line in side) for side in zip(*FORWARD, strict=True))


def pairs(records):
    return [(record.source, record.target) for record in records]


def lines(form):
    return "".join(form.format(*pair) + "\n" for pair in FORWARD)


@pytest.mark.parametrize("form", ["train.{}", "train.{}.gz", "train.de-en.{}", "train_{}.txt", "{}.txt"])
def test_either_file_of_a_pair_finds_its_twin_and_is_the_source(write, read, form):
    german, english = write(form.format("de"), GERMAN), write(form.format("en"), ENGLISH)
    assert pairs(read(parallel, german).clean) == FORWARD
    assert pairs(read(parallel, english).clean) == BACKWARD
    assert pairs(read(parallel, english, target="en").clean) == FORWARD


def test_a_folder_of_pairs_asks_for_the_direction(write, read, refusal, tmp_path):
    for split in ("train", "val"):
        write(f"{split}.de", GERMAN), write(f"{split}.en", ENGLISH)
    assert refusal(parallel, tmp_path).endswith("--source de --target en")
    assert "no language 'fr' for --source" in refusal(parallel, tmp_path, source="fr")
    splits = read(parallel, tmp_path, source="English").splits
    assert {split: pairs(records) for split, records in splits.items()} == {"train": BACKWARD, "dev": BACKWARD}
    write("train.fr", "a\nb\n")
    assert "de, en, fr" in refusal(parallel, tmp_path, source="de")
    assert pairs(read(parallel, tmp_path, source="de", target="en").splits["train"]) == FORWARD


@pytest.mark.parametrize("names", [("train.src", "train.tgt"), ("src-train.txt", "tgt-train.txt")])
def test_files_named_source_and_target_need_no_flags(write, read, tmp_path, names):
    write(names[0], GERMAN), write(names[1], ENGLISH)
    assert pairs(read(parallel, tmp_path).splits["train"]) == FORWARD


def test_files_of_unequal_length_give_both_counts(write, refusal):
    german, english = write("a.de", GERMAN), write("a.en", ENGLISH + "One.\nTwo.\nThree.\n")
    assert f"It has 2 lines, and {english} has 5." in refusal(parallel, german)
    assert f"It has 5 lines, and {german} has 2." in refusal(parallel, english)


def test_a_tab_is_text_and_blank_lines_keep_the_files_in_step(write, read):
    english = write("a.en", "a\u2028b\n\n\nd\n\n\n")
    outcome = read(parallel, write("a.de", "A\tB\n\nC\nD"))
    assert pairs(outcome.records) == [("A\tB", "a\u2028b"), ("D", "d")]
    assert [problem.place for problem in outcome.problems.bad_rows] == [(str(english), 3)]


def test_a_file_without_its_twin_says_what_is_missing(write, refusal):
    assert "no file of translations beside it" in refusal(parallel, write("train.de", GERMAN))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("deu.txt", lines("{0}\t{1}")),
        ("credited.txt", lines("{0}\t{1}\tCC-BY 2.0 (France)")),
        ("numbered.tsv", lines("7\t{0}\t{1}")),
        ("languages.csv", "id,German,English\n" + lines('1,"{0}","{1}"')),
        ("roles.csv", "target;source\n" + lines("{1};{0}")),
        ("roles.jsonl", [{"translation": target, "text": source} for source, target in FORWARD]),
    ],
)
def test_columns_are_read_by_their_names_or_from_left_to_right(write, read, name, content):
    assert pairs(read(parallel, write(name, content)).clean) == FORWARD


def test_three_languages_are_a_doubt_that_flags_settle(write, read, refusal):
    path = write("a.tsv", "de\tfr\ten\n" + lines("{0}\tOui\t{1}"))
    assert refusal(parallel, path).endswith("--source de --target fr")
    assert pairs(read(parallel, path, source="en", target="1").clean) == BACKWARD


def test_a_language_picks_an_unnamed_column_only_by_its_script(write, read, refusal):
    path = write("a.txt", "Go on.\t继续。\nThanks.\t谢谢。\n")
    assert read(parallel, path, source="zh", target="en").clean[0].source == "继续。"
    assert "Give a number" in refusal(parallel, write("b.txt", lines("{0}\t{1}")), source="en")


def test_the_hubs_translation_column(read, refusal):
    records = [{"id": 1, "translation": {"de": german, "en": english}} for german, english in FORWARD]
    assert refusal(parallel, records).endswith("--source de --target en")
    assert pairs(read(parallel, records, source="en", target="de").clean) == BACKWARD
