"""Pairs brackets and bars, so that each pair and all that it holds is one item."""

from __future__ import annotations

from collections.abc import Sequence

from derivations.documents.trees import vocabulary as v
from derivations.documents.trees.tidy import is_mark, require_shallow
from derivations.documents.trees.tree import Tree

_CLOSINGS = frozenset(v.BRACKETS.values())
_LAYOUT = ("&", "\\\\", r"\quad")


def paired(flat: Sequence[Tree]) -> list[Tree]:
    """A bracket that has no partner stays a mark, and spoils only the side that it is in."""
    levels: list[list[Tree]] = [[]]
    for position, item in enumerate(flat):
        if item.kind == "mark" and item.text in v.BRACKETS:
            levels.append([item])
            require_shallow(len(levels))
        elif item.kind == "mark" and item.text in _CLOSINGS and _closes(levels, item.text):
            opening, *inside = levels.pop()
            pair = Tree("pair", f"{opening.text} {item.text}", _with_bars(inside))
            levels[-1].append(pair.spanning(opening, item))
        else:
            if is_mark(item, "=") and position and is_mark(flat[position - 1], "&"):
                is_system = len(levels) == 2 and levels[1][0].text == r"\{"
                levels = levels if is_system else [[one for level in levels for one in level]]
            levels[-1].append(item)
    return _with_bars([one for level in levels for one in level])


def _closes(levels: list[list[Tree]], closing: str) -> bool:
    if len(levels) == 1:
        return False
    opening = levels[-1][0].text
    is_interval = opening + closing in ("(]", "[)") and any(is_mark(i, ",") for i in levels[-1])
    return v.BRACKETS[opening] == closing or is_interval


def _with_bars(flat: list[Tree]) -> list[Tree]:
    """A bar closes if one like it is open and an operand has just ended. Or else it opens."""
    result: list[Tree] = []
    opened: list[int] = []
    pending = flat[::-1]
    while pending:
        item = pending.pop()
        if is_mark(item, "|", r"\|"):
            last = next((one for one in result[::-1] if not is_mark(one, *_LAYOUT)), None)
            is_after_operand = last is not None and (last.kind != "mark" or last.text in "!'")
            latest = result[opened[-1]].text if opened and is_after_operand else ""
            if item.text == "|" != latest and pending and is_mark(pending[-1], "|"):
                item = Tree("mark", r"\|").spanning(item, pending.pop())
            if item.text == latest:
                opening, *inside = result[(start := opened.pop()) :]
                pair = Tree("pair", f"{item.text} {item.text}", inside).spanning(opening, item)
                result[start:] = [pair]
                continue
            if pending and pending[-1].kind not in "^_":
                opened.append(len(result))
                require_shallow(len(opened))
        elif is_mark(item, "=", ",", *v.ORDERS):
            opened.clear()
        result.append(item)
    return result
