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


def notebook_markdown(text: str) -> list[tuple[str, Place]]:
    """Each line of each Markdown cell, with its place."""
    try:
        cells = [(cell["cell_type"], cell["source"]) for cell in json.loads(text)["cells"]]
        texts = ["".join(source) for _, source in cells]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise FileError(f"not a Jupyter notebook of format 4 ({error!r})") from error
    lines: list[tuple[str, Place]] = []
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
            rows = enumerate([*re.split(r"\r?\n", markdown), ""], 1)
            lines += [(row, Place(line + step * offset, number)) for offset, row in rows]
    return lines
