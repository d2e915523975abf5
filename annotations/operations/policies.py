from django.db import transaction

from annotations.accounts.models import User
from annotations.corpus.actions import copy_version
from annotations.corpus.filing import check_may_replace
from annotations.corpus.models import Contribution, Policy, PolicyVersion
from annotations.operations.deleting.texts import POLICY
from annotations.watching.actions import hand_over
from annotations.workbench.actions.projects import follow_new_versions
from summarizers.errors import BadInput


@transaction.atomic
def restore(user: User, version: PolicyVersion) -> None:
    """The version's text becomes the newest version, so the history keeps what came between."""
    check_may_replace(user, version.policy)
    copy_version(version, version.policy_id, user)
    follow_new_versions(user)


@transaction.atomic
def merge(user: User, policy: Policy, into: Policy) -> None:
    """The policy's versions become the newest of the other policy, and it is deleted."""
    for one in (policy, into):
        check_may_replace(user, one)
    if policy == into:
        raise BadInput("A policy cannot be merged with itself. Choose another.")
    if holders := POLICY.preview(policy).obstacles:
        raise BadInput(f"“{holders[0][0]}” uses {policy.full_title} as it is, so it cannot become a version.")
    for version in policy.versions.order_by("pk"):
        author = Contribution.objects.filter(version=version).first()
        copy = copy_version(version, into.pk, author.user if author else None)
        if copy.is_new:
            PolicyVersion.objects.filter(pk=copy.version.pk).update(created=version.created)
    hand_over(policy, into)
    POLICY.remove(policy)
    follow_new_versions(user)
