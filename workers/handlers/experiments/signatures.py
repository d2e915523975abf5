from collections.abc import Iterable, Iterator

from annotations.inference.models import PracticeModel, RiskModel
from summarizers.extras import encoder_precision
from summarizers.systems.system import System
from workers.systems import practice_model, pretrained_encoder

# Workers may differ in this one signature, and a report then names all that they used.
PRECISION = "encoder precision"


def system_signature(system: System, risk_model: RiskModel | None = None, own: str = "") -> str:
    """`own` is its summarizer's signature."""

    def parts() -> Iterator[str]:
        yield from [f"model:{risk_model.sha256[:12]}"] if risk_model else []
        yield from (method.name for method in system.methods)
        if not (own and system.methods[0].name == "chat"):  # Whose own signature has all that bears on its replies.
            yield from (
                f"{name}:{value}" for name, value in system.settings.items() if value != "" and value is not False
            )
        yield from [own] if own else []
        if name := system.matcher or system.rewriter or (system.classifier and system.stored):
            model = practice_model(name)
            yield f"model:{model.sha256[:12]}|{model.card.method}"
            options = model.card.options
            yield from (f"{one}:{options[one]}" for one in ("encoder", "model", "checker") if options.get(one))
            yield f"trained on {model.card.dataset}, {model.card.trained_on}"
        if encoder := pretrained_encoder(system, risk_model):
            yield f"{encoder}:{encoder.sha256[:12]}"
            yield f"{encoder.card.options['encoder']}, pre-trained on {encoder.card.dataset}"

    return "|".join(parts())


def precision_signature(systems: Iterable[System], *models: RiskModel | PracticeModel | None) -> dict[str, str]:
    """It is empty if none of them runs an encoder."""

    def encodes(system: System) -> bool:
        if system.classifier and system.stored:
            return practice_model(system.stored).card.is_neural
        return bool(system.matcher or (not system.is_external and system.settings.get("encoder")))

    used = any(one.card.is_neural for one in models if one) or any(map(encodes, systems))
    return {PRECISION: encoder_precision()} if used else {}
