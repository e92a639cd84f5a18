"""REPINA's default strengths, read from the file that the engine is compiled with."""

import re
from importlib import resources

REPINA = {
    name: float(value)
    for name, value in re.findall(
        r"double (\w+) = ([\d.]+);", resources.files(__package__).joinpath("repina_defaults.hpp").read_text()
    )
}
