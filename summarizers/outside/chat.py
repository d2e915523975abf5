"""`chat`: a prompt, sent with each policy to an OpenAI-compatible endpoint."""

import hashlib
import re
from typing import Any

from summarizers.budget import Budget
from summarizers.output import Output
from summarizers.outside.chunks import condensed, words_for
from summarizers.outside.endpoint import Endpoint, message_in
from summarizers.outside.prompts import check_chat
from summarizers.outside.written import written
from summarizers.types import Example, Progress

# Some local models reason aloud before they answer.
THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)


class ChatWriter:
    trained_on = None

    def __init__(
        self, *, url: str, model: str, prompt: str, temperature: float, window: int, timeout: float, requests: int
    ) -> None:
        check_chat(model, prompt)
        self._endpoint, self._prompt, self._window = Endpoint(url, timeout, requests), prompt, window
        self._settings = {"model": model, "temperature": temperature}
        digest = hashlib.sha256(prompt.encode()).hexdigest()[:12]
        self.signature = (
            f"{self._endpoint.url}|model:{model}|temperature:{temperature:g}|window:{window}|prompt:{digest}"
        )

    def write(self, example: Example, budget: Budget, progress: Progress) -> Output:
        contract = example.contract
        exchanges: list[dict[str, Any]] = []

        def ask(text: str, length: Budget) -> str:
            values = {"{policy}": text, "{length}": str(length)}
            prompt = re.sub(r"\{policy}|\{length}", lambda name: values[name[0]], self._prompt)
            reply = self._endpoint.ask({**self._settings, "messages": [{"role": "user", "content": prompt}]}, progress)
            answer, model, ending = message_in(reply, self._endpoint.url)
            exchanges.append({"prompt": prompt, "model": model, "ending": ending, "reply": reply})
            return THOUGHTS.sub("", answer)

        text = condensed(
            [line for document in contract.documents for line in document.text.split("\n") if line.strip()],
            self._window,
            lambda line: len(line.split()),
            lambda parts, words: [ask(part, Budget(words, "words")) for part in parts],
            words_for(budget, contract),
        )
        answer = ask(text, Budget(budget.room(contract), "words" if budget.unit == "words" else "sentences"))
        return written(answer, contract, settings={"url": self._endpoint.url, **self._settings}, exchanges=exchanges)
