import hashlib
import inspect
import json
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

import torch
import transformers

from summarizers.encoders.devices import choose_device, in_parts_that_fit
from summarizers.encoders.lengths import input_limit, output_limit
from summarizers.encoders.pretrained import load_pretrained, signature_of
from summarizers.io.disk_cache import DiskCache
from summarizers.types import Progress, silent

BATCH_TOKENS = {"cpu": 1536}
ACCELERATOR_BATCH_TOKENS = 16_384
BETWEEN_BEAMS = "\0"


class Generator:
    def __init__(self, name: str) -> None:
        self.tokenizer, model = load_pretrained(name, transformers.AutoModelForSeq2SeqLM, "model")
        self.device = choose_device()
        self.model = model.to(self.device).eval()
        # LED attends only to nearby tokens, and was trained with its first token attending to all.
        self._attends_globally = "global_attention_mask" in inspect.signature(model.forward).parameters
        self.limit, self._longest = input_limit(self.tokenizer, model), output_limit(self.tokenizer, model) - 2

    @cached_property
    def signature(self) -> str:
        """It keys the cache, so whoever changes the weights must do so before anything is generated."""
        habits = self.model.generation_config.to_diff_dict() | {"transformers_version": None}
        habits |= {"global_attention": "first"} if self._attends_globally else {}
        return hashlib.sha256(json.dumps([signature_of(self.model), habits], sort_keys=True).encode()).hexdigest()

    def room(self, most_tokens: int) -> int:
        return min(self._longest, most_tokens)

    def size(self, text: str) -> int:
        return len(self.tokenizer(text, add_special_tokens=False)["input_ids"])

    def encoded(self, texts: Sequence[str]) -> Any:
        inputs = self.tokenizer(list(texts), padding=True, truncation=True, max_length=self.limit, return_tensors="pt")
        inputs.pop("token_type_ids", None)
        if self._attends_globally:
            inputs["global_attention_mask"] = torch.zeros_like(inputs["input_ids"])
            inputs["global_attention_mask"][:, 0] = 1
        return inputs.to(self.device)

    def beams(self, texts: Sequence[str], most_tokens: int, count: int, **settings: Any) -> list[list[str]]:
        """Return that many outputs for each text, the likeliest first."""
        made = self.generate(texts, most_tokens, num_beams=count, num_return_sequences=count, **settings)
        return [one.split(BETWEEN_BEAMS) for one in made]

    def generate(
        self, texts: Sequence[str], most_tokens: int | None, progress: Progress = silent, **settings: Any
    ) -> list[str]:
        """Without `most_tokens`, an output may be a few times as long as its input, as a translation may."""

        def work(batch: Sequence[str]) -> list[str]:
            inputs = self.encoded(batch)
            longest = min(self._longest, most_tokens or 10 + 3 * inputs["input_ids"].shape[1])
            with torch.no_grad():
                made = self.model.generate(**inputs, max_new_tokens=longest, min_length=0, do_sample=False, **settings)
            outputs = [text.strip() for text in self.tokenizer.batch_decode(made, skip_special_tokens=True)]
            each = len(outputs) // len(batch)
            return [BETWEEN_BEAMS.join(outputs[at : at + each]) for at in range(0, len(outputs), each)]

        with closing(DiskCache(f"{self.signature}:{most_tokens}:{json.dumps(settings, sort_keys=True)}")) as cache:
            known = cache.get(set(texts))
            waiting = sorted((text for text in dict.fromkeys(texts) if text not in known), key=self.size, reverse=True)
            total, room = len(waiting), BATCH_TOKENS.get(self.device.type, ACCELERATOR_BATCH_TOKENS)
            while waiting:
                progress(1 - len(waiting) / total, f"Generating on {self.device}")
                count = max(1, room // max(16, self.size(waiting[0])))
                batch, waiting = waiting[:count], waiting[count:]
                fresh = dict(zip(batch, map(str.encode, in_parts_that_fit(work, batch)), strict=True))
                cache.put(fresh)
                known |= fresh
        return [known[text].decode() for text in texts]
