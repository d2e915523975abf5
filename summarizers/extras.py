from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from summarizers.errors import BadInput

NEURAL_PACKAGES = ("torch", "transformers", "imblearn")


def has_neural() -> bool:
    return all(map(find_spec, NEURAL_PACKAGES))


def how_to_get_neural() -> str:
    is_checkout = (Path(__file__).parents[1] / "Makefile").exists()
    command = "make run NEURAL=1" if is_checkout else "pip install '.[neural]'"
    return f"To install it, run `{command}` in PrivSum's checkout."


def require_neural() -> None:
    if not has_neural():
        raise BadInput(f"Neural models need the neural extra. {how_to_get_neural()}")


def encoder_precision(*, training: bool = False) -> str:
    """Return what encoders compute in on this machine. It loads PyTorch, so ask only once an encoder has run."""
    return load("summarizers.encoders.devices:precision_name")(training=training)


def load(path: str) -> Any:
    """Return what `module:name` names. If its module needs the neural extra, which is absent, the error says so."""
    try:
        return resolve_name(path)
    except ModuleNotFoundError as error:
        if error.name in NEURAL_PACKAGES:
            require_neural()
        raise
