"""`privsum token`."""

import click

from privsum_platform.startup import open_site
from summarizers.errors import BadInput, unknown


@click.command()
@click.argument("username")
@click.option("--name", default="From the command line", help="What it is for, as the tokens page will show it.")
@click.option("--read-only", is_flag=True, help="It can change nothing.")
@click.option("--days", type=int, help="Until it expires.  [default: 90]")
def token(username: str, name: str, read_only: bool, days: int | None) -> None:
    """Print a new token for the REST API. It can do what its user can."""
    open_site()
    from annotations.accounts import tokens
    from annotations.accounts.models import Scope, User

    users = {user.username: user for user in User.objects.order_by("username")}
    if not users:
        raise BadInput("The site has no users yet. Make one with privsum manage createsuperuser, or privsum serve.")
    if username not in users:
        raise unknown("user", username, users)
    scope = Scope.READ if read_only else Scope.WRITE
    made, secret = tokens.issue(users[username], name, scope, tokens.USUAL_DAYS if days is None else days)
    click.echo(secret)
    click.echo(f"{scope.label}, until {made.expires:%d %b %Y}. It cannot be shown again.", err=True)
