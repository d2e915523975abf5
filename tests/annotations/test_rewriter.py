"""A rewriter, from its pairs to its lines. Every sentence here was written for the tests."""

import pytest
import tokenizers
import torch
import transformers

import privsum
from annotations.datasets.queries import dataset_named
from annotations.datasets.snapshots import example_of
from annotations.inference.actions import submit_model_import, submit_training, use_in_reader
from annotations.inference.models import PracticeModel
from annotations.inference.printing import summaries_page
from annotations.inference.queries import file_of, stored_systems
from privsum_platform.reading import Kit
from summarizers.encoders.names import ENTAILER
from summarizers.errors import BadInput
from summarizers.evaluation.leaks import seen_in_training
from summarizers.io.tables import write_csv
from summarizers.systems.base import Context
from summarizers.systems.budget import Budget
from summarizers.systems.rewriting.checking import entailment, keeps_to
from summarizers.systems.rewriting.pairs import Pair, apart_from, as_sentence, pairs_of
from summarizers.systems.rewriting.rewriter import PROMPT, Rewriter
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.trained import default
from summarizers.systems.system import parse_system
from summarizers.types import Example, Reference
from tests.annotations.interchange.support import snapshot_of
from tests.annotations.test_experiments import row, run
from tests.support import CALM, CLOSES, POLICY, TRACKS, contract_of, finished, write_corpus
from workers.systems import known_to, summarizer_for

SELLS = "We sell your address to brokers, and to anyone else who pays. The office is shut on Sundays."
FEES = "Fees that have been paid are never refunded, whatever the cause."
PLAIN = {
    CLOSES: "They can end your account.",
    TRACKS: "Emails are tracking you.",
    SELLS: "They sell data.",
    FEES: "No fees are refunded.",
}
PAIRS = [Pair(clause, plain, clause) for clause, plain in PLAIN.items()]


@pytest.fixture(autouse=True)
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVSUM_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """An untrained T5, and checkers that find everything entailed, or nothing."""
    folder, specials = tmp_path_factory.mktemp("rewriter"), ["<pad>", "</s>", "<unk>"]
    known = specials + sorted(set(" ".join([PROMPT, *PLAIN, *PLAIN.values()]).split()))
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({one: at for at, one in enumerate(known)}, "<unk>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    words.post_processor = tokenizers.processors.TemplateProcessing("$A </s>", "$A </s> $B </s>", [("</s>", 1)])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", eos_token="</s>", unk_token="<unk>", model_max_length=64
    )
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4, "dropout_rate": 0.05}
    config = transformers.T5Config(vocab_size=len(known), decoder_start_token_id=0, **sizes)
    models = {"t5": transformers.T5ForConditionalGeneration(config)}
    small = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    for name, bias in {"yes": 9.0, "no": -9.0}.items():
        config = transformers.BertConfig(vocab_size=len(known), **small, id2label={0: "entailment", 1: "other"})
        models[name] = transformers.BertForSequenceClassification(config)
        models[name].classifier.bias.data = torch.tensor([bias, 0])
    for name, model in models.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder


def method(tiny, checker="yes", epochs=60):
    return f"rewriter:checker={tiny / checker}:epochs={epochs}:model={tiny / 't5'}:rate=0.02"


@pytest.fixture
def clauses(import_folder, tmp_path):
    (tmp_path / "pairs.csv").write_bytes(write_csv([["source", "reference"], *PLAIN.items()]))
    assert import_folder(tmp_path / "pairs.csv", "clauses").error == ""
    return dataset_named("clauses")


@pytest.fixture
def plain(clauses, tiny):
    assert finished(submit_training(method(tiny), clauses, "plain")).error == ""
    return PracticeModel.objects.get(name="plain")


def test_it_learns_from_references_titles_and_descriptions(import_folder, tmp_path):
    points = [
        ("acme", CLOSES, "bad", "Closing", "They terminate an account without any notice"),
        ("acme", TRACKS, "bad", "Tracking", "Ducks!"),
        ("acme", "The office is shut on Sundays.", "neutral", "Hours", ""),
    ]
    header = ("service", "quote", "classification", "case", "description")
    import_folder(write_corpus(tmp_path / "terms", {"acme/terms.txt": POLICY}, points, header))
    (tmp_path / "own.csv").write_bytes(write_csv([["service", "clause", "reference"], ["acme", TRACKS, "it s spying"]]))
    import_folder(tmp_path / "own.csv")
    assert {pair[:2] for pair in pairs_of(list(map(example_of, snapshot_of("terms").contracts.all())))} == {
        (CLOSES, "Closing."),
        (CLOSES, "They terminate an account without any notice."),
        (TRACKS, "Tracking."),
        (TRACKS, "It's spying."),
        ("The office is shut on Sundays.", "Hours."),
    }


def test_a_stock_line_is_met_eight_times_at_most():
    examples = [Example(f"s{n}", contract_of(f"We keep log {n}."), written=(Reference("Logs."),)) for n in range(20)]
    assert len(pairs_of(examples)) == 8


@pytest.mark.parametrize(
    ("written", "learnt"),
    [
        ("you re out if you don t pay.", "You're out if you don't pay."),
        ("Plan S is  free", "Plan S is free."),
        ("i ve read it", "I've read it."),
        ("we ll ask acme s staff in the u s to re send it", "We'll ask acme's staff in the u s to re send it."),
    ],
)
def test_punctuation_that_a_corpus_dropped_is_given_back(written, learnt):
    assert as_sentence(written) == learnt


def test_a_tested_clause_never_trains_however_it_is_punctuated():
    bare = "we may terminate your account at any time for any reason and without notice."
    assert apart_from(PAIRS, [bare, f"{CALM} {FEES}", SELLS.partition(" The")[0]]) == [PAIRS[1]]


def test_a_stopped_training_goes_on_to_the_same_weights(tiny):
    def train(progress):
        return Rewriter.train(PAIRS, Training([], 3, progress), model=str(tiny / "t5"), epochs=4, rate=0.01)

    def stop(share, message):
        if message.startswith("Epoch 3"):
            raise KeyboardInterrupt

    whole, messages = train(lambda *_: None), []
    whole.checkpoint.discard()
    with pytest.raises(KeyboardInterrupt):
        train(stop)
    resumed = train(lambda _, message: messages.append(message[:7]))
    assert messages == ["Epoch 3", "Epoch 4"] and resumed.generator.signature == whole.generator.signature


def test_a_number_that_the_clause_lacks_is_never_shown(tiny):
    found = [entailment(["We keep logs for 30 days."], f"Kept {days} days.", str(tiny / "yes")) for days in (3, 30)]
    assert found == [None, pytest.approx(1, abs=0.01)]


@pytest.mark.parametrize(
    ("source", "rewrite", "keeps"),
    [
        ("We may terminate your account.", "The service can end accounts.", True),
        ("We are not liable for lost files.", "You are responsible for the secrecy of your files.", False),
        ("Thanks for choosing our shop.", "They keep your data forever.", False),
        ("We do not sell your address.", "They sell your address.", False),
        ("If you are a robot, you may not log in.", "You may not log in.", False),
        ("Do not use the shop to sell fakes.", "Do not use the shop.", False),
        ("We wait thirty days.", "They wait three days.", False),
        ("We share it only if you consent.", "They share it.", False),
        ("We sell your address.", "They don't sell your address.", False),
        ("We never sell it, unless the firm is bought.", "They never sell it.", False),
        ("We never sell it, unless the firm is bought.", "They won't sell it unless they are bought.", True),
    ],
)
def test_a_rewrite_keeps_to_its_sources_words_denials_and_exceptions(source, rewrite, keeps):
    assert keeps_to(source, rewrite) == keeps


def test_a_line_that_is_spliced_from_two_sentences_is_passed_over(plain, monkeypatch):
    monkeypatch.setattr(Rewriter, "rewrites", lambda *_: ["They sell on Sundays.", "The office is shut."])
    summarizer = summarizer_for(parse_system("textrank:rewriter=plain", stored_systems()))
    output = summarizer.summarize(contract_of(SELLS), Budget(1, "sentences"), Context())
    assert (output.lines, output.nearest) == (["The office is shut."], [1])


@pytest.mark.slow
def test_the_real_checker_refuses_a_reversal_and_an_invention():
    texts = ["They do not sell your address.", "They read your messages.", "They sell your address."]
    assert [bool(entailment([SELLS], text, ENTAILER)) for text in texts] == [False, False, True]


def test_a_trained_one_rewrites_the_default_summary_and_names_each_source(plain):
    contract = contract_of(POLICY)
    system = parse_system("plain", stored_systems())
    printed = Kit(system, default(), summarizer_for(system), None).read(
        "policy.txt", contract.documents[0], Budget(2, "sentences")
    )
    assert printed.sourced == [(PLAIN[one], f"Rewritten from: {one}") for one in (CLOSES, TRACKS)]
    first = privsum.Summary("plain", printed, None).sentences[0]
    assert POLICY[first.nearest["start"] : first.nearest["end"]] == first.rewritten["clause"] == CLOSES
    page = summaries_page([printed], "plain", "2 sentences")
    assert f"Rewritten from: {TRACKS}" in page and "nearest" not in page.lower()


def test_without_an_entailed_rewrite_the_cases_line_or_else_the_quote_is_shown(plain, clauses, tiny, monkeypatch):
    contract = contract_of(CLOSES)
    context, budget = Context(assessment=default().read(contract)), Budget(1, "sentences")
    case_line = summarizer_for(parse_system("default:text=plain")).summarize(contract, budget, context).lines
    finished(submit_training(method(tiny, "no"), clauses, "doubted"))
    output = summarizer_for(parse_system("doubted", stored_systems())).summarize(contract, budget, context)
    assert (output.lines, output.details["rewrites"][0]["kind"]) == ([CLOSES], "quote")
    monkeypatch.setattr(Rewriter, "rewrites", lambda *_: ["They wait 30 days."])
    output = summarizer_for(parse_system("plain", stored_systems())).summarize(contract, budget, context)
    assert (output.lines, output.details["rewrites"][0]["kind"]) == (case_line, "case") and case_line != [CLOSES]


def test_a_clause_that_it_cannot_read_whole_is_quoted(plain):
    summarizer = summarizer_for(parse_system("textrank:rewriter=plain", stored_systems()))
    german = "Wir können Ihr Konto jederzeit und ohne Angabe von Gründen schließen, ohne Sie vorher zu benachrichtigen."
    for clause in (f"{CLOSES[:-1]}, {'or at some other time, ' * 20}unless you ask.", german):
        assert summarizer.summarize(contract_of(clause), Budget(1, "sentences"), Context()).lines == [clause]


def test_its_file_moves_to_another_name_and_keeps_its_guard(plain, tmp_path, admin_client):
    (tmp_path / "model.safetensors").write_bytes(file_of(plain))
    source = {"name": "model.safetensors", "path": str(tmp_path / "model.safetensors")}
    assert finished(submit_model_import(source, "copy")).error == ""
    copy = PracticeModel.objects.get(name="copy", kind="rewriter")
    summarizer = summarizer_for(parse_system("textrank:rewriter=copy", stored_systems()))
    assert summarizer.summarize(contract_of(SELLS), Budget(1, "sentences"), Context()).lines == [PLAIN[SELLS]]
    examples = [Example("a", contract_of(f"{CALM}\n\n{CLOSES.replace(',', '')}")), Example("b", contract_of(CALM))]
    assert seen_in_training(known_to(copy), examples) == {"a"}
    assert "Use in the reader" not in admin_client.get(copy.get_absolute_url()).text
    with pytest.raises(BadInput, match="shows no rewrites"):
        use_in_reader(copy, used=True)


def test_an_experiment_refuses_the_clauses_that_a_stored_one_learnt(plain, clauses):
    assert "plain was trained on all 4" in run(clauses, "textrank:rewriter=plain").job.error


def test_a_clause_that_it_learnt_from_a_long_policy_is_left_out_of_a_test(clauses, tiny, import_folder, tmp_path):
    policy = "\n\n".join([*(f"Shelf {number} holds {number * 7} jars of jam." for number in range(300)), CLOSES])
    import_folder(write_corpus(tmp_path / "terms", {"acme/terms.txt": policy}, [("acme", CLOSES, "bad", "Closing")]))
    assert finished(submit_training(method(tiny, epochs=1), dataset_named("terms"), "long")).error == ""
    experiment = run(clauses, "textrank:rewriter=long", metrics=(f"faithfulness:model={tiny / 'yes'}",))
    (left_out,) = (
        example_of(one) for one in experiment.snapshot.contracts.filter(service__key__in=experiment.left_out)
    )
    assert left_out.written[0].text == PLAIN[CLOSES]
    assert any("also chose textrank:rewriter=long's lines" in warning for warning in experiment.results.warnings)


def test_no_chosen_clause_is_lost_to_a_repeated_rewrite_or_parted_from_its_lead_in(plain, monkeypatch):
    monkeypatch.setattr(Rewriter, "rewrites", lambda *_: ["They sell data."])
    summarizer = summarizer_for(parse_system("textrank:rewriter=plain", stored_systems()))
    contract = contract_of("we sell maps.\n\nwe sell cups.\n\nwe never do the following:\n\n- sell your name\n")
    lines = summarizer.summarize(contract, Budget(3, "sentences"), Context()).lines
    assert lines == ["They sell data.", "we sell cups.", "we never do the following: sell your name"]


def test_an_experiment_trains_one_for_each_fold_and_counts_its_quotes(clauses, tiny, admin_client):
    experiment = run(clauses, f"{method(tiny)},{method(tiny, 'no', 1)},lead", (1, "sentences"), folds=2)
    trusting, doubting, _ = (system.name for system in experiment.plan.systems)
    written = experiment.outcomes.filter(summary__system=trusting)
    for outcome in written:  # It knows only the other fold's lines by heart.
        assert outcome.summary.text != example_of(outcome.contract).written[0].text
    assert len(written) == 4 and row(experiment, doubting, "rouge1", "written").mean > 0
    note = f"Of {doubting}'s 4 lines, over all its seeds and budgets, 0 are rewrites, 0 are their case's line and"
    assert f"{note} 4 are quotes." in experiment.results.warnings
    assert set(experiment.job.children.filter(title__contains="rewriter").values_list("queue", flat=True)) == {"gpu"}
    page = admin_client.get(f"{experiment.get_absolute_url()}policies/{written[0].contract_id}/").text
    assert "Quoted, and not rewritten." in page and "Nearest passage" not in page


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("default:rewriter=nobody", "nobody"),
        ("plain:text=plain", "words its lines"),
        ("plain:rewriter=plain", "words its lines"),
    ],
)
def test_a_rewriter_that_is_named_wrongly_is_refused(name, cause):
    with pytest.raises(BadInput, match=cause):
        parse_system(name, {"plain": "rewriter"})


def test_training_needs_something_to_learn_from(practices, tiny):
    assert "neither written references nor" in finished(submit_training(method(tiny), practices)).error
