"""Every system by name. Forms and commands are built from these lists, which import nothing heavy."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

from summarizers.errors import BadInput, unknown

DEFAULT = "default"
Value = bool | int | float | str


@dataclass(frozen=True)
class Option:
    """Its type is its default's. A number lies within `limits`, and text among `choices` if there are any."""

    name: str
    default: Value
    help: str
    limits: tuple[float, float] = (-math.inf, math.inf)
    choices: tuple[str, ...] = ()

    def parse(self, text: str, system: str) -> Value:
        if isinstance(self.default, bool):
            if text.lower() not in ("true", "false"):
                raise BadInput(f"{system}: the option {self.name} is true or false, not {text!r}.")
            return text.lower() == "true"
        if isinstance(self.default, str):
            if self.choices and text not in self.choices:
                raise unknown(f"{self.name} of {system}:", text, self.choices)
            return text
        low, high = self.limits
        try:
            number = type(self.default)(text)
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            kind = "a whole number" if isinstance(self.default, int) else "a number"
            raise BadInput(f"{system}: the option {self.name} is {kind} from {low:g} to {high:g}, not {text!r}.")
        return number


@dataclass(frozen=True)
class Method:
    """A baseline, a risk model or a selection. `runs` is the least number of seeds that it is averaged over."""

    name: str
    description: str
    path: str
    options: tuple[Option, ...] = ()
    seeded: bool = False
    runs: int = 1
    reads_labels: bool = False
    # A baseline that writes from what its module's `learn` took from the training services, and extracts nothing.
    learns: bool = False
    has_case_head: bool = False

    def load(self) -> Any:
        return resolve_name(self.path)

    def settings(self, given: Mapping[str, Value]) -> dict[str, Value]:
        """This method's own options, with defaults for those not given."""
        return {option.name: given.get(option.name, option.default) for option in self.options}


def _by_name(*methods: Method) -> dict[str, Method]:
    return {method.name: method for method in methods}


ENCODER = Option("encoder", "sentence-transformers/all-MiniLM-L6-v2", "A Hugging Face encoder, by name or folder")
RISK_MODELS = _by_name(
    Method(
        "tfidf",
        "Logistic regression over words and word pairs",
        "summarizers.risk.tfidf:TfidfModel",
        (Option("c", 1.0, "Inverse strength of regularisation", (0.001, 1000)),),
        seeded=True,
    ),
    Method(
        "contextual",
        "Boosted trees over sentence scores, cases and context",
        "summarizers.risk.contextual:ContextualModel",
        (Option("encoder", "", "A Hugging Face encoder whose scores are added to the lexical ones"),),
        seeded=True,
        has_case_head=True,
    ),
    Method(
        "cnn",
        "Keymanesh et al.'s CNN over a frozen encoder",
        "summarizers.neural.cnn:CnnModel",
        (
            ENCODER,
            Option("epochs", 20, "Passes over the resampled sentences", (1, 1000)),
            Option("vectors", "pooled", "What -cf clusters", choices=("pooled", "tokens")),
        ),
        seeded=True,
    ),
    Method(
        "encoder",
        "A fine-tuned transformer",
        "summarizers.neural.finetuned:FineTunedModel",
        (
            ENCODER,
            Option("epochs", 2, "Passes over the sampled sentences", (1, 1000)),
            Option("rate", 5e-5, "Peak learning rate", (1e-7, 1)),
        ),
        seeded=True,
    ),
)

TEXT = (
    Option(
        "text", "quotes", "Score the sentences, or the plain lines that the reader shows", choices=("quotes", "plain")
    ),
)
SELECTIONS = _by_name(
    Method("rf", "the riskiest sentences", "summarizers.selection.risk_focused:select", TEXT),
    Method(
        "cf", "the riskiest sentence of each topic", "summarizers.selection.coverage_focused:select", TEXT, seeded=True
    ),
    Method("diverse", "one sentence for each kind of risk first", "summarizers.selection.diverse:select", TEXT),
)
# For a trained model that is named alone.
DEFAULT_SELECTION = "diverse"

BASELINES = _by_name(
    Method("lead", "The first sentences", "summarizers.baselines.lead:select"),
    Method(
        "random", "Random sentences, averaged over 10 runs", "summarizers.baselines.chance:select", seeded=True, runs=10
    ),
    Method("textrank", "The most central sentences", "summarizers.baselines.textrank:select"),
    Method("klsum", "The sentences that best match the policy's vocabulary", "summarizers.baselines.klsum:select"),
    Method(
        "common-cases",
        "The commonest risks, without reading the policy",
        "summarizers.baselines.common_cases:write",
        learns=True,
    ),
    Method(
        "upper-bound",
        "The sentences labelled risky: a ceiling, not a competitor",
        "summarizers.baselines.upper_bound:select",
        (Option("whole", False, "Return every risky sentence, whatever the budget"),),
        reads_labels=True,
    ),
)


@dataclass(frozen=True)
class System:
    """A baseline; or a risk model (a method to train, or a trained one by name) and perhaps a selection."""

    name: str
    baseline: Method | None = None
    method: Method | None = None
    trained: str = ""
    selection: Method | None = None
    options: Mapping[str, Value] = field(default_factory=dict)

    @property
    def methods(self) -> list[Method]:
        return [method for method in (self.baseline, self.method, self.selection) if method]

    @property
    def summarises(self) -> bool:
        return bool(self.baseline or self.selection)

    @property
    def is_ceiling(self) -> bool:
        return bool(self.baseline and self.baseline.reads_labels)

    @property
    def needs_training(self) -> bool:
        return bool(self.method or (self.baseline and self.baseline.learns))

    @property
    def is_neural(self) -> bool:
        return bool(self.settings.get("encoder"))

    @property
    def writes_plain_lines(self) -> bool:
        return self.settings.get("text") == "plain"

    @property
    def needs_cases(self) -> bool:
        return self.writes_plain_lines or self.selection is SELECTIONS["diverse"]

    @property
    def description(self) -> str:
        return "Already trained" if self.trained else self.methods[0].description

    @property
    def settings(self) -> dict[str, Value]:
        return {name: value for method in self.methods for name, value in method.settings(self.options).items()}

    @property
    def source(self) -> str:
        """Equal for systems that share one risk model, which is then trained once."""
        if not self.method:
            return self.trained or self.name
        own = {option.name for option in self.method.options}
        return self.method.name + _written({name: value for name, value in self.options.items() if name in own})


def system_names(trained: Collection[str] = ()) -> list[str]:
    models = dict.fromkeys([DEFAULT, *RISK_MODELS, *trained])
    return [*(model + suffix for model in models for suffix in ("", *(f"-{name}" for name in SELECTIONS))), *BASELINES]


def parse_system(text: str, trained: Collection[str] = ()) -> System:
    """Read `name` or `name:option=value:option=value`. `trained` names the stored models beside `default`."""
    name, *assignments = (part.strip() for part in text.split(":"))
    name = name.lower()
    bare = _bare_system(name, {DEFAULT, *trained})
    known = {option.name: option for method in bare.methods for option in method.options}
    options = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise BadInput(f"{text}: write each option as name=value, such as tfidf-rf:c=2.")
        if key not in known:
            raise unknown(f"option of {name}:", key, known)
        options[key] = known[key].parse(value, name)
    return System(name + _written(options), bare.baseline, bare.method, bare.trained, bare.selection, options)


def parse_systems(text: str, trained: Collection[str] = ()) -> list[System]:
    systems = {
        system.name: system for system in (parse_system(part, trained) for part in text.split(",") if part.strip())
    }
    if not systems:
        raise BadInput("Name at least one system, such as tfidf-rf or lead.")
    return list(systems.values())


def _bare_system(name: str, trained: Collection[str]) -> System:
    if name in BASELINES:
        return System(name, baseline=BASELINES[name])
    if name in trained:
        return System(name, trained=name, selection=SELECTIONS[DEFAULT_SELECTION])
    if name in RISK_MODELS:
        return System(name, method=RISK_MODELS[name])
    model, _, suffix = name.rpartition("-")
    if suffix in SELECTIONS and model in trained:
        return System(name, trained=model, selection=SELECTIONS[suffix])
    if suffix in SELECTIONS and model in RISK_MODELS:
        return System(name, method=RISK_MODELS[model], selection=SELECTIONS[suffix])
    raise unknown("system", name, system_names(sorted(trained)))


def _written(options: Mapping[str, Value]) -> str:
    def spell(value: Value) -> str:
        return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")

    return "".join(f":{name}={spell(value)}" for name, value in sorted(options.items()))
