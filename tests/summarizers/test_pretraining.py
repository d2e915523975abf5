"""Further masked-language training, and the encoders that come of it."""

import hashlib
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from summarizers.encoders import masked_language, stored
from summarizers.encoders.masked_language import MaskedLanguageModel
from summarizers.encoders.pretrained import sampled_signature
from summarizers.encoders.transformer import Encoder, frozen_encoder
from summarizers.errors import BadInput
from summarizers.io import model_files
from summarizers.io.arrays import text_array
from summarizers.systems.pretraining import PretrainedEncoder, held_out_groups, loss_figures, pretrained
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.trained import Provenance
from tests.summarizers.toy import FILLER, invented_examples

EXAMPLES = invented_examples(12, 0)
SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}


class Stopped(Exception):
    pass


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """The files of the stored encoders, by name."""
    files = {}

    def find(name):
        return name in files and stored.StoredEncoder(hashlib.sha256(files[name]).hexdigest(), lambda: files[name])

    monkeypatch.setenv("PRIVSUM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(stored, "FINDERS", [find])
    return files


def with_head(folder, tiny_encoder, family="bert", **sizes):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    config = transformers.AutoConfig.for_model(family, **{"vocab_size": len(tokenizer), **SIZES, **sizes})
    torch.manual_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def pretrain(encoder, examples=EXAMPLES, seed=0, progress=lambda share, step: None, **options):
    settings = {"encoder": str(encoder), "epochs": 2, "rate": 0.01, "tokens": 32, "batch": 16, **options}
    with pretrained(Training(examples, seed, progress), settings, Provenance("toy", "hash")) as made:
        return made


def stop_at(wanted):
    def progress(share, step):
        if step.startswith(wanted):
            raise Stopped

    return progress


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "electra", "albert", "deberta-v2"])
def test_the_loss_is_the_one_that_transformers_gives(family, tmp_path, tiny_encoder):
    model = MaskedLanguageModel(with_head(tmp_path / "base", tiny_encoder, family), 32, 0)
    batch = model.masked([*model.windows(FILLER * 9), *model.windows("all is well")], seed=1)
    count = (batch["labels"] != -100).sum().item()
    ours = model.summed_loss(batch, range(len(batch["labels"]))).item()
    assert count and ours / count == pytest.approx(model.model(**batch).loss.item(), rel=1e-5)


def test_windows_hold_every_token_once_between_the_special_ones(tiny_encoder):
    model, text = MaskedLanguageModel(str(tiny_encoder), 16, 0), " ".join([FILLER] * 5)
    first, *own, last = model.tokenizer(text)["input_ids"]
    windows = model.windows(text)
    assert [token for window in windows for token in window[1:-1]] == own and model.windows(" ") == []
    assert all(len(window) <= 16 and (window[0], window[-1]) == (first, last) for window in windows)


def test_the_held_out_loss_falls_from_that_of_a_blind_guess(tmp_path, tiny_encoder):
    card = pretrain(with_head(tmp_path / "base", tiny_encoder), epochs=6).card
    before, _, fall = card.figures
    assert before.value == pytest.approx(np.log(len(transformers.AutoTokenizer.from_pretrained(tiny_encoder))), abs=0.1)
    assert fall.ci[0] > 0.1 and len(card.losses) == 6
    assert len(card.services) == 10 and not set(card.services) & set(held_out_groups(EXAMPLES))


def test_before_and_after_are_measured_on_the_same_masks(tmp_path, tiny_encoder):
    fall = pretrain(with_head(tmp_path / "base", tiny_encoder), epochs=1, rate=1e-7).card.figures[-1]
    assert fall.value == pytest.approx(0, abs=1e-4)


def test_held_out_text_changes_no_weight(tiny_encoder, site):
    held, other = held_out_groups(EXAMPLES), invented_examples(1, 5)[0].contract
    changed = [replace(one, contract=other) if one.service in held else one for one in EXAMPLES]
    site.update(one=pretrain(tiny_encoder).data, other=pretrain(tiny_encoder, changed).data)
    assert Encoder("one").signature == Encoder("other").signature


def test_the_loss_is_a_mean_over_tokens_and_not_over_services():
    figures = loss_figures(np.array([[4.0, 1], [9, 3], [0, 0]]), np.array([[3.0, 1], [3, 3], [0, 0]]))
    assert [one.value for one in figures] == pytest.approx([13 / 4, 6 / 4, 7 / 4])
    assert figures[-1].ci == pytest.approx([1 / 1, 6 / 3])


def test_an_encoder_without_a_head_claims_no_fall_and_a_lone_service_no_figure(tiny_encoder):
    assert [figure.name for figure in pretrain(tiny_encoder).card.figures] == ["Loss after"]
    assert pretrain(tiny_encoder, EXAMPLES[:1]).card.figures == []


def test_a_stopped_run_goes_on_and_ends_with_the_same_file(tiny_encoder, tmp_path, monkeypatch):
    unbroken, steps = pretrain(tiny_encoder), []
    monkeypatch.setattr(masked_language, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(Stopped):
        pretrain(tiny_encoder, progress=stop_at("Step 8 "))
    with pytest.raises(Stopped):  # Another seed has no use for that checkpoint.
        pretrain(tiny_encoder, seed=1, progress=stop_at("Step 1 "))
    resumed = pretrain(tiny_encoder, progress=lambda share, step: steps.append(step))
    assert next(step for step in steps if step.startswith("Step")).startswith("Step 8 ")
    assert resumed == unbroken and not list((tmp_path / "cache").iterdir())


def test_a_name_that_comes_to_hold_other_weights_gets_their_vectors(tiny_encoder, site):
    site["mine"] = pretrain(tiny_encoder).data
    first = frozen_encoder("mine")
    vectors = first.text_vectors([FILLER])
    assert not np.allclose(vectors, Encoder(str(tiny_encoder)).text_vectors([FILLER]), atol=0.01)
    site["mine"] = pretrain(tiny_encoder, seed=1).data
    assert not np.allclose(vectors, frozen_encoder("mine").text_vectors([FILLER]), atol=0.01)
    with pytest.raises(BadInput, match="other weights"):
        frozen_encoder("mine", first.signature)


def test_one_changed_weight_changes_the_signature_and_earlier_files_still_open(tiny_encoder):
    one, other = Encoder(str(tiny_encoder)), Encoder(str(tiny_encoder))
    other.model.embeddings.position_embeddings.weight.data[-1, -1] += 1
    assert one.signature != other.signature
    assert frozen_encoder(str(tiny_encoder), sampled_signature(one.model)).signature == one.signature


def test_a_second_training_remembers_the_first_and_holds_none_of_it_out(tiny_encoder, site):
    first, more = pretrain(tiny_encoder), invented_examples(1, 1)
    site["first"] = first.data
    assert set(pretrain("first", more).card.services) == {*first.card.services, more[0].service}
    everyone = [one.service for one in EXAMPLES]
    assert held_out_groups(EXAMPLES, everyone[1:]) == everyone[:1]


@pytest.mark.parametrize("file", ["../config.json", "modeling.py", "pytorch_model.bin"])
def test_a_file_with_a_path_or_code_in_it_is_refused(file, tmp_path):
    with pytest.raises(BadInput, match="damaged"):
        PretrainedEncoder.from_bytes(model_files.pack("{}", [], {f"folder.{file}": text_array("{}")}), "theirs")
    assert not list((tmp_path / "cache").iterdir())


def test_what_cannot_be_pre_trained_gets_the_remedy(tmp_path, tiny_encoder):
    sizes = {"decoder_layers": 1, "decoder_attention_heads": 2, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    with pytest.raises(BadInput, match="such as BERT"):
        pretrain(with_head(tmp_path / "bart", tiny_encoder, "bart", **sizes))
    with pytest.raises(BadInput, match="no text to train on"):
        pretrain(tiny_encoder, [])
