"""From an exported folder to a working model, without torch."""

from pathlib import Path
from typing import Any

import numpy as np

from rnnsuite.apps.common.loading.base import StoredModel
from rnnsuite.apps.common.predictor import between_calls
from rnnsuite.checkpoints import manifest
from rnnsuite.checkpoints.header import damaged
from rnnsuite.errors import UsageError, require_extra


class OnnxModel(StoredModel):
    def __init__(self, path: Path) -> None:
        header, self.methods, self._parts = manifest.read(path)
        super().__init__(path, header)

    @property
    def parts(self) -> dict[str, int]:
        return self._parts

    @property
    def files(self) -> list[Path]:
        return [self.path, *(manifest.graph_file(self.path.parent, method) for method in self.methods)]

    def runner(self, device: str) -> "OnnxRunner":
        if device not in ("auto", "cpu"):
            raise UsageError(f"An exported model runs on the CPU. For --device {device}, use its checkpoint.")
        return OnnxRunner(self.path.parent, self.methods)


class OnnxRunner:
    """Each of the network's methods is a graph of its own."""

    def __init__(self, folder: Path, methods: list[str]) -> None:
        require_extra("export", "An exported model", "onnxruntime")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Each graph has threads of its own, which would spin while another graph's are at work.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        self._sessions = {}
        for method in methods:
            path = manifest.graph_file(folder, method)
            try:
                session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
            except Exception as error:  # Its errors share no base class.
                raise damaged(path) from error
            # A graph lacks the arguments that its method never reads.
            self._sessions[method] = session, [each.name for each in session.get_inputs()]

    def __call__(self, method: str, /, **arrays: np.ndarray) -> Any:
        between_calls.get()()
        session, names = self._sessions[method]
        outputs = session.run(None, {name: arrays[name] for name in names})
        return outputs[0] if len(outputs) == 1 else tuple(outputs)
