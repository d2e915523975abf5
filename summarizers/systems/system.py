from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from summarizers.entries import Value, parse_options, written
from summarizers.errors import BadInput, unknown
from summarizers.systems.base import Method
from summarizers.systems.external.prompts import address_of
from summarizers.systems.registry import (
    CHAT,
    CLASSIFIER,
    CLASSIFIERS,
    DEFAULT,
    DEFAULT_SELECTION,
    MATCHER,
    MULTILINGUAL,
    PRETRAINED,
    REWRITER,
    RISK,
    RISK_MODELS,
    SELECTIONS,
    STORED,
    WRITERS,
    risk_names,
    summarizers,
)

NAME_LENGTH = 250
# The kind of each stored name. A plain collection holds the names of risk models.
Stored = Mapping[str, str] | Collection[str]


@dataclass(frozen=True)
class System:
    """A system is a summarizer that stands alone, which is its `baseline`; or a category classifier; or a risk model (a
    method to train, or a trained one by name) and perhaps a selection. `stored` names any other kind of thing that a
    site holds.
    """

    name: str
    baseline: Method | None = None
    method: Method | None = None
    trained: str = ""
    selection: Method | None = None
    options: Mapping[str, Value] = field(default_factory=dict)
    classifier: Method | None = None
    stored: str = ""

    @property
    def methods(self) -> list[Method]:
        return [method for method in (self.baseline, self.method, self.selection, self.classifier) if method]

    @property
    def summarises(self) -> bool:
        return bool(self.baseline or self.selection)

    @property
    def is_ceiling(self) -> bool:
        return bool(self.baseline and self.baseline.reads_labels)

    @property
    def needs_training(self) -> bool:
        return bool(self.method or (self.baseline and self.baseline.learns) or (self.classifier and not self.stored))

    @property
    def is_neural(self) -> bool:
        named = self.settings.get("encoder") or self.matcher or self.rewriter
        return bool(named or any(method.neural for method in self.methods))

    @property
    def is_external(self) -> bool:
        return bool(self.baseline and self.baseline.external)

    @property
    def has_risk_model(self) -> bool:
        return bool(self.method or self.trained)

    @property
    def by_category(self) -> bool:
        return not self.is_external and bool(self.settings.get("by_category"))

    @property
    def matcher(self) -> str:
        return "" if self.is_external else str(self.settings.get("matcher", ""))

    @property
    def rewriter(self) -> str:
        """Return the name of the trained rewriter that words its lines, if it has one."""
        if self.selection and self.stored:
            return self.stored
        return "" if self.is_external else str(self.settings.get(REWRITER, ""))

    @property
    def length_of(self) -> str:
        return "" if self.is_external else str(self.settings.get("length_of", ""))

    @property
    def bare_name(self) -> str:
        return self.name.partition(":")[0]

    def with_options(self, **options: Value) -> "System":
        merged = {**self.options, **options}
        return replace(self, name=self.bare_name + written(merged), options=merged)

    @property
    def writes_plain_lines(self) -> bool:
        return bool(self.selection) and self.settings.get("text") == "plain"

    @property
    def writes_own_lines(self) -> bool:
        is_learnt = self.rewriter or (self.baseline and self.baseline.learns)
        return self.is_external or self.writes_plain_lines or bool(is_learnt)

    @property
    def needs_cases(self) -> bool:
        shows_lines = self.writes_plain_lines or bool(self.selection and self.rewriter)
        return shows_lines or self.selection in (SELECTIONS["diverse"], SELECTIONS["unusual"])

    @property
    def description(self) -> str:
        return "Already trained" if self.trained else self.methods[0].description

    @property
    def settings(self) -> dict[str, Value]:
        settings = {name: value for method in self.methods for name, value in method.settings(self.options).items()}
        if self.baseline and self.baseline.embeds and settings["matcher"]:
            del settings["encoder"]  # A matcher brings its own.
        return settings

    @property
    def source(self) -> str:
        """The source is equal for systems that share one risk model, which is then trained once."""
        if not self.method:
            return self.trained or self.name
        own = {option.name for option in self.method.options}
        return self.method.name + written({name: value for name, value in self.options.items() if name in own})


def system_names(stored: Stored = ()) -> list[str]:
    kinds = _kinds(stored)
    others = (name for name, kind in kinds.items() if kind in (*STORED, REWRITER))
    return [*risk_names([name for name in kinds if kinds[name] == RISK]), *summarizers(), *CLASSIFIERS, *others]


def parse_system(text: str, stored: Stored = ()) -> System:
    """Read `name` or `name:option=value:option=value`."""
    name, kinds = text.partition(":")[0].strip().lower(), _kinds(stored)
    bare = _bare_system(name, kinds)
    options = parse_options(text, *bare.methods)
    system = bare.with_options(**options)
    if system.matcher and kinds.get(system.matcher) != MATCHER:
        raise unknown("matcher", system.matcher, [name for name in kinds if kinds[name] == MATCHER])
    if system.matcher and "encoder" in options:
        raise BadInput(f"{name}: a matcher brings its own encoder. Leave out one of the two options.")
    if system.rewriter and kinds.get(system.rewriter) != REWRITER:
        raise unknown(REWRITER, system.rewriter, [name for name in kinds if kinds[name] == REWRITER])
    if system.rewriter and (system.writes_plain_lines or (bare.rewriter and REWRITER in options)):
        raise BadInput(f"{name}: {system.rewriter} words its lines. Leave out the option text or rewriter.")
    if bare.baseline is WRITERS[CHAT] and options.get("url"):
        address_of(str(options["url"]))  # Before a secret in it can be stored as part of the name.
    if len(system.name) > NAME_LENGTH:
        raise BadInput(f"{name} and its options take more than {NAME_LENGTH} characters. Save a long prompt by name.")
    return system


def parse_systems(text: str, stored: Stored = ()) -> list[System]:
    systems = {
        system.name: system for system in (parse_system(part, stored) for part in text.split(",") if part.strip())
    }
    if not systems:
        raise BadInput("Name at least one system, such as tfidf-rf or lead.")
    return list(systems.values())


def _kinds(stored: Stored) -> dict[str, str]:
    return {
        DEFAULT: RISK,
        MULTILINGUAL: RISK,
        **(stored if isinstance(stored, Mapping) else dict.fromkeys(stored, RISK)),
    }


def _bare_system(name: str, kinds: Mapping[str, str]) -> System:
    """A stored name comes first, so that a package which is installed later cannot change what it means."""
    kind = kinds.get(name)
    if kind == RISK:
        return System(name, trained=name, selection=SELECTIONS[DEFAULT_SELECTION])
    if kind == REWRITER:
        return System(name, trained=DEFAULT, selection=SELECTIONS[DEFAULT_SELECTION], stored=name)
    if kind == CLASSIFIER:
        return System(name, classifier=STORED[kind], stored=name)
    if kind == MATCHER:
        raise BadInput(f"{name} is a matcher, which a summarizer takes as an option: privbert-summ:matcher={name}.")
    if kind == PRETRAINED:
        raise BadInput(f"{name} is an encoder, which a system takes as an option: privbert-class:encoder={name}.")
    if kind:
        return System(name, baseline=STORED[kind], stored=name)
    if name in summarizers():
        return System(name, baseline=summarizers()[name])
    if name in CLASSIFIERS:
        return System(name, classifier=CLASSIFIERS[name])
    if name in RISK_MODELS:
        return System(name, method=RISK_MODELS[name])
    model, _, suffix = name.rpartition("-")
    if suffix in SELECTIONS and kinds.get(model) == RISK:
        return System(name, trained=model, selection=SELECTIONS[suffix])
    if suffix in SELECTIONS and model in RISK_MODELS:
        return System(name, method=RISK_MODELS[model], selection=SELECTIONS[suffix])
    raise unknown("system", name, system_names(kinds))
