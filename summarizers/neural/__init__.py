"""Everything that needs torch and transformers, which come with the `neural` extra."""

from importlib.util import find_spec

from summarizers.errors import BadInput

if not all(map(find_spec, ("torch", "transformers", "imblearn"))):
    raise BadInput(
        "Neural models need the neural extra, which is not installed here. "
        "In PrivSum's checkout run `make install`, or `pip install '.[neural]'`."
    )
