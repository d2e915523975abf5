"""The demo."""

from annotations.portal import actions
from annotations.rest.resources import Resource
from annotations.rest.routes import delete


class Demo(Resource):
    """The invented services that a new site holds."""

    prefix, noun = "demo/", "demo"

    @delete("")
    def remove(self) -> None:
        """Remove the demo, with its studies and the experiments that were run on it."""
        actions.remove_demo()
