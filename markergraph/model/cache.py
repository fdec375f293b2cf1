"""Where downloads and compiled code are kept between commands."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("MARKERGRAPH_CACHE") or user_cache_path("markergraph")).expanduser()
