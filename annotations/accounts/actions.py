"""The link that makes a site's first admin. It is signed with the secret key, and dies once there is one."""

from datetime import timedelta

from django.core import signing
from django.db import transaction

from annotations.accounts.models import User
from summarizers.errors import BadInput

SIGNER_SALT = "first-admin"
LINK_LIFETIME = timedelta(days=7)


def has_admin() -> bool:
    return User.objects.filter(is_staff=True).exists()


def first_admin_token() -> str:
    return signing.TimestampSigner(salt=SIGNER_SALT, sep=".").sign("admin")


def check_first_admin_token(token: str) -> None:
    if has_admin():
        raise BadInput("This link has been used: the site has an admin. Sign in instead.")
    try:
        signing.TimestampSigner(salt=SIGNER_SALT, sep=".").unsign(token, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        raise BadInput("This link is incomplete or has expired. Start the site again for a new one.") from None


@transaction.atomic
def create_first_admin(token: str, username: str, password: str) -> User:
    check_first_admin_token(token)
    return User.objects.create_superuser(username, password=password)
