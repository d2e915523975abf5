"""Running one system on one contract."""

import hashlib

from summarizers.budget import Budget
from summarizers.catalog import System
from summarizers.risk.protocol import Assessment
from summarizers.types import Example


def summarize(
    system: System, example: Example, budget: Budget, assessment: Assessment | None, seed: int = 0
) -> list[int]:
    """The numbers of the chosen sentences, in document order. Only a ceiling is ever handed the labels."""
    method = system.baseline or system.selection
    if method is None:
        raise ValueError(f"{system.name} classifies and does not summarise")
    arguments: dict[str, object] = {**method.settings(system.options)}
    if method.seeded:
        # Each service draws its own numbers, whichever fold or worker it falls to.
        arguments["seed"] = int.from_bytes(hashlib.sha256(f"{seed}:{example.service}".encode()).digest()[:4])
    if method.reads_labels:
        arguments["judgements"] = example.judgements
    if system.selection:
        arguments["assessment"] = assessment
    return method.load()(example.contract, budget, **arguments)
