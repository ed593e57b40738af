"""One of a network's methods as an ONNX graph."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from rnnsuite.exporting.calls import Call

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
    call = max(calls, key=lambda each: min((array.size for array in each.arrays.values()), default=0))
    of_ids = {array.shape for array in call.arrays.values() if array.dtype.kind in "ib"}
    free = {
        name: {
            axis: f"{name}_{axis}"
            for axis in range(array.ndim)
            if not axis or array.shape in of_ids or len({each.arrays[name].shape[axis] for each in calls}) > 1
        }
        for name, array in call.arrays.items()
    }
    outputs = {f"output_{number}": array for number, array in enumerate(call.outputs)}
    free |= {name: {axis: f"{name}_{axis}" for axis in range(array.ndim)} for name, array in outputs.items()}
    torch.onnx.register_custom_op_symbolic("aten::asinh", lambda graph, x: graph.op("Asinh", x), _OPSET)
    file: Any = io.BytesIO()
    # By tracing: the newer exporter needs onnxscript too, and takes many seconds a graph.
    with torch.no_grad():
        torch.onnx.export(
            _Method(network, call.method, list(call.arrays)).eval(),
            tuple(map(torch.from_numpy, call.arrays.values())),
            file,
            input_names=list(call.arrays),
            output_names=list(outputs),
            dynamic_axes=free,
            opset_version=_OPSET,
            dynamo=False,
            autograd_inlining=False,
        )
    return onnx.load_from_string(file.getvalue())


def store_in_8_bits(model: onnx.ModelProto) -> None:
    """Large weights become integers with a scale a row, which ONNX Runtime turns back as it loads them.

    Quantising the activations too would make a result depend on its batch, and a stream's text on its chunks.
    """
    graph, unpacking = model.graph, []
    # A borrowed encoder's weights are no parameters to the tracer, which writes them as constants.
    for node in [each for each in graph.node if each.op_type == "Constant" and each.ByteSize() > _SMALLEST_PACKED]:
        graph.initializer.append(node.attribute[0].t)
        graph.initializer[-1].name = node.output[0]
        graph.node.remove(node)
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
