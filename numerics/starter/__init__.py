"""`chalkproof new`: copy the workbook in `template/` to a folder of the user's."""

import json
import os
from contextlib import ExitStack
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

WORKFLOW = Path(".github/workflows/publish.yml")
_TEMPLATE = Path(__file__).with_name("template")


def write_workbook(folder: Path, source: str) -> list[Path]:
    """Write every file and list them, or raise `OSError` and leave the disk as it was.

    `source` is the address from which the workflow installs Chalkproof.
    """
    files = {
        path.relative_to(_TEMPLATE): path.read_bytes()
        for path in sorted(_TEMPLATE.rglob("*"))
        if path.is_file() and path.suffix != ".pyc"
    }
    setting = f"CHALKPROOF_SOURCE: {json.dumps(source)}".encode()
    files[WORKFLOW] = files[WORKFLOW].replace(b'CHALKPROOF_SOURCE: ""', setting)
    if taken := [name.as_posix() for name in files if os.path.lexists(folder / name)]:
        raise FileExistsError(f"it already has {', '.join(taken)}")
    with ExitStack() as undo:
        for name, content in files.items():
            _make_folder((folder / name).parent, undo)
            with (folder / name).open("xb") as file:
                undo.callback((folder / name).unlink)
                file.write(content)
        undo.pop_all()
    return list(files)


def public_source() -> str:
    """The address that this copy was installed from, or "" if another machine could not use it."""
    record = json.loads(distribution("chalkproof").read_text("direct_url.json") or "{}")
    address = urlsplit(url := record.get("url", ""))
    # A user name or a query may hold a secret, which must not be committed.
    if address.scheme != "https" or address.username or address.query:
        return ""
    if revision := record.get("vcs_info"):
        url = f"{revision['vcs']}+{url}@{revision['commit_id']}"
    return f"{url}#subdirectory={record['subdirectory']}" if "subdirectory" in record else url


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for each in [*reversed(folder.parents), folder]:
        if not os.path.lexists(each):
            each.mkdir()
            undo.callback(each.rmdir)
        elif not each.is_dir():
            raise NotADirectoryError(f"{each} is not a folder")
