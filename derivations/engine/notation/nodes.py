"""What all expressions share: equality by structure, and traversal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self


class Node:
    """An immutable tree. Subclasses are frozen dataclasses, whose fields are its parts."""

    __match_args__: ClassVar[tuple[str, ...]]

    @cached_property
    def parts(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    @cached_property
    def children(self) -> tuple[Node, ...]:
        return tuple(_nodes_in(self.parts))

    @cached_property
    def _hash(self) -> int:
        return hash((type(self), self.parts))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Node) or type(self) is not type(other):
            return False
        return self._hash == other._hash and self.parts == other.parts

    def __reduce__(self) -> tuple[Any, ...]:
        # A cached hash is wrong in another process.
        return type(self), self.parts

    def map_children(self, change: Callable[[Any], Node]) -> Self:
        """A copy in which `change` has been applied to each child."""

        def changed(part: Any) -> Any:
            if isinstance(part, tuple):
                return tuple(map(changed, part))
            return change(part) if isinstance(part, Node) else part

        return type(self)(*changed(self.parts))


def _nodes_in(parts: tuple[Any, ...]) -> Iterator[Node]:
    for part in parts:
        if isinstance(part, Node):
            yield part
        elif isinstance(part, tuple):
            yield from _nodes_in(part)


def walk(*roots: Node) -> list[Node]:
    """Each distinct node under the roots, definitions included; parts come before the whole."""
    found: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in found:
            for child in node.children:
                visit(child)
            found[node] = None

    for root in roots:
        visit(root)
    return list(found)
