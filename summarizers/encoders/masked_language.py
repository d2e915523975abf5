"""Masked-language training, as RoBERTa and PrivBERT had it: tokens are hidden anew each time, and the model guesses."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from summarizers.encoders.checkpoints import Checkpoint
from summarizers.encoders.devices import choose_device, in_parts_that_fit
from summarizers.encoders.fitting import Stepper, batches_of_like_length
from summarizers.encoders.lengths import input_limit
from summarizers.encoders.pretrained import load_encoder, signature_of, split_specials
from summarizers.errors import BadInput
from summarizers.types import Progress

MASKED_SHARE = 0.15
NOT_MASKED = -100
WEIGHT_DECAY, LARGEST_GRADIENT = 0.01, 1.0
CHECKPOINT_SECONDS = 120
MEASURED_AT_ONCE = 16

Window = NDArray[np.int32]
Batch = Mapping[str, torch.Tensor]


class _WithHead:
    """This loads as an Auto class does, and notes whether the weights that guess a token came with the encoder."""

    @staticmethod
    def from_pretrained(name: str, **options: Any) -> Any:
        model, report = transformers.AutoModelForMaskedLM.from_pretrained(name, output_loading_info=True, **options)
        model.came_with_head = not report["missing_keys"]
        return model


class MaskedLanguageModel:
    def __init__(self, name: str, tokens: int, seed: int) -> None:
        """A window has at most `tokens`. The seed draws a head, if the encoder has none."""
        torch.manual_seed(seed)
        self.device, self._seed = choose_device(), seed
        self.tokenizer, model = load_encoder(name, _WithHead)
        if model.config.is_encoder_decoder or self.tokenizer.mask_token is None:
            raise BadInput(f"{name} was not made to guess masked words. Name an encoder such as BERT or RoBERTa.")
        self.model, self.came_with_head = model.to(self.device).eval(), model.came_with_head
        self._tokens = min(tokens, input_limit(self.tokenizer, model))
        self._collator = transformers.DataCollatorForLanguageModeling(self.tokenizer, mlm_probability=MASKED_SHARE)

    def windows(self, text: str) -> list[Window]:
        ((ids, before, after),) = split_specials(self.tokenizer, [text])
        count = -(-len(ids) // (self._tokens - len(before) - len(after)))
        return [np.array([*before, *part, *after], np.int32) for part in np.array_split(ids, count)] if ids else []

    def masked(self, windows: Sequence[Window], seed: int) -> Batch:
        """The seed also fixes the dropout that follows."""
        torch.manual_seed(seed)
        return self._collator([{"input_ids": window.tolist()} for window in windows]).to(self.device)

    def summed_loss(self, batch: Batch, rows: Sequence[int]) -> torch.Tensor:
        """Only masked tokens reach the head, where scoring the whole vocabulary may cost more than the encoder does."""
        labels = batch["labels"][list(rows)]
        is_masked = labels != NOT_MASKED

        def keep_masked(_module: Any, _inputs: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[is_masked][None]

        with self.model.base_model.register_forward_hook(keep_masked):
            logits = self.model(**{name: batch[name][list(rows)] for name in ("input_ids", "attention_mask")}).logits
        return torch.nn.functional.cross_entropy(logits[0].float(), labels[is_masked], reduction="sum")

    def measure(self, windows: Sequence[Window]) -> tuple[float, int]:
        """Return the summed loss and the number of masked tokens. The same windows always get the same masks."""
        total, count = 0.0, 0
        for start in range(0, len(windows), MEASURED_AT_ONCE):
            some = windows[start : start + MEASURED_AT_ONCE]
            batch = self.masked(some, int(_digest(some)[:15], 16))
            total, count = total + self._measured(batch), count + _masked_count(batch)
        return total, count

    def checkpoint_for(self, windows: Sequence[Window], settings: Mapping[str, Any]) -> Checkpoint:
        """Ask before training, since it is named after the weights that training starts from."""
        return Checkpoint([signature_of(self.model), self._seed, _digest(windows), sorted(settings.items())])

    def fit(
        self,
        windows: Sequence[Window],
        checkpoint: Checkpoint,
        progress: Progress,
        record_loss: Callable[[float], None],
        *,
        epochs: int,
        rate: float,
        batch: int,
    ) -> list[float]:
        """Return each epoch's mean loss. Each step has its own seed, so a resumed run ends as an unbroken one does."""
        per_epoch = -(-len(windows) // batch)
        steps, optimizer = epochs * per_epoch, self._optimizer(rate)
        schedule = transformers.get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
        parts = {"model": self.model, "optimizer": optimizer, "schedule": schedule}
        losses, saved = _restore(parts, checkpoint), time.monotonic()
        for end in range(per_epoch, len(losses) + 1, per_epoch):
            record_loss(fmean(losses[end - per_epoch : end]))

        def loss(rows: Sequence[int]) -> torch.Tensor:
            """The stepper divides by the number of windows, and the mean is to be over masked tokens."""
            return self.summed_loss(masked, rows) * len(masked["labels"]) / max(1, _masked_count(masked))

        stepper = Stepper(optimizer, self.device, loss)
        self.model.train()
        for step, numbers in enumerate(self._batches(windows, epochs, batch)):
            if step < len(losses):
                continue
            progress(step / steps, f"Step {step + 1:,} of {steps:,}, on {self.device}")
            masked = self.masked([windows[number] for number in numbers], self._seed * steps + step)
            losses.append(stepper.step(range(len(numbers))))
            schedule.step()
            if not math.isfinite(losses[-1]):
                checkpoint.discard()
                raise BadInput(f"The loss grew without bound at step {step + 1:,}. Use a rate below {rate:g}.")
            if len(losses) == steps or time.monotonic() - saved >= CHECKPOINT_SECONDS:
                checkpoint.save({"losses": losses} | {name: part.state_dict() for name, part in parts.items()})
                saved = time.monotonic()
            if len(losses) % per_epoch == 0:
                record_loss(fmean(losses[-per_epoch:]))
        self.model.eval()
        return [fmean(losses[start : start + per_epoch]) for start in range(0, steps, per_epoch)]

    def save(self, folder: str) -> None:
        self.tokenizer.save_pretrained(folder)
        self.model.save_pretrained(folder)

    @torch.no_grad()
    def _measured(self, batch: Batch) -> float:
        return sum(in_parts_that_fit(lambda rows: [self.summed_loss(batch, rows).item()], range(len(batch["labels"]))))

    def _batches(self, windows: Sequence[Window], epochs: int, size: int) -> Iterator[list[int]]:
        random = np.random.default_rng(self._seed)
        lengths = [[range(len(window))] for window in windows]  # The windows themselves may be on disk.
        for _ in range(epochs):
            yield from batches_of_like_length(lengths, size, random)

    def _optimizer(self, rate: float) -> torch.optim.Optimizer:
        """Biases and the scales of layer norms do not decay."""
        weights = list(self.model.parameters())
        groups = [
            {"params": [one for one in weights if one.ndim > 1], "weight_decay": WEIGHT_DECAY},
            {"params": [one for one in weights if one.ndim <= 1], "weight_decay": 0.0},
        ]

        def clip(*_: Any) -> None:
            torch.nn.utils.clip_grad_norm_(weights, LARGEST_GRADIENT)

        optimizer = torch.optim.AdamW(groups, lr=rate, fused=True)
        optimizer.register_step_pre_hook(clip)
        return optimizer


def _restore(parts: Mapping[str, Any], checkpoint: Checkpoint) -> list[float]:
    """Return the loss of each step that has been taken."""
    if (state := checkpoint.load()) is None:
        return []
    for name, part in parts.items():
        part.load_state_dict(state[name])
    return state["losses"]


def _masked_count(batch: Batch) -> int:
    return int((batch["labels"] != NOT_MASKED).sum())


def _digest(windows: Sequence[Window]) -> str:
    digest = hashlib.sha256()
    for window in windows:
        digest.update(window.tobytes())
    return digest.hexdigest()
