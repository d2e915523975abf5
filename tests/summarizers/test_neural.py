import subprocess
import sys

import numpy as np
import pytest
import torch

from summarizers.encoders import devices, packed, transformer
from summarizers.encoders.fitting import Stepper
from summarizers.errors import BadInput
from summarizers.systems.risk import cnn
from summarizers.systems.risk.validation import labelled, training_and_validation, undersample
from tests.summarizers.toy import invented_examples, save_tiny_encoder

TEXTS = ["Tea.", "We sell your records and warm bread on monday.", "All is well.", "Tea."]


@pytest.fixture
def encoder(tiny_encoder, tmp_path, monkeypatch):
    """With a cold cache, and a list of the batches that reach the model. They are padded, as on a GPU."""
    monkeypatch.setattr(packed, "ARCHITECTURES", ())
    monkeypatch.setenv("PRIVSUM_CACHE", str(tmp_path))
    encoder = transformer.Encoder(str(tiny_encoder))
    encoder.batches = []
    encoder.model.register_forward_pre_hook(
        lambda _, __, inputs: encoder.batches.append(inputs["input_ids"].shape), with_kwargs=True
    )
    return encoder


def one_at_a_time(encoder):
    with torch.no_grad():
        return np.array(
            [
                encoder.model(input_ids=torch.tensor([ids], device=encoder.device))[0][0].mean(0).cpu()
                for ids in encoder.tokenize(TEXTS, 99)
            ]
        )


def test_batches_are_sorted_by_length_and_give_each_text_its_own_vector(encoder, monkeypatch):
    monkeypatch.setattr(devices, "BATCH_TOKENS", {encoder.device.type: 12})
    vectors = encoder.text_vectors(TEXTS)
    assert encoder.batches == [(1, 12), (2, 6)]
    assert vectors == pytest.approx(one_at_a_time(encoder), abs=0.03)


def test_mixed_precision_stays_close_to_full(encoder, monkeypatch):
    monkeypatch.setattr(devices, "half_precision", lambda device: torch.bfloat16)
    seen = []
    encoder.model.encoder.layer[0].intermediate.register_forward_hook(lambda _, __, output: seen.append(output.dtype))
    vectors = encoder.text_vectors(TEXTS)
    assert seen == [torch.bfloat16]
    assert vectors == pytest.approx(one_at_a_time(encoder), abs=0.03)


def test_a_text_is_encoded_once_for_each_encoder(encoder, tmp_path):
    first = encoder.text_vectors(TEXTS)
    encoder.batches.clear()
    assert (encoder.text_vectors([*TEXTS, "Bread."])[:4] == first).all()
    assert encoder.batches == [(1, 4)]
    other = transformer.Encoder(str(save_tiny_encoder(tmp_path / "other", seed=1)))
    assert not np.allclose(other.text_vectors(TEXTS), first, atol=0.1)
    with pytest.raises(BadInput, match="other weights"):
        transformer.frozen_encoder(other.name, encoder.signature)


def test_a_batch_that_runs_out_of_memory_is_halved(encoder):
    limit = [1]

    def small_device(_, __, inputs):
        if len(inputs["input_ids"]) > limit[0]:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    encoder.model.register_forward_pre_hook(small_device, with_kwargs=True)
    vectors = encoder.text_vectors(TEXTS)
    assert [size for size, _ in encoder.batches] == [3, 1, 2, 1, 1]
    assert vectors == pytest.approx(one_at_a_time(encoder), abs=0.03)
    limit[0] = 0
    with pytest.raises(BadInput, match="smaller encoder"):
        encoder.text_vectors(["Bread."])


def test_a_training_step_in_halves_equals_the_whole():
    def step(limit):
        weight = torch.nn.Parameter(torch.tensor(1.0))

        def loss(numbers):
            if len(numbers) > limit:
                raise torch.OutOfMemoryError("CUDA out of memory.")
            return (weight * torch.tensor(numbers)).sum()

        return Stepper(torch.optim.SGD([weight], lr=0.1), torch.device("cpu"), loss).step(
            [1, 2, 3, 4, 5]
        ), weight.item()

    assert step(1) == pytest.approx(step(5)) == (3, pytest.approx(0.7))


def test_resampling_follows_the_papers_ratios_and_spares_the_validation_services():
    examples = invented_examples(10, 0)
    fitting, validation = training_and_validation(examples, 0)
    assert (len(fitting.texts), len(validation.texts)) == (160, 40)
    sample = undersample(labelled(examples), 2, 0)
    assert (~sample.risky).sum() == 2 * sample.risky.sum() == 2 * labelled(examples).risky.sum()

    risky = np.arange(44) < 4
    matrices = np.where(risky, np.arange(44) + 1, -9).astype(np.float16)[:, None, None] * np.ones((3, 2), np.float16)
    more, labels = cnn.oversample(matrices, risky, 0)
    assert (labels.sum(), (~labels).sum()) == (20, 40)
    assert more[labels].min() >= 1 and more[labels].max() <= 4 and len(np.unique(more[labels])) > 4


def test_an_encoder_that_cannot_be_loaded_gets_the_remedy(tmp_path):
    with pytest.raises(BadInput, match=r"cannot be loaded .* name a folder that holds it"):
        transformer.Encoder(str(tmp_path))


def test_a_device_that_is_not_here_lists_those_that_are(monkeypatch):
    monkeypatch.setenv("PRIVSUM_DEVICE", "cuda:99")
    with pytest.raises(BadInput, match=r"cuda:99 is not on this machine.*cpu"):
        devices.choose_device()


def test_without_the_neural_extra_default_works_and_a_neural_model_says_what_to_install():
    script = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name in ("torch", "transformers") else find(name, *rest)
from summarizers.systems.registry import RISK_MODELS
from summarizers.systems.risk.trained import default
print(default().card.method)
RISK_MODELS["cnn"].load()
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "contextual\n" and "BadInput: Neural models need the neural extra" in run.stderr
