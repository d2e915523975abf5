"""A model is loaded from the hub or a folder. None of its own code is run, and its weights are read as tensors only."""

import hashlib
import pickle
from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from summarizers.encoders.names import PRIVBERT, PRIVBERT_SUBSTITUTE
from summarizers.encoders.stored import located, may_be_stored
from summarizers.errors import BadInput


def load_encoder(name: str, kind: Any, *, halved: bool = False, layers: int = 0) -> tuple[Any, Any]:
    """An encoder may also be one that the site has pre-trained."""
    with located(name) as place:
        return load_pretrained(name, kind, "encoder", halved=halved, layers=layers, place=place)


def load_pretrained(
    name: str, kind: Any, role: str, *, halved: bool = False, layers: int = 0, place: str = ""
) -> tuple[Any, Any]:
    """Return its tokenizer and itself. `kind` is one of transformers' Auto classes, and `role` what a message
    calls it. With `layers`, only that many of the lowest are loaded. `place` is where it lies, if not at its name.
    """
    place = place or name
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(place, trust_remote_code=False)
        if halved:
            config.num_hidden_layers = max(1, config.num_hidden_layers // 2)
        if layers:
            if layers > config.num_hidden_layers:
                raise BadInput(f"The {role} {name} has {config.num_hidden_layers} layers, and so no layer {layers}.")
            config.num_hidden_layers = layers
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
        return tokenizer, kind.from_pretrained(
            place, config=config, weights_only=True, trust_remote_code=False, dtype=torch.float32
        )
    except (OSError, ValueError, KeyError, ImportError, SafetensorError, pickle.UnpicklingError) as error:
        remedy = (
            "Check its name on huggingface.co and the network, or name a folder that holds it. "
            "A gated or private one needs HF_TOKEN on the worker."
        )
        if role == "encoder" and may_be_stored(name):
            remedy += " If another site pre-trained it, import its file under this name."
        if name == PRIVBERT:
            remedy = f"Name another: {PRIVBERT_SUBSTITUTE} has the same architecture."
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise BadInput(f"The {role} {name} cannot be loaded ({cause}). {remedy}") from None


def sampled_signature(model: torch.nn.Module) -> str:
    """Model files from 0.1.0 know their encoder by this hash of a sample of its weights."""
    digest = hashlib.sha256()
    for name, weights in model.named_parameters():
        if "pooler" not in name:  # Unused here, and drawn at random where a checkpoint lacks it.
            digest.update(weights.detach().flatten()[:4096].cpu().numpy().tobytes())
    return digest.hexdigest()


def signature_of(model: torch.nn.Module) -> str:
    """Return a hash of its weights, since a name on the hub or a folder may come to hold others."""
    digest = hashlib.sha256()
    for name, weights in model.named_parameters():
        if "pooler" not in name:
            digest.update(weights.detach().cpu().contiguous().numpy())
    return digest.hexdigest()


def split_specials(tokenizer: Any, texts: Sequence[str]) -> Iterator[tuple[list[int], list[int], list[int]]]:
    """Each text's own tokens, and the special ones that the model expects before and after them."""
    encoded = tokenizer(list(texts), return_special_tokens_mask=True)
    for ids, special in zip(encoded["input_ids"], encoded["special_tokens_mask"], strict=True):
        own = [at for at, flag in enumerate(special) if not flag]
        start, end = (own[0], own[-1] + 1) if own else (0, 0)
        yield ids[start:end], ids[:start], ids[end:]
