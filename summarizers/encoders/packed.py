"""BERT's forward pass on a CPU, for inference. A batch's sequences lie end to end, so no work is spent on padding."""

import platform
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
from torch import nn
from torch.nn import functional

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
# oneDNN compiles and keeps a kernel for each number of rows, so that number is rounded up to a multiple of this.
ROW_STEP = 32
# Attention's softmax is vectorised over this many keys, and is slow over any that are left.
KEY_STEP = 16


def can_pack(model: Any) -> bool:
    config = model.config
    return (
        model.device.type == "cpu"
        and config.model_type in ARCHITECTURES
        and config.hidden_act == "gelu"
        and not config.is_decoder
    )


def has_onednn() -> bool:
    """PyTorch's own compiler calls these operators on x86. They are not public, so a release may drop them."""
    return (
        platform.machine().lower() in ("x86_64", "amd64")
        and torch.backends.mkldnn.is_available()
        and all(hasattr(torch.ops.mkldnn, name) for name in ("_reorder_linear_weight", "_linear_pointwise"))
    )


class Dense:
    """Linear layers side by side. With oneDNN, the weights are laid out once, and GELU is part of the product."""

    def __init__(self, layers: Sequence[nn.Linear], dtype: torch.dtype, *, gelu: bool = False) -> None:
        self._weight = torch.cat([layer.weight.detach() for layer in layers]).to(dtype)
        self._bias = torch.cat([layer.bias.detach() for layer in layers]).to(dtype)
        self.dtype, self._gelu = dtype, gelu
        if has_onednn() and (dtype is torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight, 1024)

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        rows = rows.to(self.dtype)
        if self._weight.is_mkldnn:
            after, variant = ("gelu", "none") if self._gelu else ("none", "")
            return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, after, [], variant)
        product = functional.linear(rows, self._weight, self._bias)
        return functional.gelu(product) if self._gelu else product


class Run:
    """`count` sequences of one length, from the row `start`."""

    def __init__(self, start: int, count: int, length: int) -> None:
        self.rows, self._count, self._length = slice(start, start + count * length), count, length
        self._mask = torch.zeros(1, length + -length % KEY_STEP)
        self._mask[:, length:] = -torch.inf

    def attend(self, projected: torch.Tensor) -> torch.Tensor:
        """`projected` has the shape (rows, 3, heads, width). A sequence's keys run on into the next rows, masked."""
        windows = projected[self.rows.start :].unfold(0, self._mask.shape[1], self._length)[: self._count]
        query, key, value = windows.permute(1, 0, 2, 4, 3)
        heads = functional.scaled_dot_product_attention(query[:, :, : self._length], key, value, self._mask)
        return heads.transpose(1, 2).flatten(2).flatten(0, 1)


class Layer:
    """Only the dense layers are in `dtype`. Attention, the residual sums and their norms keep 32 bits."""

    def __init__(self, layer: Any, dtype: torch.dtype) -> None:
        attention = layer.attention.self
        self._heads = attention.num_attention_heads
        self._project = Dense([attention.query, attention.key, attention.value], dtype)
        self._mix, self._first_norm = Dense([layer.attention.output.dense], dtype), layer.attention.output.LayerNorm
        self._widen = Dense([layer.intermediate.dense], dtype, gelu=True)
        self._narrow, self._second_norm = Dense([layer.output.dense], dtype), layer.output.LayerNorm

    def __call__(self, rows: torch.Tensor, runs: Sequence[Run]) -> torch.Tensor:
        """`rows` is overwritten."""
        projected = self._project(rows).float().view(len(rows), 3, self._heads, -1)
        attended = torch.zeros_like(rows, dtype=self._mix.dtype)
        for run in runs:
            attended[run.rows] = run.attend(projected)
        rows = self._first_norm(rows.add_(self._mix(attended)))
        return self._second_norm(rows.add_(self._narrow(self._widen(rows))))


class PackedModel:
    """It copies the weights, and so does not follow later training."""

    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        self._embeddings = model.embeddings
        self._layers = [Layer(layer, dtype) for layer in model.encoder.layer]

    def __call__(self, batch: Sequence[list[int]]) -> Sequence[torch.Tensor]:
        """Return the last layer's token vectors for each sequence. It is quickest if they are sorted by length."""
        runs, embedded, used = [], [], 0
        for _, alike in groupby(batch, len):
            ids = torch.tensor(list(alike))
            runs.append(Run(used, *ids.shape))
            embedded.append(self._embeddings(input_ids=ids).flatten(0, 1))
            used += ids.numel()
        rows = functional.pad(torch.cat(embedded), (0, 0, 0, KEY_STEP + -(used + KEY_STEP) % ROW_STEP))
        for layer in self._layers:
            rows = layer(rows, runs)
        return rows[:used].split(list(map(len, batch)))
