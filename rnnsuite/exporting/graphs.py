"""One of a network's methods as an ONNX graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnx_ir.passes.common import ClearMetadataAndDocStringPass, NameFixPass
from torch import Tensor, nn

from rnnsuite.exporting.calls import Call
from rnnsuite.terminal import reporting

_OPSET = 18
_SMALLEST_PACKED = 4096


class _Method(nn.Module):
    def __init__(self, network: nn.Module, method: str, names: Sequence[str]) -> None:
        super().__init__()
        self.network, self.method, self.names = network, method, names

    def forward(self, *tensors: Tensor) -> Any:
        return getattr(self.network, self.method)(**dict(zip(self.names, tensors, strict=True)))


def trace(network: nn.Module, calls: Sequence[Call]) -> onnx.ModelProto:
    """`calls` are of one method. Free are the batch, the axes of ids and of what is shaped like them,
    and any other that differs among the calls.
    """
    # torch takes a size of 1 for a constant.
    call = max(calls, key=lambda each: sum(size > 1 for array in each.arrays.values() for size in array.shape))
    of_ids = {array.shape for array in call.arrays.values() if array.dtype.kind in "ib"}
    free = tuple(
        {
            axis: torch.export.Dim.AUTO
            for axis in range(array.ndim)
            if not axis or array.shape in of_ids or len({each.arrays[name].shape[axis] for each in calls}) > 1
        }
        for name, array in call.arrays.items()
    )
    with torch.no_grad(), reporting():
        program = torch.onnx.export(
            _Method(network, call.method, list(call.arrays)).eval(),
            tuple(torch.tensor(array).contiguous() for array in call.arrays.values()),
            input_names=list(call.arrays),
            output_names=[f"output_{number}" for number in range(len(call.outputs))],
            dynamic_shapes=(free,) if free else None,
            opset_version=_OPSET,
            verbose=False,
        )
    assert program
    # Each node would tell of the lines that made it, with this machine's paths.
    ClearMetadataAndDocStringPass()(program.model)
    # An argument may be called as one of torch's operations is, such as `view`.
    NameFixPass()(program.model)
    return program.model_proto


def store_in_8_bits(model: onnx.ModelProto) -> None:
    """Large weights become integers with a scale a row, which ONNX Runtime turns back as it loads them.

    Quantising the activations too would make a result depend on its batch, and a stream's text on its chunks.
    """
    graph, unpacking = model.graph, []
    for tensor in list(graph.initializer):
        weight = numpy_helper.to_array(tensor)
        if (
            weight.dtype != np.float32
            or weight.ndim < 2
            or weight.size < _SMALLEST_PACKED
            or not np.isfinite(weight).all()
        ):
            continue
        # A convolution's row is a whole filter.
        across = tuple(range(1, weight.ndim)) if weight.shape[-1] < 16 else -1
        scale = np.maximum(np.abs(weight).max(axis=across, keepdims=True) / 127, 1e-12)
        name, whole, scales, unscaled = (tensor.name + ending for ending in ("", ".int8", ".scales", ".unscaled"))
        tensor.CopyFrom(numpy_helper.from_array((weight / scale).round().astype(np.int8), whole))
        graph.initializer.append(numpy_helper.from_array(scale, scales))
        unpacking += [
            helper.make_node("Cast", [whole], [unscaled], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [unscaled, scales], [name]),
        ]
    nodes = [*unpacking, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)
