"""A number as a spreadsheet or a statistics program writes it."""

import math
import re

NUMBER = r"[-+−]?(?:\d{1,9}(?:[.,]\d+)?|\.\d+)(?:[eE](?:-\d{1,3}|\+?\d{1,2}))?"


def number_in(text: str) -> float:
    """NaN unless it is a plain number, with a decimal point or comma."""
    return float(text.replace(",", ".").replace("−", "-")) if re.fullmatch(NUMBER, text) else math.nan
