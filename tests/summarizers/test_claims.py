"""The shipped model's lines say only what their quotes say, and its summary puts what is unusual first."""

import csv
import re

import pytest

from privsum_platform.reading import Kit
from summarizers.documents.clauses import Clause
from summarizers.documents.readers import read_document
from summarizers.systems.base import Context
from summarizers.systems.budget import Budget
from summarizers.systems.building import build
from summarizers.systems.reading import merits
from summarizers.systems.risk.shipped.claims import _rules, claims
from summarizers.systems.risk.shipped.shares import counted
from summarizers.systems.risk.trained import default
from summarizers.systems.system import parse_system
from tests.support import contract_of, real_data

CLOSING = "account-closed-without-warning"
STOCK = (
    "You agree to indemnify and hold us harmless from any claim that arises from your use of the ferry. "
    "We may modify these terms at any time. We may terminate your account at any time for any reason. "
    "If we are acquired or merge, your personal information may be transferred to the new owner. "
    "We may transfer your personal information to other countries. "
)
TRAINS = "We may use your messages and photos to train our artificial intelligence models."


def read(text, budget=None):
    return Kit.of("default", "").read("a", read_document(text.encode(), "a.txt"), budget)


@pytest.mark.parametrize(
    ("key", "quote", "line"),
    [
        (CLOSING, "We may close your account.", "They can suspend or end your access"),
        (
            CLOSING,
            "We may close your account for any reason, with or without notice.",
            "They can suspend or end your access without warning and for any reason",
        ),
        (
            CLOSING,
            "We may close your account if you breach the rules, on thirty (30) days’ written notice.",
            "They can suspend or end your access, for instance if the rules are broken, with notice of thirty days",
        ),
        (
            CLOSING,
            "We may close your account without notice if you breach the rules.",
            "They can suspend or end your access without warning, for instance if the rules are broken",
        ),
        (
            CLOSING,
            "We may close your account for any reason, on ten days' notice.",
            "They can suspend or end your access for any reason, with notice of ten days",
        ),
        (CLOSING, "You may close your account whenever you like.", None),
        ("precise-location", "We collect a rough, non-precise location.", "They can get your location"),
        ("precise-location", "We collect your precise location.", "They can get your exact location"),
        ("precise-location", "We do not collect your precise location.", None),
        ("data-sold", "We may sell your data unless you opt out.", "They can sell your data, unless you opt out"),
        ("data-sold", "You have the right to know whether a firm will sell your data.", None),
        ("moral-rights-waived", "You waive any right to a paper receipt.", None),
        ("logs-kept-indefinitely", "We keep our logs for a fortnight.", None),
        ("data-sent-abroad", "Our ferries sail to many countries.", None),
        ("short-time-to-sue", "A claim must be filed within ONE (1) YEAR.", "You have only one year to bring a claim"),
        ("forced-arbitration", "As a last resort, you may invoke binding arbitration for your dispute.", None),
        ("data-brokers", "Our partners scan data broker sites and ask for removal from them.", None),
        ("trains-ai", TRAINS, "They can use your content or data to train AI"),
        ("trains-ai", "We do not use your messages to train AI models.", None),
        ("trains-ai", "You and your staff may use your fine-tuning data and the fine-tuned models.", None),
        ("trains-ai", "Our models may produce content that echoes such data as was used to train the models.", None),
        (
            "trains-ai",
            "If you have expressly opted in, we use your chats to train our models.",
            "They can use your content or data to train AI, if you allow it",
        ),
        ("trains-ai", "You may not use our content or such data to train AI models.", None),
        (
            "no-ai-training",
            "We do not use your messages to train AI models.",
            "They rule out some use of your content to train AI",
        ),
    ],
)
def test_a_line_has_a_qualifier_only_where_its_quote_has(key, quote, line):
    found = claims()[key].line(Clause("", quote))
    assert (found and found.text) == line


@pytest.mark.parametrize(
    ("key", "bears_it_out", "has_only_its_words"),
    [
        (
            "you-pay-their-legal-costs",
            "You will indemnify us against passengers' claims.",
            "If you charter a boat, Ferryco will indemnify you against passengers' claims.",
        ),
        (
            "data-used-for-advertising",
            "We use booking data to show targeted adverts.",
            "We count booking data, but we do not run targeted adverts.",
        ),
        (
            "browsing-history-seen",
            "Kind: browsing history. Collected: Yes.",
            "Kind: browsing history. Collected: No.",
        ),
        (
            "messages-read",
            "We may scan your direct messages for spam.",
            "We may limit your access to direct messages after a complaint.",
        ),
        (
            "profile-combined",
            "We combine booking data with data from ports.",
            "A relay prevents us from combining booking data with your name.",
        ),
        ("data-sold", "We sell booking data.", "To the extent that we sell booking data, write to the purser."),
        ("hidden-trackers", "We use page tags in our timetable.", "We collect the tags that you put on photos."),
        (
            "outside-cookies-unless-refused",
            "Third parties set cookies on the timetable.",
            "Your browser is set to refuse third-party cookies.",
        ),
        (
            "marketing-can-be-refused",
            "You can unsubscribe from our marketing.",
            "You will not be able to opt out of non-promotional sailing alerts.",
        ),
        (
            "content-stays-yours",
            "You keep ownership of your photos.",
            "You warrant that you own the rights in your photos.",
        ),
        (
            "no-ai-training",
            "We do not use your content to train AI models.",
            "We may use your content that does not name you to train AI models.",
        ),
        (
            "trains-ai",
            "We may use your content that does not name you to train AI models.",
            "We do not use your content to train AI models.",
        ),
        (
            "terms-change-without-notice",
            "We may change these terms without notice.",
            "We may change the fares without notice.",
        ),
        ("service-can-end", "We may discontinue the service.", "Customer may discontinue use of the service."),
        (
            "sensitive-inferences",
            "We infer your health from your bookings.",
            "You have a right to refuse tools that predict your health.",
        ),
        ("data-not-sold", "We do not sell your data.", "We do not sell the app to you."),
        (
            "browsing-history-seen",
            "Your browsing history is stored by us.",
            "Your browsing history is stored locally on the tablet.",
        ),
        ("data-not-sold", "We never sell booking data.", "We never sell children's booking data."),
        ("data-rights", "You can delete your data.", "How can you delete your data?"),
        ("breaches-reported", "We will tell you of a breach.", "We may try to tell you of a breach."),
    ],
)
def test_a_quote_with_a_cases_words_in_another_sense_gets_no_line(key, bears_it_out, has_only_its_words):
    assert claims()[key].line(Clause("", bears_it_out)) and not claims()[key].line(Clause("", has_only_its_words))


def test_a_policy_gets_no_merit_for_having_a_section():
    printed = read(
        "You have the right to lodge a complaint with a supervisory authority.\n\n"
        "We do not sell your personal information to third parties."
    )
    assert [one.severity for one in printed.sentences if one.line] == ["good", "good"]
    assert [one.case.key for one in merits(printed.sentences)] == ["data-not-sold"]


def test_ruling_out_some_training_is_no_merit_beside_training():
    promise = "We do not use your archived messages to train AI models."
    assert [one.case.key for one in merits(read(promise).sentences)] == ["no-ai-training"]
    assert not merits(read(f"{TRAINS}\n\n{promise}").sentences)


def test_an_item_under_a_denial_is_no_risk():
    assert claims()["precise-location"].line(Clause("We never collect:", "your precise location")) is None


def test_every_rule_is_of_a_known_case_and_term_and_every_risk_has_one():
    assert _rules()["cases"].keys() <= claims().keys()
    for claim in claims().values():
        assert set(claim.adds) <= {*_rules()["terms"], *_rules()["softeners"]}
        assert claim.needs or claim.case.classification == "neutral"
    assert {name.partition(" | ")[0] for name in counted()["cases"]} <= {case.key for case in default().card.cases}


def test_a_softened_risk_is_no_blocker_and_a_rule_of_conduct_is_no_risk():
    harsh, mild, rule = read(
        "We may remove any content that you post at any time, for any reason and without notice.\n\n"
        "We may remove any content that you post after giving you reasonable notice.\n\n"
        "You must not interfere with or disrupt the use and enjoyment of the ferry by other passengers."
    ).sentences
    assert (harsh.severity, mild.severity, rule.is_flagged) == ("blocker", "bad", False)


def test_a_line_with_a_qualifier_counts_only_the_services_that_have_that():
    rough, exact = read("We collect your location.\n\nWe collect your precise GPS location.").sentences
    assert exact.line == "They can get your exact location" and 0 < exact.share < rough.share


def test_the_summarys_text_has_the_denial_that_its_sentence_rests_on():
    contract = contract_of(
        "We do not warrant that (a) the ferry runs on time.\n(b) any errors or defects will be corrected."
    )
    context = Context(assessment=default().assess(contract))
    output = build(parse_system("default")).summarize(contract, Budget(1, "sentences"), context)
    assert output.text.startswith("We do not warrant that") and output.text.endswith("will be corrected.")


def test_the_unusual_comes_first_and_stock_clauses_are_usual_terms():
    printed = read(STOCK + TRAINS, Budget(1, "sentences"))
    ((_, (first,)),) = printed.parts
    assert first.sentence.text == TRAINS and re.fullmatch(r"1 in \d+ services has this", first.rarity)
    assert {one.case.key for one in printed.usual} >= {"you-pay-their-legal-costs", CLOSING}
    assert "Do they sell your data?" in printed.unanswered and not any("AI" in one for one in printed.unanswered)


@pytest.mark.parametrize("words", [10, 35, 60])
def test_a_budget_in_words_counts_the_lines_and_the_whole_clauses(words):
    printed = read(f"{STOCK}{TRAINS} However, you can opt out in the ferry's settings.", Budget(words, "words"))
    assert sum(len(f"{one.line} {one.clause.text}".split()) for one in printed.sentences) <= words
    assert bool(printed.sentences) == (words > 10)


def test_no_reported_sentence_gets_the_claim_that_it_must_not():
    overclaims = r"warning|any reason|without telling|exact|other companies|another country|moral|no end date"
    with (real_data("tosdr").parents[1] / "cases/summaries/claims.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            (shown,) = read(row["sentence"]).sentences
            assert not re.search(overclaims, shown.line), row
            assert not (shown.is_flagged and "risk to the reader" in row["must_not_claim"])
