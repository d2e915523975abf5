from collections import Counter
from itertools import pairwise, permutations

import pytest
from hypothesis import given, settings
from hypothesis.strategies import integers

from summarizers.ratings.design import make_slots, williams_square


def gap(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


@pytest.mark.parametrize("conditions", range(2, 9))
def test_each_condition_takes_each_place_and_follows_each_other_equally_often(conditions):
    square = williams_square(conditions)
    places = Counter(place for row in square for place in enumerate(row))
    assert len(places) == conditions**2 and gap(places, places) == 0
    assert gap(Counter(pair for row in square for pair in pairwise(row)), list(permutations(range(conditions), 2))) == 0


@settings(max_examples=60)
@given(integers(1, 40), integers(1, 5), integers(0, 10), integers(2, 6), integers(0, 99))
def test_slots_are_as_balanced_as_their_numbers_allow(participants, each, spare, conditions, seed):
    policies, square = each + spare, williams_square(conditions)
    slots = make_slots(participants, each, policies, conditions, seed)
    trials = [trial for slot in slots for trial in slot]
    assert [len({trial.policy for trial in slot}) for slot in slots] == [each] * participants
    assert gap(Counter(trial.policy for trial in trials), range(policies)) <= 1
    assert gap(Counter(trial.order for trial in trials), square) <= 1
    for policy in range(policies):
        assert gap(Counter(trial.order for trial in trials if trial.policy == policy), square) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_in_the_articles_design_each_summary_is_seen_once_in_each_place(seed):
    slots = make_slots(12, 2, 8, 3, seed)
    seen = Counter((trial.policy, *place) for slot in slots for trial in slot for place in enumerate(trial.order))
    assert len(seen) == 8 * 3 * 3 and set(seen.values()) == {1}
    assert {slot[0].policy for slot in slots} == {slot[1].policy for slot in slots} == set(range(8))
