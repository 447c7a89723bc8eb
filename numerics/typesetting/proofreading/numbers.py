"""A number in the prose is part of a claim that is checked, or it is computed. It is not typed."""

import re
from collections.abc import Iterator

from mkdocs.exceptions import PluginError

from numerics.typesetting.library import unknown
from numerics.typesetting.sheet import Sheet

from .prose import Paragraph

#: Labels, powers and the ends of a range: these are notation, and not findings.
_TOO_COMMON = {"0", "1", "2"}
_NUMBER = re.compile(
    r"(?<![\w.])\d+([.,]\d+)*|\b(eleven|twelve|\w+teen|(twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand|[mb]illion)\b",
    re.IGNORECASE,
)
_VALUE = re.compile(r"\{\{= *(\S+) *\}\}")


def typed(paragraph: Paragraph) -> Iterator[str]:
    """A fault for each number that nothing checks."""
    in_words = [found[0] for found in _NUMBER.finditer(paragraph.words)]
    unchecked = (maths for maths in paragraph.maths if not maths.order and not maths.is_claim)
    for number in in_words + [each for maths in unchecked for each in maths.formula.numbers]:
        if number not in _TOO_COMMON:
            yield f"the number {number} is typed. Put it in a claim, compute it, or mark a skip."


def computed(sheet: Sheet, page: str) -> str:
    """The page, with the result of a function of the examples' `VALUES` for each `{{= name }}`."""

    def value(found: re.Match[str]) -> str:
        try:
            chapter, name = sheet.locate(found[1])
            functions = getattr(sheet.library.examples(chapter), "VALUES", ())
            listed = {each.__name__: each for each in functions}
            if name not in listed:
                raise unknown(f"The VALUES of {chapter}'s examples have no", name, list(listed))
        except LookupError as error:
            raise PluginError(f"{sheet.site.page}: {found[0]}: {error}") from error
        return str(listed[name]())

    return _VALUE.sub(value, page)
