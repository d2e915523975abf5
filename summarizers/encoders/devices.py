import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch

from summarizers.errors import BadInput

# A batch is bounded in tokens. On a CPU a small one stays in the processor's cache; a GPU needs a large one to be busy.
BATCH_TOKENS = {"cpu": 1024}
ACCELERATOR_BATCH_TOKENS = 32_768

Item = TypeVar("Item")
Result = TypeVar("Result")


def choose_device() -> torch.device:
    """Return PRIVSUM_DEVICE, or else CUDA, MPS or the CPU, whichever comes first."""
    name = os.environ.get("PRIVSUM_DEVICE") or "auto"
    cuda = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = [*cuda, *["mps"] * torch.backends.mps.is_available(), "cpu"]
    name = present[0] if name == "auto" else "cuda:0" if name == "cuda" else name
    if name not in present:
        raise BadInput(f"The device {name} is not on this machine. Choose from: auto, {', '.join(present)}.")
    return torch.device(name)


def half_precision(device: torch.device) -> torch.dtype | None:
    """Return the 16-bit type that the device computes in natively, unless PRIVSUM_PRECISION rules it out.

    Emulating one is slower than 32 bits.
    """
    asked = os.environ.get("PRIVSUM_PRECISION") or "auto"
    if asked not in ("auto", "float32"):
        raise BadInput(f"PRIVSUM_PRECISION cannot be {asked}. Choose from: auto, float32.")
    if asked == "float32":
        return None
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "mps":
        return torch.float16
    return torch.bfloat16 if getattr(torch.cpu, "_is_avx512_bf16_supported", bool)() else None


def precision_of(device: torch.device, *, training: bool = False) -> torch.dtype:
    """Training takes no 16-bit type but bfloat16, whose gradients cannot underflow."""
    half = half_precision(device)
    return half if half is torch.bfloat16 or (half is not None and not training) else torch.float32


def precision_name(*, training: bool = False) -> str:
    """Return what encoders compute in on this machine, for a card or a signature."""
    return str(precision_of(choose_device(), training=training)).removeprefix("torch.")


def mixed_precision(device: torch.device, *, training: bool = False) -> torch.autocast:
    dtype = precision_of(device, training=training)
    return torch.autocast(device.type, enabled=False) if dtype is torch.float32 else torch.autocast(device.type, dtype)


def token_batches(lengths: Sequence[int], device: torch.device) -> Iterator[list[int]]:
    """Give the sequences' numbers in batches of like length, the longest first."""
    order, start = sorted(range(len(lengths)), key=lambda number: -lengths[number]), 0
    while start < len(order):
        size = max(1, BATCH_TOKENS.get(device.type, ACCELERATOR_BATCH_TOKENS) // lengths[order[start]])
        yield order[start : start + size]
        start += size


def in_parts_that_fit(work: Callable[[Sequence[Item]], list[Result]], batch: Sequence[Item]) -> list[Result]:
    """Do the batch, or if memory runs out, each half of it."""
    try:
        return work(batch)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
    # Outside the handler, whose traceback would keep the failed batch's tensors alive.
    make_room(len(batch))
    middle = len(batch) // 2
    return in_parts_that_fit(work, batch[:middle]) + in_parts_that_fit(work, batch[middle:])


def is_out_of_memory(error: RuntimeError) -> bool:
    return bool(re.search("out of memory|can't allocate memory", str(error)))


def make_room(batch_size: int) -> None:
    if batch_size == 1:
        raise BadInput("Even one sentence does not fit in the device's memory. Use a smaller encoder, or --device cpu.")
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
