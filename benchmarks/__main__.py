"""Measure rnnsuite beside its peers, with the same threads, and print a Markdown table."""

import argparse
from collections.abc import Callable, Iterator

import torch

from benchmarks import (
    crf,
    encoders,
    gpu,
    layers,
    ner,
    precision,
    process,
    release,
    scale,
    serving,
    shipped,
    speech,
    streaming,
    translate,
    trees,
)
from benchmarks.measure import Row
from rnnsuite.errors import choices_hint

# To add rows, add a function that takes the seconds to spend on each row, and yields them.
GROUPS: dict[str, Callable[[float], Iterator[Row]]] = {
    "layers": layers.beside_packed,
    "onednn": layers.beside_onednn,
    "memory": layers.memory,
    "rate": layers.beside_matrix_product,
    "variants": layers.variants_beside_plain,
    "crf": crf.beside_pytorch_crf,
    "trees": trees.beside_recursion,
    "ner": ner.beside_flair_and_spacy,
    "translate": translate.beside_joey,
    "steps": release.training_steps,
    "bf16": precision.bf16_beside_fp32,
    "predict": release.predictions,
    "reading": release.reading,
    "encoders": encoders.beside_eager_torch,
    "shipped": shipped.beside_fasttext_and_transformers,
    "process": process.beside_import_torch,
    "serving": serving.beside_one_client,
    "speech": speech.beside_real_time,
    "streaming": streaming.over_an_hour,
    "scale": scale.beside_a_tenth,
    "gpu-layers": gpu.layers,
    "gpu-apps": gpu.apps_beside_cpu,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads(), help="default: torch's")
    parser.add_argument("--seconds", type=float, default=3, help="to spend timing each row (default: 3)")
    arguments = parser.parse_args()
    for name in arguments.groups:
        if name not in GROUPS:
            parser.error(f"There is no group {name}. {choices_hint(name, GROUPS)}")
    if arguments.threads < 1:
        parser.error("--threads must be at least 1.")

    torch.set_num_threads(arguments.threads)
    torch.manual_seed(0)
    cpu = f"{torch.cpu.get_capabilities()['cpu_name']} ({torch.backends.cpu.get_cpu_capability()})"
    print(f"{cpu}, threads: {arguments.threads}, torch {torch.__version__}\n")
    print("| work | rnnsuite | beside | its figure | ratio |\n|---|--:|---|--:|--:|")
    for name in arguments.groups or GROUPS:
        for row in GROUPS[name](arguments.seconds):
            print(_line(row), flush=True)


def _line(row: Row) -> str:
    ratio = f"{row.ratio:.2f}x" + " the cost" * row.is_growth
    return f"| {row.work} | {row.ours} | {row.peer} | {row.theirs} | {ratio} |"


if __name__ == "__main__":
    main()
