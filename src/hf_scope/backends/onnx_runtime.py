"""Encoders in int8 under ONNX Runtime.

Activations are scaled in blocks of one token, not over a whole tensor: RoBERTa's outliers make
the usual dynamic quantisation five times as wrong. Each window runs alone on one thread, so its
result depends neither on its neighbours nor on the number of cores.
"""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hf_scope.backends.conversions import converted_folder

# Tracing follows one path through the code, which for these serves inputs of any length.
ARCHITECTURES = ("bert", "distilbert", "roberta", "xlm-roberta")
_BLOCK = 128
_FILE = "model.onnx"

Load = Callable[[], tuple[Any, Mapping[str, Tensor]]]


class OnnxModel:
    """Stands in for a transformers model. `load` gives that model and an input of one row."""

    engine = "ONNX Runtime int8"
    device = torch.device("cpu")

    def __init__(self, location: str, config: Any, load: Load, head: str = "scope") -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        folder = converted_folder(location, f"onnx-1-{head}", lambda target: _convert(load, target))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for each length.
        self.config = config
        self._session = onnxruntime.InferenceSession(
            folder / _FILE, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]
        self._threads = ThreadPoolExecutor(torch.get_num_threads())

    def run(self, rows: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, NDArray[Any]]]:
        """The outputs of each unpadded row. Rows run while later ones are still being made."""
        return self._threads.map(self._run_one, rows)

    def __call__(self, *, attention_mask: Tensor, **inputs: Tensor) -> SimpleNamespace:
        """For a batch that is padded on the right."""
        rows = (
            {name: values[row, :length] for name, values in inputs.items()}
            for row, length in enumerate(attention_mask.sum(dim=1))
        )
        outputs = list(self.run(rows))
        return SimpleNamespace(
            **{
                name: nn.utils.rnn.pad_sequence(
                    [torch.from_numpy(output[name]) for output in outputs], batch_first=True
                )
                for name in self._outputs
            }
        )

    def _run_one(self, row: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
        given = {"token_type_ids": np.zeros(len(row["input_ids"])), **row}
        inputs = {name: np.asarray(given[name], dtype=np.int64)[None] for name in self._inputs}
        outputs = self._session.run(None, inputs)
        return {name: output[0] for name, output in zip(self._outputs, outputs, strict=True)}


class _Positional(nn.Module):
    """The exporter passes arguments by position. One unpadded row needs no mask."""

    def __init__(self, model: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *inputs: Tensor) -> dict[str, Tensor]:
        return dict(self.model(attention_mask=None, **dict(zip(self.names, inputs, strict=True))))


@torch.no_grad()
def _convert(load: Load, target: Path) -> None:
    import onnx

    # On import it sends every library's log to the terminal, unless logging is set up already.
    logging.root.addHandler(placeholder := logging.NullHandler())
    from onnxruntime.quantization import matmul_nbits_quantizer as quantization

    logging.root.removeHandler(placeholder)
    model, example = load()
    names = [name for name in example if name != "attention_mask"]
    inputs = tuple(example[name] for name in names)
    model.set_attn_implementation("eager")
    traced = _Positional(model, names).eval()
    with BytesIO() as exported, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            traced,
            inputs,
            exported,  # type: ignore[arg-type]
            input_names=names,
            output_names=list(traced(*inputs)),
            dynamic_axes={name: {1: f"{name}_length"} for name in names},
            opset_version=20,
            dynamo=False,
        )
        del model, traced
        graph = onnx.load_model_from_string(exported.getvalue())
    # What lies above the encoder's layers is cheap, and decides the scores: it stays float32.
    above = [node.name for node in graph.graph.node if "/layer." not in node.name]
    quantization.logger.setLevel(logging.WARNING)
    quantizer = quantization.MatMulNBitsQuantizer(
        graph,
        bits=8,
        block_size=_BLOCK,
        is_symmetric=True,
        accuracy_level=4,  # Activations in int8 too.
        nodes_to_exclude=above,
    )
    quantizer.process()
    onnx.save(quantizer.model.model, target / _FILE)
