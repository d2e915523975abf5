from collections.abc import Collection
from dataclasses import replace
from functools import cache

from summarizers.encoders.names import ENTAILER, PRIVBERT, PRIVBERT_SUBSTITUTE
from summarizers.entries import Option, by_name, from_packages
from summarizers.systems.base import Method

DEFAULT, MULTILINGUAL = SHIPPED = "default", "multilingual"
SYSTEMS_ENTRY_POINT = "privsum.systems"
# The kinds of thing that a site stores under a name of the user's choosing.
RISK, CLASSIFIER, MATCHER, OUTPUTS, CHAT = "risk", "classifier", "matcher", "outputs", "chat"
REWRITER, PRETRAINED = "rewriter", "encoder"

ENCODER = Option("encoder", "sentence-transformers/all-MiniLM-L6-v2", "A Hugging Face encoder, by name or folder")
RISK_MODELS = by_name(
    Method(
        "tfidf",
        "Logistic regression over words and word pairs",
        "summarizers.systems.risk.tfidf:TfidfModel",
        (Option("c", 1.0, "Inverse strength of regularisation", (0.001, 1000)),),
        seeded=True,
    ),
    Method(
        "contextual",
        "Boosted trees over sentence scores, cases and context",
        "summarizers.systems.risk.contextual:ContextualModel",
        (Option("encoder", "", "A Hugging Face encoder whose scores are added to the lexical ones"),),
        seeded=True,
        has_case_head=True,
    ),
    Method(
        "cnn",
        "Keymanesh et al.'s CNN over a frozen encoder",
        "summarizers.systems.risk.cnn:CnnModel",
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
        "summarizers.systems.risk.finetuned:FineTunedModel",
        (
            ENCODER,
            Option("epochs", 2, "Passes over the sampled sentences", (1, 1000)),
            Option("rate", 5e-5, "Peak learning rate", (1e-7, 1)),
        ),
        seeded=True,
    ),
)
# The multilingual model's method. Its cases are PrivSum's own, so `make multilingual-model` alone trains it.
SUBJECTS = Method(
    "subjects",
    "Small heads over a frozen multilingual encoder",
    "summarizers.systems.risk.multilingual:MultilingualModel",
    (replace(ENCODER, default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),),
    seeded=True,
    has_case_head=True,
)

BY_CATEGORY = Option("by_category", False, "Choose within each privacy practice", passed=False)
LENGTH_OF = Option("length_of", "", "For each policy, write as many words as this system did", passed=False)
REWRITTEN_BY = Option(REWRITER, "", "A trained rewriter, which says each clause in plain English", passed=False)
TEXT = (
    Option(
        "text", "quotes", "Score the sentences, or the plain lines that the reader shows", choices=("quotes", "plain")
    ),
    BY_CATEGORY,
    REWRITTEN_BY,
)
SELECTIONS = by_name(
    Method("rf", "the riskiest sentences", "summarizers.systems.risk.selection.risk_focused:select", TEXT),
    Method(
        "cf",
        "the riskiest sentence of each topic",
        "summarizers.systems.risk.selection.coverage_focused:select",
        TEXT,
        seeded=True,
    ),
    Method(
        "diverse", "one sentence for each kind of risk first", "summarizers.systems.risk.selection.diverse:select", TEXT
    ),
    Method(
        "unusual", "whole clauses, the rarest risks first", "summarizers.systems.risk.selection.unusual:select", TEXT
    ),
)
# For a trained model that is named alone.
DEFAULT_SELECTION = "unusual"

BASELINES = by_name(
    Method("lead", "The first sentences", "summarizers.systems.baselines.lead:select", (BY_CATEGORY, LENGTH_OF)),
    Method(
        "random",
        "Random sentences, averaged over 10 runs",
        "summarizers.systems.baselines.chance:select",
        (BY_CATEGORY, LENGTH_OF),
        seeded=True,
        runs=10,
    ),
    Method(
        "textrank",
        "The most central sentences",
        "summarizers.systems.baselines.textrank:select",
        (BY_CATEGORY, REWRITTEN_BY),
    ),
    Method(
        "klsum",
        "The sentences that best match the policy's vocabulary",
        "summarizers.systems.baselines.klsum:select",
        (BY_CATEGORY,),
    ),
    Method(
        "common-cases",
        "The commonest risks, without reading the policy",
        "summarizers.systems.baselines.common_cases:CommonCases",
        learns=True,
    ),
    Method(
        "common-reference",
        "The commonest written reference, without reading the text",
        "summarizers.systems.baselines.common_reference:CommonReference",
        learns=True,
        learns_references=True,
    ),
    Method(
        "upper-bound",
        "The sentences labelled risky: a ceiling, not a competitor",
        "summarizers.systems.baselines.upper_bound:select",
        (Option("whole", False, "Return every risky sentence, whatever the budget"),),
        reads_labels=True,
    ),
)


CLASSIFIERS = by_name(
    Method(
        "svm-tfidf",
        "Linear SVMs over words and word pairs",
        "summarizers.systems.categories.svm:TfidfSvm",
        (Option("c", 1.0, "Inverse strength of regularisation", (0.001, 1000)),),
        seeded=True,
    ),
    Method(
        "svm-word2vec",
        "Linear SVMs over mean word vectors",
        "summarizers.systems.categories.svm:Word2VecSvm",
        (Option("vectors", "", "A Word2Vec or GloVe file. Without one, they are trained on the segments"),),
        seeded=True,
    ),
    Method(
        "privbert-class",
        "Two layers over a halved and frozen encoder",
        "summarizers.systems.categories.privbert_class:PrivBertClass",
        (replace(ENCODER, default=PRIVBERT), Option("epochs", 40, "Passes over the segments", (1, 1000))),
        seeded=True,
    ),
    Method(
        "finetuned",
        "An encoder trained whole",
        "summarizers.systems.categories.finetuned:FineTunedCategories",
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
    "summarizers.systems.matching.matcher:Matcher",
    (
        replace(ENCODER, default=PRIVBERT),
        Option("epochs", 8, "Passes over the articles", (1, 1000)),
        Option("rate", 1e-4, "Learning rate", (1e-7, 1)),
        Option("gold_margin", 0.0, "By how much an article's own summary should lead each candidate", (0, 2)),
        Option("rank_margin", 0.01, "By how much a candidate should lead another, for each rank between them", (0, 2)),
        Option("signal", "rouge", "What orders the candidates: ROUGE, or content units", choices=("rouge", "pyramid")),
    ),
)
PRETRAINING = Method(
    "pretrain",
    "An encoder's masked-language training, continued on policies",
    "summarizers.encoders.masked_language:MaskedLanguageModel",
    (
        replace(ENCODER, default=PRIVBERT_SUBSTITUTE),
        Option("epochs", 3, "Passes over the policies", (1, 1000)),
        Option("rate", 5e-5, "Peak learning rate", (1e-7, 1)),
        Option("tokens", 512, "The most tokens in a window, if the encoder takes so many", (16, 8192)),
        Option("batch", 16, "Windows in a step", (1, 8192)),
    ),
    seeded=True,
)


def _embedding(encoder: str) -> tuple[Option, ...]:
    return (
        replace(ENCODER, default=encoder, passed=False),
        Option("matcher", "", "A trained matcher, whose embedding takes the encoder's place", passed=False),
        replace(BY_CATEGORY, default=True),
    )


PASSES = Option("passes", 48, "The most encoder passes for the candidates of one category", (0, 100_000))
CATEGORY_WISE = by_name(
    Method(
        MATCHING.name,
        "In each category, the sentences whose embedding is nearest to the whole",
        "summarizers.systems.matching.search:select",
        (*_embedding(PRIVBERT), PASSES),
        embeds=True,
    ),
    *(
        Method(
            f"{name.lower()}-kmeans",
            f"In each category, the sentence nearest to each centre of {name}'s vectors",
            "summarizers.systems.matching.kmeans:select",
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
WRITERS = by_name(
    Method(
        "seq2seq",
        "A Hugging Face sequence-to-sequence model",
        "summarizers.systems.external.seq2seq:Seq2SeqSummarizer",
        (
            Option("model", "facebook/bart-large-cnn", "By name or folder"),
            Option("prefix", "", "Put before the text. T5's own, if it has one"),
            Option("beams", 2, "The width of the search", (1, 32)),
        ),
        external=True,
        neural=True,
    ),
    Method(
        CHAT,
        "A model behind an OpenAI-compatible endpoint",
        "summarizers.systems.external.chat:ChatSummarizer",
        (
            Option("url", "", "The address before /chat/completions. PRIVSUM_CHAT_URL, if left empty"),
            Option("model", "", "The model's id at that endpoint"),
            Option("prompt", PROMPT, "{policy} stands for the text, and {length} for the budget"),
            Option("temperature", 0.0, "0 makes replies as repeatable as the endpoint allows", (0, 2)),
            Option("window", 50_000, "The most words in a request. A longer policy is sent in parts", (200, 10**7)),
            Option("timeout", 120.0, "Seconds to wait for a reply", (0.1, 3600)),
            Option("requests", 500, "The most requests in one run, with retries", (0, 10**6)),
        ),
        external=True,
    ),
)
REWRITING = Method(
    REWRITER,
    "A sequence-to-sequence model, fine-tuned to say a clause in plain English",
    "summarizers.systems.rewriting.rewriter:Rewriter",
    (
        Option("model", "google/flan-t5-small", "The model that it starts from, by name or folder"),
        Option("epochs", 3, "Passes over the pairs", (1, 1000)),
        Option("rate", 5e-4, "Peak learning rate", (1e-7, 1)),
        Option("checker", ENTAILER, "The entailment model that checks each rewrite", passed=False),
    ),
    neural=True,
    seeded=True,
    learns=True,
)
TRAINABLE = RISK_MODELS | CLASSIFIERS | by_name(REWRITING, PRETRAINING)
STORED = {
    CLASSIFIER: Method("classifier", "Already trained", ""),
    OUTPUTS: Method(
        "uploaded",
        "Uploaded outputs",
        "summarizers.systems.external.uploaded:UploadedSummarizer",
        (Option("partial", False, "Leave out, for every system, the policies that it lacks", passed=False),),
        external=True,
    ),
    CHAT: replace(WRITERS[CHAT], options=(), description="A saved prompt for a chat model"),
}


def risk_names(trained: Collection[str]) -> list[str]:
    models = dict.fromkeys([*SHIPPED, *RISK_MODELS, *trained])
    return [model + suffix for model in models for suffix in ("", *(f"-{name}" for name in SELECTIONS))]


@cache
def summarizers() -> dict[str, Method]:
    """Return those that need no risk model, with any that other packages register. Their code is not loaded here."""
    own = BASELINES | CATEGORY_WISE | WRITERS | by_name(REWRITING)
    taken = {*own, *CLASSIFIERS, *risk_names(())}
    path = "summarizers.systems.external.registered:RegisteredSummarizer"
    others = from_packages(SYSTEMS_ENTRY_POINT, taken)
    return own | by_name(*(Method(*other, path, external=True, any_options=True) for other in others))
