"""The texts that a summary is scored against."""

from collections.abc import Iterable

import numpy as np

from summarizers.types import Contract, Example


def lines_of(contract: Contract, numbers: Iterable[int]) -> str:
    return "\n".join(contract.sentences[number].text for number in numbers)


def quoted(example: Example) -> list[int]:
    """The risky sentences, with a repeated one counted once."""
    firsts: dict[str, int] = {}
    for number in np.flatnonzero(example.risky).tolist():
        firsts.setdefault(example.contract.sentences[number].wording, number)
    return list(firsts.values())


def references(example: Example, *, source: bool = False) -> dict[str, str]:
    """The contract itself, or else those that its labels give. One without any risk has neither."""
    if source:
        return {"source": lines_of(example.contract, range(len(example.contract.sentences)))}
    texts = {"quotes": lines_of(example.contract, quoted(example)), "plain": "\n".join(example.plain)}
    return {name: text for name, text in texts.items() if text}
