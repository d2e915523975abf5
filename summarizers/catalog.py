"""Every system by name. Forms and commands are built from these lists, which import nothing heavy."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import entry_points

from summarizers.errors import BadInput, unknown
from summarizers.methods import Method, Option, Value
from summarizers.outside.prompts import address_of

DEFAULT = "default"
PRIVBERT = "mukund/privbert"
PRIVBERT_SUBSTITUTE = "FacebookAI/roberta-base"
NAME_LENGTH = 250
SYSTEMS_ENTRY_POINT = "privsum.systems"
# The kinds of thing that a site stores under a name of the user's choosing.
RISK, CLASSIFIER, MATCHER, OUTPUTS, CHAT = "risk", "classifier", "matcher", "outputs", "chat"
# The kind of each stored name. A plain collection holds the names of risk models.
Stored = Mapping[str, str] | Collection[str]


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

BY_CATEGORY = Option("by_category", False, "Choose within each privacy practice", passed=False)
LENGTH_OF = Option("length_of", "", "For each policy, write as many words as this system did", passed=False)
TEXT = (
    Option(
        "text", "quotes", "Score the sentences, or the plain lines that the reader shows", choices=("quotes", "plain")
    ),
    BY_CATEGORY,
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
    Method("lead", "The first sentences", "summarizers.baselines.lead:select", (BY_CATEGORY, LENGTH_OF)),
    Method(
        "random",
        "Random sentences, averaged over 10 runs",
        "summarizers.baselines.chance:select",
        (BY_CATEGORY, LENGTH_OF),
        seeded=True,
        runs=10,
    ),
    Method("textrank", "The most central sentences", "summarizers.baselines.textrank:select", (BY_CATEGORY,)),
    Method(
        "klsum",
        "The sentences that best match the policy's vocabulary",
        "summarizers.baselines.klsum:select",
        (BY_CATEGORY,),
    ),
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


CLASSIFIERS = _by_name(
    Method(
        "svm-tfidf",
        "Linear SVMs over words and word pairs",
        "summarizers.categories.svm:TfidfSvm",
        (Option("c", 1.0, "Inverse strength of regularisation", (0.001, 1000)),),
        seeded=True,
    ),
    Method(
        "svm-word2vec",
        "Linear SVMs over mean word vectors",
        "summarizers.categories.svm:Word2VecSvm",
        (Option("vectors", "", "A Word2Vec or GloVe file. Without one, they are trained on the segments"),),
        seeded=True,
    ),
    Method(
        "privbert-class",
        "Two layers over a halved and frozen encoder",
        "summarizers.neural.privbert_class:PrivBertClass",
        (replace(ENCODER, default=PRIVBERT), Option("epochs", 40, "Passes over the segments", (1, 1000))),
        seeded=True,
    ),
    Method(
        "finetuned",
        "An encoder trained whole",
        "summarizers.neural.finetuned_categories:FineTunedCategories",
        (
            ENCODER,
            Option("epochs", 6, "Passes over the segments", (1, 1000)),
            Option("rate", 1e-4, "Peak learning rate. A base-size encoder wants about 3e-5", (1e-7, 1)),
        ),
        seeded=True,
    ),
)
MATCHING = Method(
    "privbert-summ",
    "A Siamese encoder, trained on articles to rank their candidate summaries",
    "summarizers.neural.matcher:Matcher",
    (
        replace(ENCODER, default=PRIVBERT),
        Option("epochs", 8, "Passes over the articles", (1, 1000)),
        Option("rate", 1e-4, "Learning rate", (1e-7, 1)),
        Option("gold_margin", 0.0, "By how much an article's own summary should lead each candidate", (0, 2)),
        Option("rank_margin", 0.01, "By how much a candidate should lead another, for each rank between them", (0, 2)),
    ),
)


def _embedding(encoder: str) -> tuple[Option, ...]:
    return (
        replace(ENCODER, default=encoder, passed=False),
        Option("matcher", "", "A trained matcher, whose embedding takes the encoder's place", passed=False),
        replace(BY_CATEGORY, default=True),
    )


PASSES = Option("passes", 48, "The most encoder passes for the candidates of one category", (0, 100_000))
CATEGORY_WISE = _by_name(
    Method(
        MATCHING.name,
        "In each category, the sentences whose embedding is nearest to the whole",
        "summarizers.matching.search:select",
        (*_embedding(PRIVBERT), PASSES),
        embeds=True,
    ),
    *(
        Method(
            f"{name.lower()}-kmeans",
            f"In each category, the sentence nearest to each centre of {name}'s vectors",
            "summarizers.matching.kmeans:select",
            _embedding(encoder),
            seeded=True,
            embeds=True,
        )
        for name, encoder in (("BERT", "google-bert/bert-base-uncased"), ("PrivBERT", PRIVBERT))
    ),
)

PROMPT = (
    "Summarise this privacy policy or terms of service in at most {length} of plain English. Put the greatest risks to "
    "the user first, state only what the text says, and write one sentence on each line.\n\n{policy}"
)
WRITERS = _by_name(
    Method(
        "seq2seq",
        "A Hugging Face sequence-to-sequence model",
        "summarizers.neural.seq2seq:Seq2SeqWriter",
        (
            Option("model", "facebook/bart-large-cnn", "By name or folder"),
            Option("prefix", "", "Put before the text. T5's own, if it has one"),
            Option("beams", 2, "The width of the search", (1, 32)),
        ),
        outside=True,
        neural=True,
    ),
    Method(
        CHAT,
        "A model behind an OpenAI-compatible endpoint",
        "summarizers.outside.chat:ChatWriter",
        (
            Option("url", "", "The address before /chat/completions. PRIVSUM_CHAT_URL, if left empty"),
            Option("model", "", "The model's id at that endpoint"),
            Option("prompt", PROMPT, "{policy} stands for the text, and {length} for the budget"),
            Option("temperature", 0.0, "0 makes replies as repeatable as the endpoint allows", (0, 2)),
            Option("window", 50_000, "The most words in a request. A longer policy is sent in parts", (200, 10**7)),
            Option("timeout", 120.0, "Seconds to wait for a reply", (0.1, 3600)),
            Option("requests", 500, "The most requests in one run, with retries", (0, 10**6)),
        ),
        outside=True,
    ),
)
STORED = {
    CLASSIFIER: Method("classifier", "Already trained", ""),
    OUTPUTS: Method(
        "uploaded",
        "Uploaded outputs",
        "summarizers.outside.uploaded:UploadedWriter",
        (Option("partial", False, "Leave out, for every system, the policies that it lacks", passed=False),),
        outside=True,
    ),
    CHAT: replace(WRITERS[CHAT], options=(), description="A saved prompt for a chat model"),
}


@cache
def summarizers() -> dict[str, Method]:
    """Those that need no risk model, with any that other packages register. Their code is not loaded here."""
    own = BASELINES | CATEGORY_WISE | WRITERS
    taken = {*own, *CLASSIFIERS, *_risk_names(())}
    path = "summarizers.outside.registered:RegisteredWriter"
    return own | {
        name: Method(name, f"From the package {point.dist and point.dist.name}", path, outside=True, any_options=True)
        for point in entry_points(group=SYSTEMS_ENTRY_POINT)
        if (name := point.name.lower()) not in taken
    }


@dataclass(frozen=True)
class System:
    """A summarizer that stands alone, which is its `baseline`; or a category classifier; or a risk model (a method to
    train, or a trained one by name) and perhaps a selection. `stored` names any other kind of thing that a site holds.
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
        return bool(self.settings.get("encoder") or self.matcher or any(method.neural for method in self.methods))

    @property
    def is_outside(self) -> bool:
        return bool(self.baseline and self.baseline.outside)

    @property
    def has_risk_model(self) -> bool:
        return bool(self.method or self.trained)

    @property
    def by_category(self) -> bool:
        return not self.is_outside and bool(self.settings.get("by_category"))

    @property
    def matcher(self) -> str:
        return "" if self.is_outside else str(self.settings.get("matcher", ""))

    @property
    def length_of(self) -> str:
        return "" if self.is_outside else str(self.settings.get("length_of", ""))

    @property
    def bare_name(self) -> str:
        return self.name.partition(":")[0]

    def with_options(self, **options: Value) -> "System":
        merged = {**self.options, **options}
        return replace(self, name=self.bare_name + _written(merged), options=merged)

    @property
    def writes_plain_lines(self) -> bool:
        return bool(self.selection) and self.settings.get("text") == "plain"

    @property
    def writes_own_lines(self) -> bool:
        return self.is_outside or self.writes_plain_lines or bool(self.baseline and self.baseline.learns)

    @property
    def needs_cases(self) -> bool:
        return self.writes_plain_lines or self.selection is SELECTIONS["diverse"]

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
        """Equal for systems that share one risk model, which is then trained once."""
        if not self.method:
            return self.trained or self.name
        own = {option.name for option in self.method.options}
        return self.method.name + _written({name: value for name, value in self.options.items() if name in own})


def system_names(stored: Stored = ()) -> list[str]:
    kinds = _kinds(stored)
    others = (name for name, kind in kinds.items() if kind in STORED)
    return [*_risk_names([name for name in kinds if kinds[name] == RISK]), *summarizers(), *CLASSIFIERS, *others]


def parse_system(text: str, stored: Stored = ()) -> System:
    """Read `name` or `name:option=value:option=value`. A value may hold colons, as an address does."""
    name, kinds = text.partition(":")[0].strip().lower(), _kinds(stored)
    bare = _bare_system(name, kinds)
    options = parse_options(text, *bare.methods)
    system = bare.with_options(**options)
    if system.matcher and kinds.get(system.matcher) != MATCHER:
        raise unknown("matcher", system.matcher, [name for name in kinds if kinds[name] == MATCHER])
    if system.matcher and "encoder" in options:
        raise BadInput(f"{name}: a matcher brings its own encoder. Leave out one of the two options.")
    if bare.baseline is WRITERS[CHAT] and options.get("url"):
        address_of(str(options["url"]))  # Before a secret in it can be stored as part of the name.
    if len(system.name) > NAME_LENGTH:
        raise BadInput(f"{name} and its options take more than {NAME_LENGTH} characters. Save a long prompt by name.")
    return system


def parse_options(text: str, *methods: Method) -> dict[str, Value]:
    """Those that follow the name."""
    name, colon, rest = (part.strip() for part in text.partition(":"))
    known = {option.name: option for method in methods for option in method.options}
    options: dict[str, Value] = {}
    for assignment in re.split(r":(?=\s*\w+\s*=)", rest) if colon else ():
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise BadInput(f"{text}: write each option as name=value, such as tfidf-rf:c=2.")
        if key not in known and not any(method.any_options for method in methods):
            raise unknown(f"option of {name}:", key, known)
        options[key] = known[key].parse(value, name) if key in known else value
    return options


def parse_systems(text: str, stored: Stored = ()) -> list[System]:
    systems = {
        system.name: system for system in (parse_system(part, stored) for part in text.split(",") if part.strip())
    }
    if not systems:
        raise BadInput("Name at least one system, such as tfidf-rf or lead.")
    return list(systems.values())


def _kinds(stored: Stored) -> dict[str, str]:
    return {DEFAULT: RISK, **(stored if isinstance(stored, Mapping) else dict.fromkeys(stored, RISK))}


def _risk_names(trained: Collection[str]) -> list[str]:
    models = dict.fromkeys([DEFAULT, *RISK_MODELS, *trained])
    return [model + suffix for model in models for suffix in ("", *(f"-{name}" for name in SELECTIONS))]


def _bare_system(name: str, kinds: Mapping[str, str]) -> System:
    """A stored name comes first, so that a package which is installed later cannot change what it means."""
    kind = kinds.get(name)
    if kind == RISK:
        return System(name, trained=name, selection=SELECTIONS[DEFAULT_SELECTION])
    if kind == CLASSIFIER:
        return System(name, classifier=STORED[kind], stored=name)
    if kind == MATCHER:
        raise BadInput(f"{name} is a matcher, which a summarizer takes as an option: privbert-summ:matcher={name}.")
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


def _written(options: Mapping[str, Value]) -> str:
    def spell(value: Value) -> str:
        return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")

    return "".join(f":{name}={spell(value)}" for name, value in sorted(options.items()))
