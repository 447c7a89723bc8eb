"""The Markdown of a Jupyter notebook, laid out on the lines where the file has it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from derivations.documents.errors import FileError

_SOURCE = re.compile(r'"source"\s*:\s*')


@dataclass(frozen=True)
class Place:
    """Where a line of a notebook's Markdown is: in the file, and in which cell."""

    line: int
    cell: int | None = None


def notebook_markdown(text: str) -> tuple[list[str], list[Place]]:
    """The text of each Markdown cell, and the place of each of their lines."""
    try:
        cells = [(cell["cell_type"], cell["source"]) for cell in json.loads(text)["cells"]]
        texts = ["".join(source) for _, source in cells]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise FileError(f"not a Jupyter notebook of format 4 ({error!r})") from error
    written: list[str] = []
    places: list[Place] = []
    keys, line, position = _SOURCE.finditer(text), 1, 0
    for number, ((kind, source), markdown) in enumerate(zip(cells, texts, strict=True), 1):
        step = 0
        for key in keys:  # metadata and outputs may have a "source" too
            value, end = json.JSONDecoder().raw_decode(text, key.end())
            if value == source:
                line, position = line + text.count("\n", position, key.end()), key.end()
                step = int("\n" in text[key.end() : end])
                break
        if kind == "markdown":
            rows = [*re.split(r"\r\n?|\n", markdown), ""]
            written.append("\n".join(rows))
            places += [Place(line + step * offset, number) for offset in range(1, len(rows) + 1)]
    return written, places
