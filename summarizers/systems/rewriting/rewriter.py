"""A rewriter is a sequence-to-sequence model, fine-tuned to say a clause in plain English."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from transformers import get_linear_schedule_with_warmup

from summarizers.documents.lines import SENTENCE_END
from summarizers.documents.sentences import sentences_of
from summarizers.encoders.checkpoints import Checkpoint
from summarizers.encoders.fitting import Stepper, batches_of_like_length
from summarizers.encoders.generating import Generator
from summarizers.encoders.pretrained import signature_of
from summarizers.errors import BadInput
from summarizers.io.arrays import Arrays, nested, text_array, text_of, within
from summarizers.systems.rewriting.pairs import Pair
from summarizers.systems.risk.protocol import Training

PROMPT = "Say in plain English: "
MOST_CLAUSE_TOKENS, MOST_REWRITE_TOKENS = 320, 48
BATCH, BEAMS = 8, 4
IGNORED = -100


@dataclass
class Rewriter:
    """One that was just trained knows the clauses that it `learnt`, and the signature of the weights at its `start`.

    Its `checkpoint` stays until whoever trained it has stored the results.
    """

    name: str
    generator: Generator
    learnt: Sequence[str] = ()
    start: str = ""
    checkpoint: Checkpoint | None = None

    @classmethod
    def train(cls, pairs: Sequence[Pair], training: Training, *, model: str, epochs: int, rate: float) -> Self:
        rewriter = cls(model, Generator(model))
        if not (fitting := [pair for pair in pairs if rewriter.can_read(pair.clause)]):
            raise BadInput(
                "A rewriter needs clauses of up to about 200 words, each with a short written reference or a case. "
                "The training services have none. Import some."
            )
        rewriter.learnt, rewriter.start = [pair.clause for pair in fitting], signature_of(rewriter.generator.model)
        rewriter._fit(fitting, training, epochs, rate)
        return rewriter

    def can_read(self, clause: str) -> bool:
        """A clause is never cut, since its end may hold the exception."""
        return self.generator.size(PROMPT + clause) < min(MOST_CLAUSE_TOKENS, self.generator.limit - 2)

    def rewrites(self, clause: str) -> list[str]:
        """Return the first sentence of each beam, the likeliest first. One that was broken off is left out."""
        (beams,) = self.generator.beams([PROMPT + clause], MOST_REWRITE_TOKENS, BEAMS, no_repeat_ngram_size=3)
        firsts = (sentence for beam in beams for sentence in sentences_of(beam)[:1])
        return list(dict.fromkeys(sentence for sentence in firsts if SENTENCE_END.search(sentence)))

    def to_arrays(self) -> Arrays:
        weights = {name: own.detach().cpu().numpy() for name, own in self.generator.model.named_parameters()}
        return {"name": text_array(self.name), **nested("network", weights)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """The named model supplies the tokenizer and the architecture, and the file every weight."""
        name, weights = text_of(arrays["name"]), within("network", arrays)
        generator = Generator(name)
        for key, own in generator.model.named_parameters():
            own.data = torch.tensor(weights[key].reshape(own.shape), device=own.device)
        return cls(name, generator)

    def _fit(self, pairs: Sequence[Pair], training: Training, epochs: int, rate: float) -> None:
        tokenizer, network, device = self.generator.tokenizer, self.generator.model, self.generator.device

        def loss(numbers: Sequence[int]) -> torch.Tensor:
            inputs = self.generator.encoded([PROMPT + pairs[number].clause for number in numbers])
            plain = tokenizer(
                text_target=[pairs[number].plain for number in numbers], padding=True, return_tensors="pt"
            )
            labels = plain["input_ids"].masked_fill(plain["attention_mask"] == 0, IGNORED).to(device)
            return network(**inputs, labels=labels, use_cache=False).loss * len(numbers)

        # A few hundred pairs use few of the words, whose vectors are nearly half of a small model.
        for table in (network.get_input_embeddings(), network.get_output_embeddings()):
            table.requires_grad_(False)
        random = np.random.default_rng(training.seed)
        batches = [batches_of_like_length([[one.clause] for one in pairs], BATCH, random) for _ in range(epochs)]
        steps = sum(map(len, batches))
        optimizer = torch.optim.AdamW([one for one in network.parameters() if one.requires_grad], lr=rate, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
        self.checkpoint = checkpoint = Checkpoint([self.start, PROMPT, epochs, rate, training.seed, pairs])
        parts = {"network": network, "optimizer": optimizer, "schedule": schedule}
        state = checkpoint.load() or {"losses": []}
        for name in parts.keys() & state.keys():
            parts[name].load_state_dict(state[name])
        losses, stepper = state["losses"], Stepper(optimizer, device, loss)
        for earlier in losses:
            training.record_loss(earlier)
        network.train()
        for epoch in range(len(losses), epochs):
            torch.manual_seed(training.seed * epochs + epoch)  # So that a resumed run drops out the same units.
            own = []
            for number, batch in enumerate(batches[epoch]):
                share = (epoch + number / len(batches[epoch])) / epochs
                training.progress(share, f"Epoch {epoch + 1} of {epochs}, on {device}")
                own.append(stepper.step(batch))
                schedule.step()
            losses.append(float(np.mean(own)))
            if not np.isfinite(losses[-1]):
                checkpoint.discard()
                raise BadInput(f"The loss grew without bound in epoch {epoch + 1}. Use a rate below {rate:g}.")
            checkpoint.save({"losses": losses} | {name: part.state_dict() for name, part in parts.items()})
            training.record_loss(losses[-1])
        network.eval()
