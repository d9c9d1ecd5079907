"""Where shipped files and caches live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]

# A wheel carries assets/ inside the package; a checkout or a Space has it beside the package.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def cache_dir() -> Path:
    """Downloads, embeddings and step results. Everything in it can be made again."""
    return Path(os.environ.get("DECAP_CACHE_DIR") or platformdirs.user_cache_dir("decap"))
