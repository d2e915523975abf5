"""Any Hugging Face encoder, run over sentences in batches of like length."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch
import transformers

from summarizers.errors import BadInput
from summarizers.neural.cache import VectorCache, Vectors
from summarizers.neural.devices import choose_device, in_parts_that_fit, mixed_precision
from summarizers.types import Progress, silent

# A batch is bounded in tokens. On a CPU a small one stays in the processor's cache; a GPU needs a large one to be busy.
BATCH_TOKENS = {"cpu": 1024}
ACCELERATOR_BATCH_TOKENS = 32_768
SENTENCE_TOKENS = 256
STORED_AT_ONCE = 500

Tokens = list[int]


class Encoder:
    """`name` is a model on the hub, or a folder. No code or pickle of its own is ever loaded."""

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.name, self.device = name, choose_device()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = transformers.AutoModel.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            )
        except (OSError, ValueError, KeyError, ImportError) as error:
            raise BadInput(
                f"The encoder {name} cannot be loaded ({str(error).strip().splitlines()[0][:200]}). Check its name on "
                "huggingface.co and the network, or give encoder= a folder that holds it with safetensors weights."
            ) from None
        self.model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(self.device).eval()
        self.width: int = model.config.hidden_size

    @cached_property
    def signature(self) -> str:
        """A hash of its weights, since a name on the hub or a folder may come to hold others."""
        digest = hashlib.sha256()
        for name, weights in self.model.named_parameters():
            if "pooler" not in name:  # Unused here, and drawn at random where a checkpoint lacks it.
                digest.update(weights.detach().flatten()[:4096].cpu().numpy().tobytes())
        return digest.hexdigest()

    def tokenize(self, texts: Sequence[str], limit: int) -> list[Tokens]:
        limit = min(limit, self._tokenizer.model_max_length)
        tokens = self._tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"] if texts else []
        return [ids or [0] for ids in tokens]

    def states(self, batch: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        """The last layer's vector for each token of a padded batch, and the mask of the real ones."""
        longest, padding = max(map(len, batch)), self._tokenizer.pad_token_id or 0
        ids = torch.tensor([tokens + [padding] * (longest - len(tokens)) for tokens in batch], device=self.device)
        mask = (
            torch.arange(longest, device=self.device) < torch.tensor(list(map(len, batch)), device=self.device)[:, None]
        )
        return self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state, mask

    def mean_states(self, batch: Sequence[Tokens]) -> torch.Tensor:
        states, mask = self.states(batch)
        return (states.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)

    def run(
        self, work: Callable[[Sequence[Tokens]], list[Any]], texts: Sequence[str], limit: int
    ) -> Iterator[tuple[int, Any]]:
        """Each text's number and result, the longest texts first."""
        tokens = self.tokenize(texts, limit)
        order = sorted(range(len(texts)), key=lambda number: -len(tokens[number]))
        start = 0
        while start < len(order):
            size = max(1, BATCH_TOKENS.get(self.device.type, ACCELERATOR_BATCH_TOKENS) // len(tokens[order[start]]))
            numbers, start = order[start : start + size], start + size
            with torch.no_grad(), mixed_precision(self.device):
                results = in_parts_that_fit(work, [tokens[number] for number in numbers])
            yield from zip(numbers, results, strict=True)

    def token_vectors(self, texts: Sequence[str], limit: int, progress: Progress = silent) -> list[Vectors]:
        def work(batch: Sequence[Tokens]) -> list[Vectors]:
            states = self.states(batch)[0].half().cpu().numpy()
            return [rows[: len(tokens)].copy() for rows, tokens in zip(states, batch, strict=True)]

        return self._cached("tokens", work, texts, limit, progress)

    def sentence_vectors(self, texts: Sequence[str], progress: Progress = silent) -> Vectors:
        def work(batch: Sequence[Tokens]) -> list[Vectors]:
            return list(self.mean_states(batch).half().cpu().numpy()[:, None])

        return np.concatenate(self._cached("mean", work, texts, SENTENCE_TOKENS, progress))

    def _cached(
        self,
        kind: str,
        work: Callable[[Sequence[Tokens]], list[Vectors]],
        texts: Sequence[str],
        limit: int,
        progress: Progress,
    ) -> list[Vectors]:
        with closing(VectorCache(f"{self.signature}:{kind}:{limit}", self.width)) as cache:
            known = cache.get(set(texts))
            missing = [text for text in dict.fromkeys(texts) if text not in known]
            fresh: dict[str, Vectors] = {}
            for done, (number, vectors) in enumerate(self.run(work, missing, limit), start=1):
                known[missing[number]] = fresh[missing[number]] = vectors
                if done % STORED_AT_ONCE == 0 or done == len(missing):  # So that a stopped run resumes.
                    cache.put(fresh)
                    fresh.clear()
                    progress(done / len(missing), f"Encoding sentences on {self.device}")
        return [known[text] for text in texts]


def frozen_encoder(name: str, signature: str = "") -> Encoder:
    """A shared copy, which must not be trained. `signature` is the one that a model was trained over."""
    encoder = _shared(name, choose_device())
    if signature not in ("", encoder.signature):
        raise BadInput(f"The encoder {name} has other weights than when this model was trained. Train the model again.")
    return encoder


@lru_cache(maxsize=1)
def _shared(name: str, _device: torch.device) -> Encoder:
    return Encoder(name)
