"""The commands' results as text for people. Each function takes what `--json` would print, and gives lines."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from rnnsuite import apps
from rnnsuite.terminal import as_json, clock, count, figure, figures, printable, shell_word

Lines = Iterator[str]
AsLines = Callable[[dict[str, Any]], Lines]
_MOST_LISTED, _MOST_REVIEWED = 30, 20


def echo(text: str) -> None:
    print(printable(text), flush=True)


def print_result(result: dict[str, Any], json: bool, lines: AsLines) -> None:
    echo(as_json(result) if json else "\n".join(lines(result)))


def catalogue(result: dict[str, Any]) -> Lines:
    yield "Apps"
    yield from _table([app["name"], app["summary"]] for app in result["apps"])
    if result["models"]:
        yield "\nShipped models"
        yield from _table([model["name"], f"{model['bytes'] / 2**20:.1f} MiB"] for model in result["models"])
    yield "\nTrain one on its example with `rnnsuite train APP`, or on your data with --data."


def check(result: dict[str, Any]) -> Lines:
    for name, split in result["splits"].items():
        lengths, labels = split["lengths"], split["labels"]
        yield (
            f"{name}: {count(split['examples'], 'example')}, of {lengths['min']:,} to {lengths['max']:,} "
            f"{lengths['unit']} (median {lengths['median']:,.0f})"
        )
        total = sum(labels.values())
        yield from _table(_some([label, f"{n:,}", f"{n / total:.1%}"] for label, n in labels.items()), numbers=True)
        if dropped := split.get("dropped"):
            listing = "  ".join(f"{character} ({n:,})" for character, n in dropped.items())
            yield f"  Normalising drops these characters, which --verbatim keeps: {listing}"
    problems = result["problems"]
    yield ""
    for problem in problems:
        place = problem["file"] + (f":{problem['line']}" if problem["line"] else "")
        yield f"{place}: {problem['level']}: {problem['message']}"
    errors = sum(problem["level"] == "error" for problem in problems)
    yield f"{count(errors, 'error')}, {count(len(problems) - errors, 'warning')}." if problems else "No problems."


def run(result: dict[str, Any]) -> Lines:
    yield f"Trained for {count(result['epochs'], 'epoch')} in {clock(result['seconds'])}. Saved {result['checkpoint']}"
    if result["before"]:
        yield f"Dev before: {figures(result['before'])}"
    yield f"Dev{' after' if result['before'] else ''}: {figures(result['metrics'])}"
    yield from result["remarks"]
    if result.get("comparison"):
        yield from _comparison(result["comparison"])
    for sample in result["samples"]:
        yield ""
        yield from _table(
            [name, _short(text) or "(nothing)"] for name, text in sample.items() if text or name != "expected"
        )
    yield f"\nNext: rnnsuite predict {shell_word(result['folder'])} {apps.get(result['app']).inputs_class().usage}"


def _comparison(found: dict[str, Any]) -> Lines:
    def row(name: str) -> list[str]:
        score, size, speed = (found[name][key] for key in ("score", "bytes", "inputs_per_second"))
        return [name, "-" if score is None else figure(score), f"{size / 10**6:,.1f}", f"{speed:,.0f}"]

    yield ""
    yield from _table(
        [["", f"dev {found['metric']}", "MB", "inputs a second"], row("teacher"), row("student")], numbers=True
    )
    yield f"Agreement with the teacher: {found['metric']} {figure(found['agreement'])}"


def evaluation(result: dict[str, Any]) -> Lines:
    metric, (low, high) = result["metric"], result["interval"]
    yield f"{count(result['examples'], 'example')} ({result['split']})"
    yield f"{metric} {figure(result['metrics'][metric])} (95% interval: {figure(low)} to {figure(high)})"
    if others := {name: value for name, value in result["metrics"].items() if name != metric}:
        yield figures(others)
    for baseline in result["baselines"]:
        own = baseline.get("metrics", {metric: baseline["score"]})
        yield f"Baseline: {figures(own)} ({_short(baseline['method'])})"
    yield from result["advice"]
    if folds := result["folds"]:
        yield f"By fold: {metric} {', '.join(figure(each[metric]) for each in folds)}"
    if other := result["against"]:
        low, high = other["interval"]
        yield f"The other model: {metric} {figure(other['score'])}"
        verdict = ", which may be chance" if low <= 0 <= high else ""
        yield f"Difference: {other['difference']:+.2f} (95% interval: {low:+.2f} to {high:+.2f}){verdict}"
    if coverage := result["coverage"]:
        yield ""
        lines = (
            [f"{c['min_score']:.2f}", f"{c['answered']:,}", f"{c['share']:.1f}%", f"{c['precision']:.2f}"]
            for c in coverage
        )
        yield from _table([list(coverage[0]), *lines], numbers=True)
    if labels := result["labels"]:
        yield ""
        rows = (
            [name, *(f"{n:,}" if isinstance(n, int) else f"{n:.2f}" for n in row.values())]
            for name, row in labels.items()
        )
        yield from _table(
            [[apps.get(result["app"]).new_scorer().label_name, *next(iter(labels.values()))], *rows], numbers=True
        )


def review(result: dict[str, Any], whole: bool = False) -> Lines:
    items, total = result["items"], count(result["examples"], "example")
    most = len(items) if whole else _MOST_REVIEWED
    if not result["labelled"]:
        yield f"The {len(items):,} of {total} that are most worth labelling:"
    elif items:
        yield f"{len(items):,} of {total} to look at again, the most doubtful first:"
    else:
        yield f"The model agrees with the labels of all {total}."
    for item in items[:most]:
        place = item["file"] + (f":{item['line']}" if item["line"] else "")
        yield f"\n{place} (doubt {item['doubt']:.2f})"
        names = [name for name in ("text", "label", "predicted") if name in item]
        yield from _table([name, _short(item[name]) or "(nothing)"] for name in names)
    if len(items) > most:
        yield f"\nAnd {len(items) - most:,} more. To get them all, add --output FILE.csv or --json."


def info(result: dict[str, Any]) -> Lines:
    def pairs(values: Mapping[str, Any]) -> str:
        return ", ".join(
            f"{name} {value:,}" if type(value) is int else f"{name} {value}" for name, value in values.items()
        )

    rows = {
        "app": result["app"],
        "file": f"{result['checkpoint']} ({result['bytes'] / 2**20:.1f} MiB, format {result['format']})",
        "weights": f"{result['parameters']:,}",
        "parts": pairs(result["parts"]),
        "network": pairs({name: value for name, value in result["config"].items() if value is not None}),
        "labels": ", ".join(result["labels"]),
        "vocabularies": pairs(result["vocabularies"]),
        "dev": figures(result["metrics"]),
    }
    for number, step in enumerate(result["origin"]):
        data = f" from {', '.join(step['data'])}" if "data" in step else ""
        data += f", taught by {step['teacher']}" if "teacher" in step else ""
        data += ", refitted after its dev score" if step.get("refit") else ""
        rows["trained" if number == 0 else f"fine-tuned ({number})"] = f"on {count(step['examples'], 'example')}{data}"
    yield from _table([name, value] for name, value in rows.items() if value)
    for heading, text in result["card"].items():
        yield f"\n{heading.capitalize()}"
        yield from textwrap.wrap(
            figures(text) if isinstance(text, dict) else text, 100, initial_indent="  ", subsequent_indent="  "
        )


def export(result: dict[str, Any]) -> Lines:
    yield f"Wrote {result['folder']}: {', '.join(f'{method}.onnx' for method in result['graphs'])}"
    yield (
        f"Checked against the checkpoint in {result['calls']:,} calls on inputs of several lengths. "
        f"The outputs differ by at most {result['difference']:.1e} of their size."
    )
    sizes, seconds = result["bytes"], result["seconds"]
    rows = ([name, f"{sizes[name] / 2**20:.1f}", f"{1000 * seconds[name]:,.1f}"] for name in ("checkpoint", "export"))
    yield from _table([["", "MiB", "ms for those calls"], *rows], numbers=True)
    yield f"\nNext: rnnsuite predict {shell_word(result['folder'])} {apps.get(result['app']).inputs_class().usage}"


def findings(result: dict[str, Any]) -> Lines:
    def cell(value: Any) -> str:
        if isinstance(value, list):
            return " / ".join(map(cell, value))
        return f"{value:,.2f}" if isinstance(value, float) else str(value)

    for title, rows in result["tables"].items():
        yield title
        yield from _table([list(rows[0]), *([cell(value) for value in row.values()] for row in rows)], numbers=True)
        yield ""
    yield f"Wrote {result['picture']}"


def _short(text: str) -> str:
    return textwrap.shorten(text[:400], 110, placeholder=" …") if " " in text[:110] else text[:110]


def _some(rows: Iterable[list[str]]) -> list[list[str]]:
    rows = list(rows)
    rest = len(rows) - _MOST_LISTED
    return rows if rest <= 0 else [*rows[:_MOST_LISTED], [f"and {rest:,} more", "", ""]]


def _table(rows: Iterable[Sequence[str]], numbers: bool = False) -> Lines:
    from rich.cells import cell_len

    cells = [[printable(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        parts = (
            gap + cell if numbers and index else cell + gap
            for index, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        yield f"  {'  '.join(parts)}".rstrip()
