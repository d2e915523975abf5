import numpy as np
import pytest
import torch
import transformers

from summarizers import extras
from summarizers.encoders import devices, packed
from summarizers.encoders.transformer import Encoder
from summarizers.errors import BadInput

TEXTS = ["Tea.", "We sell your records and warm bread on monday.", "All is well.", "Bread.", "", "all is well " * 9]
# Shorter than a step of keys, equal to one, just over, and the longest that fits. 1 is RoBERTa's padding.
SEQUENCES = [
    [(7 * at + start) % 30 for at in range(length)] for start, length in enumerate([60, 17, 16, 16, 5, 5, 1, 9])
]


def model_of(kind, **settings):
    """Its weights are large and it has biases, so that every part of a layer shows in the result."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
    config = transformers.AutoConfig.for_model(kind, vocab_size=30, max_position_embeddings=62, **sizes, **settings)
    model = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    for weights in model.parameters():
        weights += 0.2 * torch.randn_like(weights)
    return model


@pytest.fixture
def encoder(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVSUM_CACHE", str(tmp_path))
    monkeypatch.setenv("PRIVSUM_DEVICE", "cpu")
    monkeypatch.delenv("PRIVSUM_PRECISION", raising=False)
    return Encoder(str(tiny_encoder))


def one_at_a_time(encoder):
    with torch.no_grad():
        return np.array([encoder.model(torch.tensor([ids]))[0][0].mean(0) for ids in encoder.tokenize(TEXTS, 99)])


@pytest.mark.parametrize("onednn", [True, False])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 2e-5), (torch.bfloat16, 0.1)])
@pytest.mark.parametrize("kind", packed.ARCHITECTURES)
def test_each_sequence_gets_what_transformers_gives_it_alone(kind, dtype, tolerance, onednn, monkeypatch):
    if not onednn:
        monkeypatch.setattr(packed, "has_onednn", lambda: False)
    model = model_of(kind)
    assert packed.can_pack(model)
    for ids, rows in zip(SEQUENCES, packed.PackedModel(model, dtype)(SEQUENCES), strict=True):
        assert rows.numpy() == pytest.approx(model(torch.tensor([ids]))[0][0].numpy(), abs=tolerance)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_nothing_of_a_neighbour_leaks_into_a_sequence(dtype):
    forward = packed.PackedModel(model_of("bert"), dtype)
    one, other = (forward([[word] * 5, [3, 4, 5, 6, 7], [word] * 4])[1] for word in (8, 9))
    assert torch.equal(one, other)


@pytest.mark.parametrize(
    ("kind", "settings"), [("bert", {"hidden_act": "relu"}), ("bert", {"is_decoder": True}), ("mpnet", {})]
)
def test_a_model_that_computes_otherwise_is_left_to_transformers(kind, settings):
    assert not packed.can_pack(model_of(kind, **settings))


def test_batches_are_bounded_in_tokens_and_halved_when_memory_runs_out(encoder, monkeypatch):
    forward, tried, room = packed.PackedModel.__call__, [], [12]

    def in_little_memory(self, batch):
        tried.append(list(map(len, batch)))
        if sum(tried[-1]) > room[0]:
            torch.empty(2**60, dtype=torch.uint8)  # The allocator's own error.
        return forward(self, batch)

    monkeypatch.setattr(packed.PackedModel, "__call__", in_little_memory)
    monkeypatch.setattr(devices, "BATCH_TOKENS", {"cpu": 24})
    assert encoder.text_vectors(TEXTS[:5]) == pytest.approx(one_at_a_time(encoder)[:5], abs=0.03)
    assert tried == [[12, 6], [12], [6], [4, 4, 2]]
    with pytest.raises(BadInput, match="smaller encoder"):
        encoder.text_vectors(TEXTS)


def test_float32_can_be_asked_for_and_is_never_served_from_another_precisions_cache(encoder, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    quick = encoder.fresh_vectors(TEXTS)
    encoder.text_vectors(TEXTS), encoder.token_vectors(TEXTS, 9)
    assert extras.encoder_precision() == "bfloat16"

    monkeypatch.setenv("PRIVSUM_PRECISION", "float32")
    exact, encoder.passes = encoder.fresh_vectors(TEXTS), 0
    assert exact == pytest.approx(one_at_a_time(encoder), abs=1e-5) and (exact != quick).any()
    assert (encoder.text_vectors(TEXTS) == exact.astype(np.float16)).all()
    encoder.token_vectors(TEXTS, 9)
    assert encoder.passes == 2 * len(TEXTS)
    assert extras.encoder_precision() == extras.encoder_precision(training=True) == "float32"
    with devices.mixed_precision(encoder.device, training=True):
        assert (torch.ones(2, 2) @ torch.ones(2, 2)).dtype is torch.float32


def test_a_processor_without_bfloat16_keeps_32_bits(encoder, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    assert encoder.fresh_vectors(TEXTS) == pytest.approx(one_at_a_time(encoder), abs=1e-5)


def test_an_unknown_precision_lists_the_choices(encoder, monkeypatch):
    monkeypatch.setenv("PRIVSUM_PRECISION", "int8")
    with pytest.raises(BadInput, match=r"cannot be int8.*auto, float32"):
        encoder.text_vectors(TEXTS)


def test_fresh_vectors_follow_training(encoder):
    before = encoder.fresh_vectors(TEXTS)
    with torch.no_grad():
        encoder.model.encoder.layer[0].output.dense.bias[0] += 5
    assert encoder.fresh_vectors(TEXTS) == pytest.approx(one_at_a_time(encoder), abs=0.03)
    assert before != pytest.approx(one_at_a_time(encoder), abs=0.03)
