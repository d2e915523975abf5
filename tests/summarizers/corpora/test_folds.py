from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from summarizers.corpora import overlap
from summarizers.corpora.folds import assign_folds
from tests.support import DEMO, contract_of

TEXTS = {path.parent.name: path.read_text() for path in sorted(DEMO.glob("documents/*/*.md"))}
GROUPS = st.dictionaries(st.text("abcdefgh", min_size=1, max_size=3), st.sampled_from("uvwxyz0123456789"), max_size=40)


def test_services_with_near_identical_terms_or_a_stated_group_are_joined():
    texts = TEXTS | {"twin": TEXTS["dozewell"].replace("Dozewell", "Napper")}
    samples = {key: overlap.sample(overlap.phrases(contract_of(text))) for key, text in texts.items()}
    groups = overlap.group_services(samples.items(), {"chirrupo": "family", "snapdrift": "family"})
    assert {key: group for key, group in groups.items() if key != group} == {
        "twin": "dozewell",
        "snapdrift": "chirrupo",
    }


@settings(max_examples=300)
@given(st.lists(st.sets(st.integers(0, 25), max_size=15), min_size=1, max_size=8))
def test_the_index_finds_the_groups_that_comparing_every_pair_would(texts):
    joined = [[len(one & other) >= 0.6 * max(3, min(len(one), len(other))) for one in texts] for other in texts]
    components = connected_components(np.array(joined), directed=False)[1].tolist()
    samples = {str(number): np.array(sorted(text), dtype=np.uint64) for number, text in enumerate(texts)}
    groups = overlap.group_services(samples.items(), {})
    assert list(groups.values()) == [str(components.index(one)) for one in components]


def test_a_fingerprint_recognises_its_document_renamed_or_inside_a_longer_one():
    _, known = overlap.fingerprints(contract_of(TEXTS["snapdrift"] * 3, TEXTS["dozewell"]))
    renamed = TEXTS["dozewell"].replace("Dozewell", "Napper")
    assert overlap.resembles(overlap.phrases(contract_of(renamed, TEXTS["chirrupo"])), known)
    assert [key for key, text in TEXTS.items() if overlap.resembles(overlap.phrases(contract_of(text)), known)] == [
        "dozewell"
    ]


@given(GROUPS)
def test_a_group_is_never_split_and_folds_are_even(groups):
    folds = assign_folds(groups, 5)
    assert len({(group, folds[service]) for service, group in groups.items()}) == len(set(groups.values()))
    sizes = [list(folds.values()).count(fold) for fold in range(5)]
    assert max(sizes) - min(sizes) <= max(Counter(groups.values()).values(), default=0)


def test_a_new_group_joins_the_smallest_fold_and_the_others_stay():
    earlier = {"a": 0, "b": 0, "c": 2, "d": 2, "e": 1}
    assert assign_folds({key: key for key in "abcdef"}, 3, earlier) == earlier | {"f": 1}
