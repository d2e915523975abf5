"""Commands read a document without the site, and open the database only for a system that is not built in."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from annotations.inference.printing import Printed
from privsum_platform.home import may_have_database
from privsum_platform.site_encoders import open_site_for_encoders
from summarizers.documents.languages import language_of
from summarizers.errors import BadInput, unknown
from summarizers.systems import reading
from summarizers.systems.base import Context, Summarizer
from summarizers.systems.budget import Budget
from summarizers.systems.building import build
from summarizers.systems.categories.grouping import NO_CLASSIFIER, Groups, categories_of, chosen_by_group, groups_of
from summarizers.systems.output import REWRITES, warnings_in
from summarizers.systems.registry import CLASSIFIER, MULTILINGUAL, OUTPUTS, REWRITING, STORED
from summarizers.systems.risk.readability import foreign_warning
from summarizers.systems.risk.shipped.questions import unanswered
from summarizers.systems.system import System, parse_system
from summarizers.types import Contract, Document

if TYPE_CHECKING:
    from summarizers.systems.categories.classifier import Classifier
    from summarizers.systems.risk.trained import Trained


USUAL_BUDGET = Budget(6, "sentences")


@dataclass(frozen=True)
class Kit:
    system: System
    model: "Trained | None"
    summarizer: Summarizer
    classifier: "Classifier | None"

    @classmethod
    def of(cls, name: str, categories: str) -> Self:
        try:
            system, is_built_in = parse_system(name), True
            if system.trained == MULTILINGUAL and may_have_database():  # The site may have its own of that name.
                system, is_built_in = parse_system(name, _stored_names()), False
        except BadInput:
            if not may_have_database():
                raise
            system, is_built_in = parse_system(name, _stored_names()), False
        _check_usable(system)
        open_site_for_encoders(system.name)
        classifier = _classifier(categories, system) if categories or system.by_category else None
        if is_built_in:
            from summarizers.systems.risk.trained import shipped_with_package

            return cls(
                system, shipped_with_package(system.trained) if system.trained else None, build(system), classifier
            )
        from annotations.inference.actions import model_named
        from workers.cache import loaded
        from workers.systems import summarizer_for

        return cls(
            system, loaded(model_named(system.trained)) if system.trained else None, summarizer_for(system), classifier
        )

    @classmethod
    def for_classifying(cls, name: str, categories: str) -> Self:
        if (kit := cls.of(name, categories)).model is None:
            raise BadInput(f"{name} is a baseline, which gives no scores. Use default, or a model that you trained.")
        return kit

    def read(self, source: str, document: Document, budget: Budget | None) -> Printed:
        """Without a budget, the result has every sentence."""
        contract = Contract((document,))
        assessment, groups = self.model.read(contract) if self.model else None, self.groups(contract)
        verdicts = reading.Verdicts.of(assessment) if assessment else None
        shown = reading.show(contract, range(len(contract.sentences)), verdicts)
        if groups:
            shown = [replace(one, categories=categories_of(one.number, groups)) for one in shown]
        warning = foreign_warning(self.model.card, document.text) if self.model else ""
        foreign, language = [f"{source} {warning}"] if warning else [], language_of(document.text)
        unread, ocr = [(source, document.unread)] if document.unread else [], document.has_ocr
        printed = Printed(
            source, shown, reading.nothing_stood_out(shown), foreign, unread=unread, ocr=ocr, language=language
        )
        printed = replace(printed, names_subjects=bool(self.model and self.model.card.names_subjects))
        if budget is None:
            return printed
        output = self.summarizer.summarize(contract, budget, Context(assessment=assessment, groups=groups))
        chosen, warnings = output.sentences or [], warnings_in(output.details)
        return replace(
            printed,
            warnings=warnings,
            rewrites=output.details.get(REWRITES, ()),
            sentences=[shown[number] for number in chosen],
            merits=reading.merits(shown),
            usual=[shown[number] for number in output.usual or ()],
            unanswered=[] if output.usual is None or document.unread else unanswered(contract),
            sections=[(name, [shown[number] for number in own]) for name, own in chosen_by_group(chosen, groups or {})],
            written=[
                (line, None if at is None else shown[at])
                for line, at in zip(output.lines, output.nearest, strict=False)
            ],
        )

    def groups(self, contract: Contract) -> Groups | None:
        classifier = self.classifier
        return groups_of(contract, classifier.predict(contract), classifier.card.categories) if classifier else None


def _check_usable(system: System) -> None:
    if system.classifier and system.stored:
        raise BadInput(f"{system.name} is a category classifier. Name it with --categories.")
    if trainable := system.method or system.classifier or (system.baseline is REWRITING and REWRITING):
        raise BadInput(f"{system.name} must be trained first: privsum train {trainable.name} --dataset NAME.")
    if system.needs_training or system.is_ceiling or system.length_of or system.baseline is STORED[OUTPUTS]:
        raise BadInput(f"{system.name} needs labelled policies. Use it in privsum evaluate.")


def _stored_names() -> dict[str, str]:
    from privsum_platform.startup import open_site

    open_site()
    from annotations.inference.queries import stored_systems

    return stored_systems()


def _classifier(name: str, system: System) -> "Classifier":
    """Return the named classifier, or else the reader's."""
    names = [one for one, kind in _stored_names().items() if kind == CLASSIFIER] if may_have_database() else []
    if name and name not in names:
        raise unknown("category classifier", name, names)
    if names:
        from annotations.inference.queries import in_the_reader
        from workers.cache import loaded_classifier
        from workers.systems import practice_model

        if model := practice_model(name) if name else in_the_reader(CLASSIFIER):
            return loaded_classifier(model)
    raise BadInput(NO_CLASSIFIER.format(system.name))
