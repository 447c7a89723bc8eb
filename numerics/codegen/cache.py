"""Generated source on disk, valid for exactly the code that generated it."""

import contextlib
import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

import platformdirs

_ROOT = Path(__file__).parents[2]


def cache_directory() -> Path:
    """Where generated and compiled code is kept. Anything in it may be deleted between runs."""
    chosen = os.environ.get("CHALKPROOF_CACHE_DIR")
    return Path(chosen) if chosen else platformdirs.user_cache_path("chalkproof")


def digest(*parts: object) -> str:
    """A short name for some plain data."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _project_digest() -> str:
    # All of `numerics` counts, since a recipe may call any part of it.
    state = hashlib.sha256()
    for package in ("derivations", "numerics"):
        for path in sorted((_ROOT / package).rglob("*.py")):
            state.update(path.read_bytes())
    return state.hexdigest()


_AT_IMPORT = _project_digest()


def _path(key: str) -> Path:
    return cache_directory() / "source" / f"{digest(_AT_IMPORT, key)}.json"


def load(key: str) -> Any:
    """What was stored under `key` by this same code, or None."""
    try:
        return json.loads(_path(key).read_bytes())
    except (OSError, ValueError):
        return None


def store(key: str, value: Any) -> None:
    """Keep `value` for later processes, where the disk allows it."""
    path = _path(key)
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    with contextlib.suppress(OSError):
        # After an edit, this process runs a mixture of old and new modules.
        if _project_digest() == _AT_IMPORT:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(value), encoding="utf-8")
            draft.replace(path)  # atomic, so that no process reads half a file
