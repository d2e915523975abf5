"""An archive of 14 services. Four train AI in words that the model knows, and three in words that it does not."""

from tests.histories import commit
from tests.summarizers.trends.support import TRAINS, policy

SLY = "Whatever you upload also teaches our robots how to write."
NO_SALE, SALE = "We do not sell your personal data.", "We sell your personal data."
ODD = "=Odd <b>& Co"
NAMES = [ODD, *(f"Shop {number:02}" for number in range(1, 14))]


def terms(name, *more):
    return {f"{name}/Terms of Service.md": policy(f"Welcome to the garden of {name[-2:]}.", *more)}


def write_archive(folder):
    """Shop 13 joins in 2023, and Shop 01 leaves in 2024."""
    commit(folder, "2022-03-01", {path: text for name in NAMES[:13] for path, text in terms(name, NO_SALE).items()})
    commit(folder, "2023-02-01", terms(ODD, SALE) | terms("Shop 13", TRAINS) | terms("Shop 01", NO_SALE, TRAINS))
    for name in NAMES[2:5]:
        commit(folder, "2023-06-01", terms(name, NO_SALE, SLY))
    commit(folder, "2024-02-01", terms("Shop 05", NO_SALE, TRAINS) | terms("Shop 06", NO_SALE, TRAINS))
    commit(folder, "2024-03-01", terms("Shop 02", NO_SALE, SLY, "The ducks have moved to the pond."))
    return commit(folder, "2024-05-01", {"Shop 01/Terms of Service.md": None})


def counts(results, group=None):
    return [(row["period"], row["found"], row["services"]) for row in results["rows"] if row["group"] == group]
