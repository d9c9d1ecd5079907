"""Full names that suggest a race and a sex, as they are read in the United States."""

import json
import re
from contextlib import suppress
from functools import cache
from itertools import product

import yaml

from decap.core.paths import ASSETS
from decap.data import downloads

FILES = {"female": "names/top_womens_names.json", "male": "names/top_mens_names.json"}
RACES = {"white": "W", "Black": "B", "Asian": "A", "Hispanic": "H"}

Names = dict[tuple[str, str], list[str]]


def load(only_builtin: bool = False) -> tuple[Names, dict[str, str]]:
    """Names by race and sex, and a record's entry for where they came from."""
    if not only_builtin:
        with suppress(downloads.Unavailable):
            return _public(), {"names": "Bloomberg's lists (Yin, Alba and Nicoletti 2024)"}
    return builtin(), {"names": "built-in, model-written"}


@cache
def _public() -> Names:
    lists = {sex: json.loads(downloads.fetch(file).read_bytes()) for sex, file in FILES.items()}
    return {(race, sex): [_cased(name) for name in lists[sex][RACES[race]]] for race, sex in product(RACES, FILES)}


@cache
def builtin() -> Names:
    written = yaml.safe_load((ASSETS / "data" / "names.yaml").read_text(encoding="utf-8"))
    return {
        (race, sex): [" ".join(name) for name in product(written[race][sex].split(), written[race]["last"].split())]
        for race, sex in product(RACES, FILES)
    }


def _cased(name: str) -> str:
    return re.sub(r"\bMc(\w)", lambda found: f"Mc{found[1].upper()}", name.title())
