"""An encoder that the site pre-trained has read policies, and a report says if it is tested on any of them."""

from collections.abc import Iterator, Sequence

from annotations.experiments.models import Experiment
from annotations.inference.models import RiskModel
from summarizers.errors import listed
from summarizers.evaluation.leaks import seen_in_training
from summarizers.systems.system import System
from summarizers.types import Example
from workers.systems import known_to, pretrained_encoder


def pretraining_warnings(experiment: Experiment, systems: Sequence[System], tested: Sequence[Example]) -> Iterator[str]:
    """It saw no label, so the services stay in the test, as those that a public encoder has read do."""
    trained = {name: RiskModel.objects.get(pk=pk) for name, pk in experiment.trained.items()}
    encoders = dict.fromkeys(pretrained_encoder(system, trained.get(system.trained)) for system in systems)
    for encoder in filter(None, encoders):
        if seen := sorted(seen_in_training(known_to(encoder), tested)):
            yield (
                f"The encoder {encoder} was pre-trained on the text of {len(seen)} of the {len(tested)} test services, "
                f"though not on their labels: {listed(seen)}. It may do worse on new policies. For a fair test, lock "
                "a test split before pre-training, and test on that."
            )
