import random

import pytest

from summarizers.trends.edits import has_other_amounts, is_reversed
from tests.summarizers.trends.support import ARBITRATES, TRAINS, changes_in, day, followed, policy
from tests.support import CLOSES, DEMO

VERBS = {"sell": "sold", "rent": "rented", "share": "shared", "disclose": "disclosed", "transfer": "transferred"}
THINGS = ["your personal data", "your email address", "your precise location", "your browsing history"]
ENDINGS = ["", " for advertising", " outside your country", " after you close your account"]
DENYING = [
    "We do not {verb} {thing}{end}.",
    "We don’t {verb} {thing}{end}.",
    "We never {verb} {thing}{end}.",
    "We will not {verb} {thing}{end}.",
    "We won't ever {verb} {thing}{end}.",
    "We no longer {verb} {thing}{end}.",
    "{Thing} is never {done}{end}.",
]
AFFIRMING = [
    "We {verb} {thing}{end}.",
    "We may {verb} {thing}{end}.",
    "We can also {verb} {thing}{end}.",
    "We sometimes {verb} {thing}{end}.",
    "We reserve the right to {verb} {thing}{end}.",
    "{Thing} may be {done}{end}.",
]


def test_planted_reversals_are_told_from_planted_rewordings():
    draw, wrong = random.Random(0), []
    policies = [path.read_text().split("\n\n") for path in sorted((DEMO / "documents").rglob("*.*"))]
    for number in range(120):
        (verb, done), thing = draw.choice(list(VERBS.items())), draw.choice(THINGS)
        words = {"verb": verb, "done": done, "thing": thing, "Thing": thing.capitalize(), "end": draw.choice(ENDINGS)}
        sides, is_reversal = draw.sample([DENYING, AFFIRMING], 2), number % 2 == 0
        forms = list(map(draw.choice, sides)) if is_reversal else draw.sample(sides[0], 2)
        old, new = (form.format(**words) for form in forms)
        lines = draw.choice(policies)
        # It may move, too.
        texts = ["\n\n".join([*lines[:at], one, *lines[at:]]) for one in (old, new) for at in [draw.randrange(2, 6)]]
        found = [one.change for one in followed(*texts).changes]
        told = [
            (one.is_reversal, one.before and old in one.before.text, one.after and new in one.after.text)
            for one in found
        ]
        wrong += [(old, new, found)] * (told != [(True, True, True)] * is_reversal)
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We never sell your data.", "We never sell your data, except to our partners."),
        ("We do not sell your personal information to anyone.", "We may sell personal information to ad partners."),
        ("We share it with your consent.", "We share it without your consent."),
        ("You grant us a revocable licence.", "You grant us an irrevocable licence."),
        ("We are liable for lost files.", "We are not liable for lost files."),
        ("We do not sell it, and we do not rent it.", "We do not sell it, and we rent it."),
        ("Identifiers | Sold | No", "Identifiers | Sold | Yes"),
    ],
)
def test_these_are_reversals_either_way(old, new):
    assert is_reversed(old, new) and is_reversed(new, old)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We do not share it without your consent.", "We share it only with your consent."),
        ("We will not share it unless you give permission.", "We share it where you give permission."),
        ("Do not resell our services.", "Resell our services."),
        ("If you don’t, we are not liable.", "We are not liable."),
        ("No, we only use it for billing.", "We only use it for billing."),
        ("You may not use it and may not accept these terms.", "You may not use it or accept these terms."),
        ("We do not share it other than as follows:", "We may share it as follows:"),
        ("We will not share your data with these partners.", "We may share your data with partners."),
        ("Check whether the use is not permitted.", "Check whether the use is permitted."),
        ("It needs consent, which is not to be withheld.", "It needs consent, not to be withheld."),
        ("Your profile is not public.", "Your profile is private."),
        ("Maps work when tracking is not turned on.", "Maps work when tracking is turned off."),
        ("Your page will stop being visible.", "Your page will no longer be visible."),
        ("We keep logs, including addresses.", "We keep logs, including but not limited to addresses."),
        ("No choice is made without care for you.", "Our choices are made with care for you."),
        ("See our policies on conduct.", "See our Prohibited policies on conduct."),
    ],
)
def test_these_are_not(old, new):
    assert not is_reversed(old, new) and not is_reversed(new, old)


def test_an_amount_counts_by_its_value():
    same = [
        ("thirty (30) days", "one month"),
        ("26 (twenty-six) months", "twenty-six (26) months"),
        ("$1,000", "$1000"),
    ]
    assert [pair for pair in same if has_other_amounts(*pair)] == []
    assert changes_in(*(policy(f"We keep your search logs for {days} days.") for days in (30, 90))) == [
        (1, "changed", "")
    ]


def test_a_risk_that_comes_and_goes_is_listed_and_its_rewording_is_not():
    reworded = "We can use your content for training our artificial intelligence models."
    texts = [policy(CLOSES, *more) for more in ([], [TRAINS], [reworded], [reworded, "Ducks are welcome here."], [])]
    assert changes_in(*texts) == [(1, "added", "trains-ai"), (4, "removed", "trains-ai")]
    spells = [(one.since, one.until, one.found.quote) for one in followed(*texts).spells if one.subject == "trains-ai"]
    assert spells == [(day(200), day(400), TRAINS), (day(400), day(800), reworded)]


def test_words_that_give_a_sentence_its_risk_are_shown_beside_the_old_ones():
    old = "We use your content to run and improve our services"
    (change,) = (one.change for one in followed(policy(f"{old}."), policy(f"{old} and to train our AI.")).changes)
    assert (change.kind, change.subject, change.before.text) == ("added", "trains-ai", f"{old}.")


def test_a_reversed_lead_in_is_one_change_and_a_denial_that_moves_into_it_is_none():
    def listing(lead_in, word=""):
        return policy(f"{lead_in}\n\n- {word}share your photos with advertisers;\n- {word}read your letters aloud.")

    assert [kind for _, kind, _ in changes_in(listing("Our staff will never:"), listing("Our staff will:"))] == [
        "changed"
    ]
    assert changes_in(listing("You agree that you will:", "not "), listing("You agree that you will not:")) == []


@pytest.mark.parametrize(
    ("has", "days", "listed"),
    [
        ("010101", [0, 10, 11, 12, 13, 14], [(1, "added")]),
        ("01010", [0, 10, 11, 12, 13], []),
        ("101", [0, 10, 30], []),
        ("010", [0, 10, 11], []),
        ("010", [0, 10, 20], [(1, "added"), (2, "removed")]),
        ("101", [0, 10, 400], []),
        ("010", [0, 10, 400], [(1, "added"), (2, "removed")]),
    ],
)
def test_a_page_that_goes_to_and_fro_is_listed_only_if_it_settles_on_something_new(has, days, listed):
    assert [one[:2] for one in changes_in(*(policy(*[TRAINS] * int(one)) for one in has), days=days)] == listed


def test_a_return_to_another_countrys_page_undoes_what_leaving_it_seemed_to_change():
    shared = [f"Bed number {number} is watered every morning." for number in range(30)]
    here, there = ([f"In {place}, gate number {number} is shut." for number in range(6)] for place in ("Kent", "Ohio"))
    texts = [policy(*shared, *here), policy(*shared, *there, ARBITRATES), policy(*shared, *here, "The ducks are back.")]
    assert changes_in(*texts[:2]) == [(1, "added", "forced-arbitration")] and changes_in(*texts) == []


def test_the_archives_own_doings_are_no_changes():
    assert changes_in(policy(), policy(ARBITRATES)) == [(1, "added", "forced-arbitration")]
    assert changes_in(policy(), policy(ARBITRATES), technical=[1]) == []
    rest = [f"The gardener waters bed number {number} every single morning." for number in range(100)]
    assert changes_in(policy(*rest, *rest, ARBITRATES), policy(*rest, *rest)) == [(1, "removed", "forced-arbitration")]
    assert changes_in(policy(*rest, *rest, ARBITRATES), policy(*rest, *rest[:30])) == []


def test_a_policy_counts_only_while_it_is_there_and_can_be_read():
    german = "Wir verarbeiten Ihre personenbezogenen Daten nur, soweit dies für den Betrieb der Seite nötig ist. " * 3
    course = followed(policy(TRAINS), german, policy(TRAINS), policy(TRAINS), days=[0, 10, 20, 40], removals=[30, 50])
    times = [(day(0), day(10)), (day(20), day(30)), (day(40), day(50))]
    assert course.read == [(one.since, one.until) for one in course.spells if one.subject == "trains-ai"] == times
    assert course.changes == []
