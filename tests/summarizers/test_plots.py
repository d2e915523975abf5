import warnings

from summarizers.reports.model import Estimate, Table
from summarizers.reports.plots import interval_plot, plot_files


def test_a_name_that_the_font_lacks_is_spelt_in_latin_letters():
    names = ["中国", "Россия", "Österreich"]
    figure = interval_plot(
        Table("t", "Shares", ["Group", "Share"], [[name, Estimate(0.5, (0.4, 0.6))] for name in names])
    )
    with warnings.catch_warnings(action="error"):
        plot_files([("shares", figure)])
    assert [one.get_text() for one in figure.axes[0].get_yticklabels()] == ["ZhongGuo", *names[1:]]
