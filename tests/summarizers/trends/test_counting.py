from datetime import UTC, datetime

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from summarizers.errors import BadInput
from summarizers.trends.counting import Tally, Tracked, estimated, rank_of
from summarizers.trends.figures import figures
from summarizers.trends.findings import Subject
from summarizers.trends.groups import read_groups
from summarizers.trends.periods import periods_of
from summarizers.trends.results import PeriodRow, Prevalence, Row

KEYS = {"acme": "acme", "brill-io": "brill-io"}


def test_the_plot_holds_an_estimate_that_is_far_too_high_and_explains_a_groups_corrected_point():
    whole = Row("x", "2024", None, 200, 0.3, (0.24, 0.37), False, found=60, checked=0, missed=0, mistaken=0)
    group = Row("x", "2024", "A", 100, 0.1, (0.05, 0.2), True, found=60, checked=30, missed=0, mistaken=15)
    periods, cases = [PeriodRow("2024", "2024-12-31", 200, 200, 0)], [Subject("x", "They do x", "Cases")]
    ((_, figure),) = figures(Prevalence("d", "m", "year", False, [], 200, cases, periods, [whole, group]))
    assert figure.axes[-1].get_ylim()[1] > 0.6
    assert [one.get_text().split()[0] for one in figure.axes[0].get_legend().get_texts()] == ["Model's", "Corrected"]


def test_a_period_is_taken_at_its_end_and_the_last_where_the_history_ends():
    first, last = datetime(2023, 11, 5, tzinfo=UTC), datetime(2024, 4, 2, tzinfo=UTC)
    ends = {one.name: f"{one.moment:%m-%d %H}" for by in ("year", "quarter") for one in periods_of(first, last, by)}
    assert ends == {
        "2023": "12-31 23",
        "2024": "04-02 00",
        "2023-Q4": "12-31 23",
        "2024-Q1": "03-31 23",
        "2024-Q2": "04-02 00",
    }
    assert [one.name for one in periods_of(first, last, "month")][1:4] == ["2023-12", "2024-01", "2024-02"]


def test_an_unchecked_share_has_wilsons_interval():
    assert estimated(212, 66, []).ci == pytest.approx(proportion_confint(66, 212, method="wilson"))
    assert not estimated(212, 66, [(True, False)] * 9).checked


def tallied(verdicts, sizes, count=100):
    """The model finds it in every other service. The `verdicts` come in the random order."""
    tally, ranks = Tally(1, {"x": sizes}), sorted(rank_of("d", str(number)) for number in range(count))
    for at, rank in reversed(list(enumerate(ranks))):
        own = {("x", 0): verdicts[at]} if at < len(verdicts) and verdicts[at] is not None else {}
        tally.add(Tracked(rank, None, np.ones(1, bool), {"x": np.array([at % 2 == 0])}, own))
    return tally.share("x", (0, None))


def test_only_a_finished_draw_without_gaps_corrects_a_share():
    first = [False] * 12
    assert tallied(first[:11], [12]).checked == 0
    assert tallied([*first, True, True], [12, 15]).checked == 12
    assert tallied([*first, True, True, True], [12, 15]).checked == 15
    assert tallied(first, [30], count=12).checked == 12
    share = tallied(first, [12])
    assert (share.found, share.share, share.missed, share.mistaken) == (50, 0, 0, 6)


def test_the_services_before_the_first_that_changed_its_text_are_no_random_sample():
    assert tallied([*[False] * 20, None, *[False] * 9], [30]).checked == 0


@pytest.mark.parametrize(("size", "most"), [(100, 0.97), (30, 0.985)])
def test_a_corrected_interval_covers_the_truth_where_the_models_own_does_not(size, most):
    """A small sample's is a little wide, since it allows for mistakes that the sample did not show."""
    draw, covered, raw = np.random.default_rng(0), [], []
    for _ in range(1500):
        truth = draw.random(300) < draw.uniform(0.4, 0.7)
        model = np.where(truth, draw.random(300) < 0.5, draw.random(300) < 0.05)
        sample = draw.choice(300, size, replace=False)
        for own, answers in ((covered, list(zip(truth[sample], model[sample], strict=True))), (raw, [])):
            low, high = estimated(300, int(model.sum()), answers).ci
            own.append(low <= truth.mean() <= high)
    assert 0.93 <= np.mean(covered) <= most and np.mean(raw) < 0.01


@pytest.mark.parametrize(
    "table",
    [
        b"service,group\nAcme,Shops\nBrill.io,Games\n",
        "Our sectors\n\nCompany; Sector \r\n ACME ;Shops\r\n\r\nbrill io;Games\r\nAcme;shops\r\n".encode("utf-16"),
        b'{"service": "acme", "size": "Shops"}\n{"service": "brill-io", "size": "Games"}',
    ],
)
def test_groups_read_as_people_save_them(table):
    assert read_groups(table, "g", KEYS) == ({"acme": "Shops", "brill-io": "Games"}, [])


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        (b"service,group\nAcme,Shops\nacme,Games", "row 3: acme is in both 'Shops' and 'Games'"),
        (b"service,sector,country\nAcme,Shops,UK", "Call that column group"),
        (b"service,group\nZed,Shops", "gives no service of the dataset a group. It has Zed."),
    ],
)
def test_unclear_groups_are_refused(table, problem):
    with pytest.raises(BadInput, match=problem):
        read_groups(table, "g.csv", KEYS)
