"""Generated code on disk. An entry that is damaged, missing or cannot be written is only a miss."""

import contextlib
import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

import platformdirs

_ROOT = Path(__file__).parents[2]
# `platformdirs` raises RuntimeError for a user who has no home folder.
_NO_CACHE = (OSError, RuntimeError)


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


def read(kind: str, name: str) -> bytes | None:
    """Exactly what `write` was given under this name, or None."""
    try:
        stored = (cache_directory() / kind / name).read_bytes()
    except _NO_CACHE:
        return None
    checksum, _, content = stored.partition(b"\n")
    return content if checksum == _checksum(name, content) else None


def write(kind: str, name: str, content: bytes) -> None:
    """Keep `content` for later processes, where the disk allows it."""
    with contextlib.suppress(*_NO_CACHE):
        path = cache_directory() / kind / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            draft.write_bytes(_checksum(name, content) + b"\n" + content)
            draft.replace(path)  # atomic, so that no process reads half a file
        finally:
            draft.unlink(missing_ok=True)


def _checksum(name: str, content: bytes) -> bytes:
    # Code with one wrong byte may still run. The name counts, so that entries cannot be swapped.
    return hashlib.sha256(name.encode() + content).hexdigest().encode()


def load(key: str) -> Any:
    """The JSON data that this same version of the project stored under `key`, or None."""
    content = read("source", digest(_AT_IMPORT, key))
    return None if content is None else json.loads(content)


def store(key: str, value: Any) -> None:
    """Keep JSON data for later processes that run this same version of the project."""
    with contextlib.suppress(OSError):
        # After an edit, this process runs a mixture of old and new modules.
        if _project_digest() == _AT_IMPORT:
            write("source", digest(_AT_IMPORT, key), json.dumps(value).encode())
