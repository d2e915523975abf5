from annotations.accounts.actions import end_access
from annotations.accounts.models import User
from annotations.labels.models import Label
from annotations.operations.deleting.preview import Deletion, Dependents, counted, named
from annotations.operations.people import ONLY_ADMIN, is_only_admin
from annotations.own_cases.models import Candidate
from annotations.trends.models import Question
from annotations.workbench.models import Project, QualityReport


def _preview(person: User) -> Dependents:
    kept = [f"{phrase}, under the name {_former(person)}" for phrase in _work_of(person)]
    return Dependents(
        lost=["Their account's name and password", *counted(token=person.tokens.all())],
        kept=[*kept, "Their name, wherever the audit log or a study's history has it"],
        obstacles=[(person, ONLY_ADMIN)] if is_only_admin(person) else [],
    )


def _remove(person: User) -> None:
    """Agreement figures need to know which labels had one author, so an author is made nameless."""
    end_access(person, password=True)
    if not _work_of(person):
        person.delete()
        return
    person.tokens.all().delete()
    QualityReport.objects.filter(project__members__user=person).delete()  # They have the name.
    nameless = User(pk=person.pk, username=_former(person), is_active=False, deleted=True)
    nameless.set_unusable_password()
    nameless.save()


def _work_of(person: User) -> list[str]:
    places = named("Their place in the projects", Project.objects.filter(members__user=person))
    kinds = {"label": Label.objects, "decision": Candidate.objects, "verdict": Question.objects}
    work = counted(**{noun: rows.filter(author=person) for noun, rows in kinds.items()})
    return [*work, *places]


def _former(person: User) -> str:
    return f"former member {person.pk}"  # No form accepts a name with spaces, so this one is free.


PERSON = Deletion("account", User.objects.filter(deleted=False), _preview, _remove, "operations:people")
