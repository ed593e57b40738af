"""Writing an export, and checking it before it takes its place."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rnnsuite.apps.common.loading.checkpoint import CheckpointModel
from rnnsuite.apps.common.loading.onnx import OnnxModel
from rnnsuite.checkpoints import manifest
from rnnsuite.checkpoints.places import EXPORTED
from rnnsuite.errors import Error, UsageError
from rnnsuite.exporting import Export
from rnnsuite.exporting.calls import difference, recorded, seconds_for
from rnnsuite.exporting.graphs import store_in_8_bits, trace
from rnnsuite.models.precision import exact_products
from rnnsuite.terminal import track

# The graphs are checked on other sizes than they were traced with, so one that has frozen a size fails.
_TRACED, _CHECKED = (2, 5), (1, 3, 10, 40)
_TOLERANCE = {"float32": 1e-3, "int8": 0.1}
# What every export needs to predict.
_PACKAGES = ["numpy", "onnxruntime", "platformdirs", "python-calamine", "PyYAML", "regex", "rich"]


@exact_products()
def write(saved: CheckpointModel, folder: Path, int8: bool) -> Export:
    runner = saved.runner("cpu")
    model = saved.app.predictor_class()(runner, saved.config, saved.codecs)
    traced, checked = recorded(model, _TRACED), recorded(model, _CHECKED)
    methods = list(dict.fromkeys(call.method for call in traced))
    try:
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(".partial", ".", folder.absolute().parent) as waiting:
            (partial := Path(waiting, "export")).mkdir()
            for method in track(methods, "Exporting"):
                graph = trace(runner.network, [call for call in traced if call.method == method])
                if int8:
                    store_in_8_bits(graph)
                manifest.graph_file(partial, method).write_bytes(graph.SerializeToString())
            # Rounded weights are no longer the ones that were scored.
            header = replace(saved.header, scores={}, card=_without_score(saved.header.card)) if int8 else saved.header
            manifest.write(partial, header, methods, saved.parts)
            (partial / "requirements.txt").write_text(
                "\n".join([*_PACKAGES, *saved.app.packages, *model.packages, ""]), encoding="ascii"
            )

            exported = OnnxModel(partial / EXPORTED)
            run, size = exported.runner("cpu"), sum(path.stat().st_size for path in exported.files)
            worst, method = max((difference(run, call), call.method) for call in checked)
            if worst > _TOLERANCE["int8" if int8 else "float32"]:
                remedy = "Export it without --int8." if int8 else "Use the checkpoint."
                raise Error(
                    f"The graph `{method}` differs from {saved.path} by {worst:.2g}, so nothing was written. {remedy}"
                )
            if folder.is_dir():
                for path in sorted(partial.iterdir(), key=lambda path: path.name == EXPORTED):
                    path.rename(folder / path.name)
            else:
                partial.rename(folder)
    except OSError as error:
        raise UsageError(f"Cannot write {folder}: {error.strerror}. Choose another --out.") from error
    seconds = {"checkpoint": seconds_for(runner, checked), "export": seconds_for(run, checked)}
    sizes = {"checkpoint": saved.path.stat().st_size, "export": size}
    return Export(saved.app.name, folder, methods, len(checked), worst, sizes, seconds)


def _without_score(card: dict[str, object]) -> dict[str, object]:
    return {heading: text for heading, text in card.items() if heading != "test score"}
