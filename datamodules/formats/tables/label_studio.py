"""Label Studio's full JSON export, whose tasks nest their fields, their annotations and each question's answer."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rnnsuite.datamodules.formats.problems import Problems, SourceError
from rnnsuite.datamodules.formats.tables.names import key_of
from rnnsuite.datamodules.formats.tables.rows import Row, Table, table_of
from rnnsuite.datamodules.formats.text import quoted
from rnnsuite.datamodules.settings import Reading
from rnnsuite.errors import choices_hint
from rnnsuite.terminal import as_flag, count

ANNOTATION = "annotation"
_NO_TASK = "This is not a Label Studio task. Export it again as JSON."
_MALFORMED = (AttributeError, KeyError, TypeError)
Results = list[dict[str, Any]]
# What a task wants of an annotation's results. It is None, or empty, where they hold no such answer.
Answer = Callable[[Results], Any]


def is_export(table: Table) -> bool:
    return any(is_task(row.cells) for row in table.sample)


def is_task(cells: dict[str, Any]) -> bool:
    """A task that was written for import may be its `data` alone."""
    has_results = bool(cells.keys() & {"annotations", "completions", "predictions"})
    return isinstance(cells.get("data"), dict) and (has_results or cells.keys() <= {"id", "data", "meta"})


def annotated(table: Table, reading: Reading, problems: Problems, answer: Answer) -> tuple[Table, Reading]:
    """Any other table as it is. Of an export, the tasks' own fields with the column `ANNOTATION`, which is the target.

    `--target` names a question, or one of those fields.
    """
    if not is_export(table):
        return table, reading
    questions = _questions(table, answer)
    named = [name for name in questions if reading.target and key_of(name) == key_of(reading.target)]
    if reading.target and not named and any(reading.target in _data(row) for row in table.sample):
        return fields_of(table), reading
    # Spans of several sets of labels mark one text together.
    if len(questions) > 1 and not named and (reading.target or answer is not spans):
        cause = f"There is no question {reading.target!r}." if reading.target else "It answers several questions."
        hint = choices_hint(reading.target or "", questions)
        raise SourceError(table.place, f"{cause} {hint} Name one, as with {as_flag('target', questions[0])}")
    if reading.target and questions and not named:
        problems.warn(table.place, f"There is no question {reading.target!r}, so {quoted(questions[0])} is read.")
    rows = _answered(table, named or questions, answer, problems)
    return replace(table_of(table.place, rows), folder=table.folder), replace(reading, target=ANNOTATION)


def fields_of(table: Table) -> Table:
    """For predicting: each task's id and own fields, whether or not it is annotated."""

    def flat(row: Row) -> Row:
        if not isinstance(data := row.cells.get("data"), dict):
            return Row(row.place, {}, row.fault or _NO_TASK)
        return Row(row.place, {"id": row.cells["id"], **data} if "id" in row.cells else data)

    return replace(table_of(table.place, map(flat, table.rows)), folder=table.folder)


def spans(results: Results) -> Results:
    """A span's label is from a plain list or from a taxonomy."""
    marked = (value for value in _values(results) if "start" in value)
    named = (
        value | {"labels": value.get("labels", [path[-1] for path in value.get("taxonomy", [])])} for value in marked
    )
    return sorted((value for value in named if value["labels"]), key=lambda value: str(value["start"]))


def classes(results: Results) -> Any:
    """The choices, taxonomy paths, rating or number that were given to the whole text. Several are a list."""
    labels = []
    for value in (value for value in _values(results) if "start" not in value):
        labels += [*value.get("choices", []), *value.get("taxonomy", [])]
        labels += [value[kind] for kind in ("rating", "number") if kind in value]
    if len(labels) == 1:
        return {"taxonomy": labels} if isinstance(labels[0], list) else labels[0]
    return sorted(labels, key=str) or None


def texts(results: Results) -> list[str]:
    """What was typed into a text area for the whole task."""
    return [text for value in _values(results) if "start" not in value for text in _typed(value)]


def transcripts(results: Results) -> list[dict[str, Any]]:
    """The `text` of each region of a recording, with its `start`, `end` and `speaker`; or else that of the whole."""
    labels = {each.get("id"): each["value"].get("labels") for each in results if "labels" in each.get("value", {})}
    regions = [
        {"start": value["start"], "end": value["end"], "text": " ".join(_typed(value))}
        | {"speaker": ", ".join(labels.get(each.get("id")) or []) if each.get("id") else ""}
        for each in results
        if "start" in (value := each.get("value", {})) and _typed(value)
    ]
    return regions or [{"text": " ".join(whole)} for whole in [texts(results)] if whole]


def _values(results: Results) -> Iterator[dict[str, Any]]:
    """Relations between spans have none."""
    return (each["value"] for each in results if "value" in each)


def _typed(value: dict[str, Any]) -> list[str]:
    """A span's `text` is the one string that it covers."""
    return list(map(str, value["text"])) if isinstance(value.get("text"), list) else []


def _data(row: Row) -> dict[str, Any]:
    return data if isinstance(data := row.cells.get("data"), dict) else {}


def _annotations(row: Row) -> list[dict[str, Any]]:
    """Those that count: the ground truth, if any is marked so."""
    given = row.cells.get("annotations") or row.cells.get("completions") or []
    kept = [each for each in given if not each.get("was_cancelled")]
    return [each for each in kept if each.get("ground_truth")] or kept


def _questions(table: Table, answer: Answer) -> list[str]:
    """The names of those that have an answer of this kind."""
    found: dict[str, None] = {}
    for row in table.sample:
        with suppress(*_MALFORMED):
            results = (result for each in _annotations(row) for result in each["result"])
            found |= dict.fromkeys(
                str(each.get("from_name", "")) for each in results if answer([each]) not in (None, [])
            )
    return list(found)


def _answered(table: Table, questions: list[str], answer: Answer, problems: Problems) -> Iterator[Row]:
    """Where annotators differ, the commonest answer wins, and of equally common ones the latest."""

    def is_asked(result: dict[str, Any]) -> bool:
        is_speaker = answer is transcripts and result.get("type") == "labels"
        return not questions or is_speaker or str(result.get("from_name", "")) in questions

    first, disputed = None, 0
    for row in table.rows:
        try:
            answers = [answer(list(filter(is_asked, each["result"]))) for each in reversed(_annotations(row))]
            votes = Counter(repr(each) for each in answers if each is not None)
            best = max(answers, key=lambda each: votes[repr(each)], default=None)
            yield Row(row.place, {**row.cells["data"], ANNOTATION: best})
        except _MALFORMED:
            yield Row(row.place, {}, row.fault or _NO_TASK)
            continue
        if len(votes) > 1:
            first, disputed = first or row.place, disputed + 1
    if first:
        problems.warn(
            first,
            f"The annotators differ on {count(disputed, 'task')}, from this on, so the commonest or latest answer is "
            "read. To choose another, mark it as ground truth.",
        )
