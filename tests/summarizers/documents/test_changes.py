import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from summarizers.documents.changes import Change, changes, pieces, unchanged, wordings
from summarizers.documents.near_duplicates import families
from summarizers.documents.subsequences import common_subsequence
from tests.support import contract_of

VERSIONS = st.lists(st.sampled_from(["We keep it.", "We keep it all.", "You may go.", "Tea is at four.", "No."]))


@given(VERSIONS, VERSIONS)
def test_every_sentence_is_either_kept_letter_for_letter_or_listed_as_changed_once(old, new):
    kept, found = unchanged(old, new), list(changes(old, new))
    assert all(old[before] == new[after] for before, after in kept.items())
    assert sorted([*kept, *(one.old for one in found if one.old is not None)]) == list(range(len(old)))
    assert sorted([*kept.values(), *(one.new for one in found if one.new is not None)]) == list(range(len(new)))
    assert sorted(old) != sorted(new) or not found


@pytest.mark.parametrize("kinds", [3, 150, 5000])
def test_long_versions_keep_every_sentence_that_they_share(kinds):
    draw = random.Random(kinds)
    old = [f"Clause {draw.randrange(kinds)}." for _ in range(1000)]
    new = [f"Clause {draw.randrange(kinds)}." if draw.random() < 0.3 else one for one in old[400:] + old[:350]]
    kept, in_order = unchanged(old, new), sorted(common_subsequence(old, new).items())
    assert all(old[before] == new[after] for before, after in kept.items())
    assert len(kept) == len(set(kept.values())) == (Counter(old) & Counter(new)).total()
    assert [after for _, after in in_order] == sorted({after for _, after in in_order})


def test_in_a_long_policy_a_repeated_sentence_stays_in_its_own_section():
    """Its label goes with it. The first section loses its copy, so pairing copies in turn would shift them all."""
    old = [one for number in range(300) for one in (f"Section {number}.", f"We keep {number}.", "You may object.")]
    new = [one.replace("keep", "keep all") for one in old[:2] + old[3:]]
    assert unchanged(old, new) == {0: 0} | {at: at - 1 for at in range(3, 900) if at % 3 != 1}
    assert list(changes(old, new)) == [Change(2, None), Change(1, 1), *(Change(at, at - 1) for at in range(4, 900, 3))]


def test_a_rewording_is_paired_and_cut_where_it_differs():
    old, new = ["Hello.", "We do not sell data."], ["Hello.", "Ducks swim.", "We do sell data."]
    assert list(changes(old, new)) == [Change(None, 1), Change(1, 2)]
    assert [text.strip() for text, differs in pieces(old[1], new[2])[0] if differs] == ["not"]


def test_a_list_item_changes_with_its_lead_in():
    old, new = (contract_of(f"We {verb} share:\n- your name\n- your age").documents[0] for verb in ("never", "may"))
    assert unchanged(wordings(old.text, old.boundaries), wordings(new.text, new.boundaries)) == {}


def test_twins_differ_by_a_name_or_a_word_but_never_by_a_negation():
    clause = "{} may hand the list of your purchases to any company that {} for it {} your leave."
    texts = [
        clause.format("Acme", "asks", "with"),
        clause.format("Brill", "pays", "with"),
        clause.format("Brill", "asks", "without"),
        clause.format("Brill", "never asks", "with"),
        "Thank you.",
        "Thank you.",
    ]
    first, second, *others = dict(families(zip(range(6), texts, ["Acme", *["Brill"] * 5], strict=True))).values()
    assert first == second is not None and others == [None] * 4
