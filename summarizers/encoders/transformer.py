from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from summarizers.encoders.devices import choose_device, in_parts_that_fit, mixed_precision, precision_of, token_batches
from summarizers.encoders.lengths import input_limit
from summarizers.encoders.packed import PackedModel, can_pack
from summarizers.encoders.pretrained import load_encoder, sampled_signature, signature_of, split_specials
from summarizers.encoders.stored import stored_encoder
from summarizers.errors import BadInput
from summarizers.io.disk_cache import DiskCache
from summarizers.types import Progress, silent, stage

WINDOW_TOKENS = 512
STORED_AT_ONCE = 500

Tokens = list[int]
Vectors = NDArray[np.float16]
# It gives the token vectors of each sequence in a batch.
Forward = Callable[[Sequence[Tokens]], Sequence[torch.Tensor]]


class Encoder:
    """`name` is a model on the hub, a folder or a stored encoder. One that is `halved` lacks its top half of layers."""

    def __init__(self, name: str, *, halved: bool = False, layers: int = 0) -> None:
        self.name, self.device = name, choose_device()
        self._tokenizer, model = load_encoder(name, transformers.AutoModel, halved=halved, layers=layers)
        # How many sequences have gone through it.
        self.passes = 0
        self.model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(self.device).eval()
        self.width: int = model.config.hidden_size
        self._window = min(WINDOW_TOKENS, input_limit(self._tokenizer, model))
        # For the cached methods, which also take it that the weights no longer change.
        self._frozen_forwards: dict[torch.dtype, Forward] = {}

    @cached_property
    def signature(self) -> str:
        return signature_of(self.model)

    @property
    def precision(self) -> torch.dtype:
        return precision_of(self.device)

    def tokenize(self, texts: Sequence[str], limit: int) -> list[Tokens]:
        """Return only the first `limit` of each."""
        limit = min(limit, self._window)
        tokens = self._tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"] if texts else []
        return [ids or [0] for ids in tokens]

    def states(self, batch: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the last layer's vector for each token of a padded batch, and the mask of the real ones."""
        self.passes += len(batch)
        return self._states(batch)

    def _states(self, batch: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        longest, padding = max(map(len, batch)), self._tokenizer.pad_token_id or 0
        ids = torch.tensor([tokens + [padding] * (longest - len(tokens)) for tokens in batch], device=self.device)
        mask = (
            torch.arange(longest, device=self.device) < torch.tensor(list(map(len, batch)), device=self.device)[:, None]
        )
        return self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state, mask

    def mean_states(self, batch: Sequence[Tokens]) -> torch.Tensor:
        states, mask = self.states(batch)
        return (states.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)

    def whole_states(self, batch: Sequence[Sequence[Tokens]]) -> torch.Tensor:
        """Return the mean token vector of each text, from its windows. Gradients flow through it."""
        windows = [window for own in batch for window in own]
        lengths = torch.tensor(list(map(len, windows)), device=self.device)[:, None]
        counts = list(map(len, batch))
        pairs = zip((lengths * self.mean_states(windows)).split(counts), lengths.split(counts), strict=True)
        return torch.stack([sums.sum(dim=0) / sizes.sum() for sums, sizes in pairs])

    def _forward(self) -> Forward:
        """Return the quickest way to run the weights as they are now."""
        return PackedModel(self.model, self.precision) if can_pack(self.model) else self._padded

    def _frozen(self, batch: Sequence[Tokens]) -> Sequence[torch.Tensor]:
        if self.precision not in self._frozen_forwards:
            self._frozen_forwards[self.precision] = self._forward()
        return self._frozen_forwards[self.precision](batch)

    def _padded(self, batch: Sequence[Tokens]) -> list[torch.Tensor]:
        with mixed_precision(self.device):
            states = self._states(batch)[0].float().cpu()
        return [rows[: len(tokens)] for rows, tokens in zip(states, batch, strict=True)]

    def _run(self, forward: Forward, tokens: Sequence[Tokens]) -> Iterator[tuple[int, torch.Tensor]]:
        """Give each sequence's number and token vectors, the longest first."""
        for numbers in token_batches(list(map(len, tokens)), self.device):
            with torch.no_grad():
                results = in_parts_that_fit(lambda some: list(forward([tokens[at] for at in some])), numbers)
            self.passes += len(numbers)
            yield from zip(numbers, results, strict=True)

    def token_vectors(self, texts: Sequence[str], limit: int, progress: Progress = silent) -> list[Vectors]:
        def encode(missing: Sequence[str]) -> Iterator[tuple[int, Vectors]]:
            return ((at, rows.half().numpy()) for at, rows in self._run(self._frozen, self.tokenize(missing, limit)))

        return self._cached(f"tokens:{limit}", encode, texts, progress)

    def text_vectors(self, texts: Sequence[str], progress: Progress = silent) -> NDArray[np.float32]:
        """Return `fresh_vectors`, from the cache where it has them."""

        def encode(missing: Sequence[str]) -> Iterator[tuple[int, Vectors]]:
            # Texts of like length go together, so that a batch has few different lengths.
            order = sorted(range(len(missing)), key=lambda number: len(missing[number]))
            for first in range(0, len(missing), STORED_AT_ONCE):
                some = order[first : first + STORED_AT_ONCE]
                own = stage(progress, first / len(missing), (first + len(some)) / len(missing))
                means = self._means(self._frozen, [missing[number] for number in some], own)
                yield from zip(some, means.astype(np.float16)[:, None], strict=True)

        return np.concatenate(self._cached(f"windows:{WINDOW_TOKENS}", encode, texts, progress), dtype=np.float32)

    def fresh_vectors(self, texts: Sequence[str], progress: Progress = silent) -> NDArray[np.float32]:
        """Return the mean token vector of each whole text, however many windows it takes."""
        return self._means(self._forward(), texts, progress)

    def _means(self, forward: Forward, texts: Sequence[str], progress: Progress) -> NDArray[np.float32]:
        divided = self.windows(texts)
        owners = [number for number, own in enumerate(divided) for _ in own]
        windows = [window for own in divided for window in own]
        means = np.zeros((len(texts), self.width), dtype=np.float32)
        for done, (at, rows) in enumerate(self._run(forward, windows)):
            progress(done / len(windows), f"Encoding on {self.device}")
            means[owners[at]] += rows.numpy().sum(axis=0) / sum(map(len, divided[owners[at]]))
        return means

    def windows(self, texts: Sequence[str]) -> list[list[Tokens]]:
        """Return each text in pieces that the encoder can take."""
        divided = []
        for ids, before, after in split_specials(self._tokenizer, texts) if texts else ():
            count = -(-len(ids) // (self._window - len(before) - len(after))) or 1
            divided.append([[*before, *part.tolist(), *after] or [0] for part in np.array_split(ids, count)])
        return divided

    def exact_token_vectors(self, texts: Sequence[str]) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """Return each whole text's token vectors in 32 bits, and a mask of those that are not special tokens."""
        divided = self.windows(texts)
        windows = [window for own in divided for window in own]
        special, rows = torch.tensor(self._tokenizer.encode(""), dtype=torch.long), {}
        for batch in token_batches(list(map(len, windows)), self.device):
            with torch.inference_mode():
                states = in_parts_that_fit(lambda some: list(self.states([windows[at] for at in some])[0]), batch)
            rows.update({at: own[: len(windows[at])] for at, own in zip(batch, states, strict=True)})
        vectors = (rows[at] for at in range(len(windows)))
        return [
            (torch.cat([next(vectors) for _ in own]), ~torch.isin(torch.tensor([*chain(*own)]), special))
            for own in divided
        ]

    def _cached(
        self,
        kind: str,
        encode: Callable[[Sequence[str]], Iterator[tuple[int, Vectors]]],
        texts: Sequence[str],
        progress: Progress,
    ) -> list[Vectors]:
        with closing(DiskCache(f"{self.signature}:{self.precision}:{kind}")) as cache:
            stored = cache.get(set(texts))
            known = {text: np.frombuffer(data, "<f2").reshape(-1, self.width) for text, data in stored.items()}
            missing = [text for text in dict.fromkeys(texts) if text not in known]
            fresh: dict[str, bytes] = {}
            for done, (number, vectors) in enumerate(encode(missing), start=1):
                known[missing[number]], fresh[missing[number]] = vectors, vectors.astype("<f2").tobytes()
                if done % STORED_AT_ONCE == 0 or done == len(missing):  # So that a stopped run resumes.
                    cache.put(fresh)
                    fresh.clear()
                    progress(done / len(missing), f"Encoding on {self.device}")
        return [known[text] for text in texts]


def frozen_encoder(name: str, signature: str = "", *, halved: bool = False) -> Encoder:
    """A shared copy, which must not be trained. `signature` is the one that a model was trained over.

    Files from earlier releases hold the signature of a sample of the weights.
    """
    stored = stored_encoder(name)
    encoder = _shared(name, halved, choose_device(), stored and stored.sha256)
    if signature and signature != sampled_signature(encoder.model) and signature != encoder.signature:
        raise BadInput(f"The encoder {name} has other weights than when this model was trained. Train the model again.")
    return encoder


@lru_cache(maxsize=2)  # A classifier's and a summarizer's may take turns.
def _shared(name: str, halved: bool, _device: torch.device, _stored_hash: str | None) -> Encoder:
    return Encoder(name, halved=halved)
