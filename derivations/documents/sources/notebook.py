"""The Markdown cells of a Jupyter notebook, and the lines where the file has them."""

from __future__ import annotations

import json
import re
from pathlib import Path

from derivations.documents import limits
from derivations.documents.errors import FileError
from derivations.documents.sources.files import Source, read_text, require_at_most

_SOURCE = re.compile(r'"source"\s*:\s*')


def markdown_cells(path: Path) -> list[Source]:
    text = read_text(path, limits.NOTEBOOK_BYTES)
    try:
        cells = [(cell["cell_type"], cell["source"]) for cell in json.loads(text)["cells"]]
        texts = [re.sub(r"\r\n?", "\n", "".join(source)) for _, source in cells]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise FileError(f"not a Jupyter notebook of format 4 ({error!r})") from error
    sources: list[Source] = []
    keys, line, position = _SOURCE.finditer(text), 1, 0
    for number, ((kind, source), markdown) in enumerate(zip(cells, texts, strict=True), 1):
        rows = 0
        for key in keys:  # metadata and outputs may have a "source" too
            value, end = json.JSONDecoder().raw_decode(text, key.end())
            if value == source:
                line, position = line + text.count("\n", position, key.end()), key.end()
                rows = text.count("\n", position, end)
                break
        if kind == "markdown":
            lines = range(line + 1, line + rows) or range(line, line + 1)
            sources.append(Source(path, markdown, number, lines))
    require_at_most(sum(len(source.text) for source in sources), limits.FILE_BYTES)
    return sources
