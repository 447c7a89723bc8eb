"""What all expressions share: equality by structure, and traversal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

_existing: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


class _Interned(type):
    """Trees that are written alike are one object, so comparing and hashing them costs nothing."""

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        node = super().__call__(*arguments, **keywords)
        return _existing.setdefault((cls, node.parts), node)


class Node(metaclass=_Interned):
    """An immutable tree. Subclasses are frozen dataclasses, whose fields are its parts."""

    __match_args__: ClassVar[tuple[str, ...]]

    @property
    def parts(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.__match_args__)

    @cached_property
    def children(self) -> tuple[Node, ...]:
        return tuple(_nodes_in(self.parts))

    def __reduce__(self) -> tuple[Any, ...]:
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
