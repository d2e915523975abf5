"""Summarising and scoring need no site, unless an option names an encoder that the site has pre-trained."""

import re

from privsum_platform.home import may_have_database
from summarizers.encoders.stored import may_be_stored


def open_site_for_encoders(names: str) -> None:
    """`names` are systems or metrics, with their options."""
    if any(map(may_be_stored, re.findall(r":\s*encoder\s*=([^:,]*)", names))) and may_have_database():
        from privsum_platform.startup import open_site

        open_site()
