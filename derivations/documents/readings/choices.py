"""Lists the fair readings of a step: its parse, the meanings of its names, and its shapes."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

from derivations.documents.readings.builder import Builder, binding
from derivations.documents.readings.ranks import plain_arrays
from derivations.documents.readings.symbols import Bound
from derivations.documents.readings.terms import Misfit, Sizes, Unreadable, shown
from derivations.documents.scope.givens import Meaning, Scope, slot
from derivations.documents.scope.passages import Place
from derivations.documents.scope.steps import CONVENTIONS, Step
from derivations.documents.trees.tree import (
    SCALAR,
    Tree,
    is_index_letter,
    is_symbol,
    letter,
    light,
    name,
    node,
    relatives,
    root,
)

Meanings: TypeAlias = Mapping[str, Sequence[Meaning]]
_MOST_MEANINGS = 24  # choices of meanings that are looked at for one step
_MOST_FLIPS = 5
_CONSTANTS = frozenset([r"\pi", "e", r"\infty", "I", "1", "#"])


@dataclass
class Reading:
    """Trees and their terms. One with a `doubt` can only keep a claim from being refuted."""

    trees: tuple[Tree, ...]
    builder: Builder
    bound: Bound
    terms: tuple[Tree, ...] = ()
    error: Unreadable | None = None
    doubt: str = ""
    remedy: str = "skip"
    strays: int = 0  # how many letters are on one side alone

    def read(self, tree: Tree) -> Tree:
        return self.builder.read(tree, self.bound)


def build(
    trees: Sequence[Tree],
    scope: Scope,
    meanings: Meanings,
    *,
    conventions: Iterable[str] = (),
    is_flat: bool = False,
) -> Reading:
    """Trees come in pairs, whose shapes must agree. Passes go on until no more is learnt."""
    everything = [*trees, *(one.body for some in meanings.values() for one in some)]
    heads = [one.head for some in meanings.values() for one in some]
    integers, limits, ranges = _counting([*everything, *heads], scope)
    evident = plain_arrays(everything)
    used = (tree for whole in everything for tree in whole.walk() if tree.kind == "name")
    evident |= {
        tree.text: tree for tree in used if "array" in scope.declaration(f"{tree.text}ᵀ").traits
    }
    arrays = {about: tree for about, tree in evident.items() if root(tree) not in limits}
    assumed = scope.declaration("").traits | frozenset(conventions)
    sizes = Sizes(assumed)
    stated = (scope.declaration(n).shape for whole in everything for n in whole.names)
    has_arrays = bool(evident) or any(shape not in (None, SCALAR) for shape in stated)
    is_share = any(r"num:1(),neg:(\pi)" in tree.key for tree in everything)  # as in 1 - π
    constants = ("e", r"\infty", r"\pi")[: 3 - is_share]
    for _ in range(8):
        builder = Builder(
            scope, meanings, arrays, integers, sizes, is_flat, limits, constants, has_arrays
        )
        builder.ranges = ranges
        builder.counts_from_zero = any(re.search(r"big:sum\(rel:=\(\w,num:0", t.key) for t in trees)
        reading, known = Reading(tuple(trees), builder, Bound()), len(sizes.found)
        try:
            reading.terms = tuple(map(reading.read, trees))
            for at in range(0, len(trees) - 1, 2):
                builder.balance([(trees[n], reading.terms[n]) for n in (at, at + 1)])
                _require_alike(sizes, *reading.terms[at : at + 2])
        except Unreadable as error:
            reading.error = error.with_traceback(None)
        wanted = {a: one for a, one in builder.wanted.items() if a not in arrays and not is_flat}
        if wanted:
            arrays, sizes = arrays | wanted, Sizes(assumed)
        elif len(sizes.found) == known:
            break
    return reading


def _require_alike(sizes: Sizes, left: Tree, right: Tree) -> None:
    is_number = any(
        side.shape == SCALAR and not side.has("var", "unknown") for side in (left, right)
    )
    if not is_number and not sizes.alike(left, right):
        raise Misfit(f"the left side is {shown(left)}, but the right side is {shown(right)}")


def _counting(
    trees: Sequence[Tree], scope: Scope
) -> tuple[frozenset[str], frozenset[str], dict[str, Tree]]:
    """The names that are whole numbers, those among them that are sizes, and each index's end."""
    indices: set[str] = set()
    limits: set[str] = set()
    ranges: dict[str, Tree] = {}
    for tree in (tree for whole in trees for tree in whole.walk()):
        if tree.kind == "index":
            if light(root(tree)) in ("I", "1"):
                limits |= tree.parts[1].names
            parents = [scope.declaration(one) for one in (*relatives(root(tree)), slot(tree))]
            is_part = any(one.shape not in (None, SCALAR) for one in parents[:-1])
            limits.update(n for one in parents for n in one.sizes)
            names = (n for part in tree.parts[1:] for n in part.names)
            indices.update(n for n in names if is_index_letter(n) or (is_part and n in "abcuv"))
        elif tree.kind == "name":
            declaration = scope.declaration(tree.text)
            limits.update(declaration.sizes)
            indices.update(
                [tree.text] * bool(declaration.last) * (declaration.shape in (None, SCALAR))
            )
        elif tree.kind == "big" and tree.text in ("sum", "prod"):
            low, high, _ = tree.parts
            binders, conditions = binding(low)
            indices.update(root(one) for one in binders)
            limits |= {one.key for one in high.walk() if is_symbol(one)}
            limits.update(f"|{c.parts[1].key}|" for c in conditions if c.text == r"\in")
            ranges |= {
                one.key: high for one in binders if high.kind != "none" and not high.names & indices
            }
    bound = {key for key in limits if key in ranges}
    return frozenset(indices | limits), frozenset(limits - bound), ranges


def slots(tree: Tree) -> Iterator[str]:
    """What meanings may be about, if they are to bear on this node."""
    if tree.kind == "name":
        yield from (tree.text + ending for ending in ("", "( )", "(, )", "(,, )", "_", "__"))
        yield from (light(tree.text) + ending for ending in ("_", "__"))
    elif tree.kind == "index" and is_symbol(tree):
        yield from (tree.key, slot(tree), slot(tree)[:-1])
        yield from (one + end for one in relatives(root(tree)) for end in ("", "__"))
    elif tree.kind == "call":
        yield from (
            tree.key,
            slot(tree),
            slot(tree).replace("'", "", 1),
            slot(tree).replace("'", ""),
        )
        yield tree.parts[0].key
    elif tree.kind != "num":
        yield tree.key


@dataclass
class _Letters:
    """The letters that are left in a tree once some meanings are written out."""

    scope: Scope

    def __post_init__(self) -> None:
        self._open: dict[str, list[str]] = {}

    def about(self, tree: Tree) -> list[str]:
        if tree.key not in self._open:
            self._open[tree.key] = [one for one in slots(tree) if self.scope.meanings(one)]
        return self._open[tree.key]

    def left_in(
        self, tree: Tree, chosen: Meanings, found: dict[str, set[str]], depth: int = 0
    ) -> set[str]:
        """`found` is given each slot that has a meaning not yet chosen, with the letters in it."""
        about = self.about(tree)
        taken = next((one for one in about if one in chosen), None)
        parts = tree.parts[tree.kind == "call" :] * (tree.kind not in ("index", "big"))
        result = {one for part in parts for one in self.left_in(part, chosen, found, depth)}
        if taken and depth < 6:
            meaning = chosen[taken][0]
            others = {slot: some for slot, some in chosen.items() if slot != taken}
            inside = self.left_in(meaning.body, others, found, depth + 1)
            if meaning.head.key == tree.key or tree.kind != "call":
                return inside
            return result | (inside - {_letter(one) for one in meaning.head.parts[1:]})
        if tree.kind == "index":
            result = set() if is_symbol(tree) else self.left_in(tree.parts[0], chosen, found, depth)
        elif tree.kind == "big":  # its limits say nothing of what it depends on
            result = self.left_in(tree.parts[2], chosen, found, depth)
        if is_symbol(tree) or tree.kind == "call":
            is_standard = tree.kind == "call" and root(tree) in (r"\Gamma", r"\mathbb{1}")
            result |= set() if is_standard or light(root(tree)) in _CONSTANTS else {_letter(tree)}
        elif tree.kind in ("big", "int"):
            bound = binding(tree.parts[0])[0] if tree.kind == "big" else [tree.parts[2]]
            result -= {_letter(one) for one in bound}
        if tree.kind in ("mean", "int"):
            result.add(tree.kind)
        for one in about:
            found.setdefault(one, set()).update(result)
        return result


def _letter(symbol: Tree) -> str:
    labels = [p.text for p in symbol.parts[1:] if symbol.kind == "index" and p.text == "0"]
    text = light(root(symbol))
    return "".join([text.lower() if symbol.kind == "index" and len(text) == 1 else text, *labels])


def letters(tree: Tree, scope: Scope, meanings: Meanings) -> set[str]:
    return {one.lower() for one in _Letters(scope).left_in(tree, meanings, {})}


def definitions(trees: Iterable[Tree], scope: Scope) -> Meanings:
    """What the text asserts of the names in these trees, and of the names in that."""
    found: dict[str, list[Meaning]] = {}
    pending, seen = list(trees), set()
    while pending and len(found) < 40:
        for tree in pending.pop().walk():
            for about in () if tree.key in seen else slots(tree):
                if about not in found and (some := scope.definition(about)):
                    found[about] = some[:1] if "(" not in about else some
                    pending += [one.body for one in found[about]]
            seen.add(tree.key)
    return found


def _strays(sides: Sequence[Tree], ours: set[str], theirs: set[str]) -> int:
    """How many letters are on one side alone. A derivative may lose any number of them."""
    ends = (t.parts[1] for side in sides for t in side.walk() if t.kind == "big")
    sizes = {text.lower() for end in ends for text in end.names}
    ours, theirs = ours - sizes, theirs - sizes
    lost = len(ours - theirs)
    return len(theirs - ours) + (min(lost, 1) if sides[0].has("deriv") else lost)


def _other_meanings(left: Tree, right: Tree, scope: Scope) -> list[tuple[int, Meanings]]:
    """Choices of meanings that leave the two sides with much the same letters, the best first."""
    counter, order = _Letters(scope), count()
    queue: list[tuple[int, int, Meanings]] = [(0, next(order), {})]
    result: list[tuple[int, Meanings]] = []
    seen = set()
    for _ in range(_MOST_MEANINGS):
        if not queue:
            break
        chosen = heapq.heappop(queue)[2]
        lefts: dict[str, set[str]] = {}
        rights: dict[str, set[str]] = {}
        ours = {one.lower() for one in counter.left_in(left, chosen, lefts)}
        theirs = {one.lower() for one in counter.left_in(right, chosen, rights)}
        strays = _strays((left, right), ours, theirs)
        if min(len(ours - theirs), len(theirs - ours)) <= 1:
            result.append((strays, chosen))
        for about in (one for one in lefts | rights if one not in chosen):
            is_lone = (about in lefts) != (about in rights)
            for rank, meaning in enumerate(scope.meanings(about)[:4]):
                is_circular = (
                    meaning.is_result and scope.place.kind == "proof" and about == left.key
                )
                key = frozenset([id(meaning), *(id(some[0]) for some in chosen.values())])
                is_far = meaning.place.section != scope.place.section
                is_example = meaning.head.kind == "name" and not meaning.body.names
                if (
                    key not in seen
                    and not is_circular
                    and not (is_example and (is_far or not is_lone))
                ):
                    others = [m for m in scope.meanings(about) if m.head.key != meaning.head.key]
                    seen.add(key)
                    more = strays + len(chosen) + rank + 3 * (not is_lone)
                    heapq.heappush(
                        queue,
                        (
                            more,
                            next(order),
                            {**chosen, about: [meaning, *others[:3] * ("(" in about)]},
                        ),
                    )
    return sorted(result, key=lambda pair: pair[0])[:7]


def readings(step: Step, scope: Scope) -> Iterator[Reading]:
    """The first is the step as the text asserts it. Each later one departs from it in one way."""
    sides = (step.left.tree, step.right.tree)
    asserted = definitions(sides, scope)
    first = build(sides, scope, asserted)
    first.strays = _strays(sides, *(letters(side, scope, asserted) for side in sides))
    yield from _in_each_world(first)
    best, used = first, {frozenset(first.builder.used)}
    for strays, meanings in _other_meanings(*sides, scope):
        chosen = [some[0] for some in meanings.values()]
        if (key := frozenset(map(id, chosen))) in used:
            continue
        used.add(key)
        other = build(sides, scope, meanings)
        other.strays = strays
        if not all(one.asserts and one.reaches(scope.place) for one in chosen):
            other.doubt = "it holds given another equation"
        elif first.terms and (
            sides[0].has("deriv") or sides[1].has("deriv") or first.builder.has_arrays
        ):
            other.doubt = "it holds only if its definitions are set aside"
        other.builder.guesses["that its other definitions do not matter"] = None
        best = other if other.strays < best.strays else best
        yield from _in_each_world(other)
    choices = list(step.left.parser.choices | step.right.parser.choices)[:_MOST_FLIPS]
    choices = choices if best.strays <= 4 else []  # no parse will make such sides alike
    calls = [choice for choice in choices if choice.startswith("call")]
    for flips in [[choice] for choice in choices] + [calls] * (len(calls) > 1):
        other = build((step.left.read(flips), step.right.read(flips)), scope, best.builder.meanings)
        other.builder.guesses["how it is to be parsed"] = None
        is_product = flips[0].startswith("product")
        other.doubt = (
            "it holds only if what looks like a call is a product" * is_product or best.doubt
        )
        other.strays = best.strays + 1
        yield from _in_each_world(other)


def _in_each_world(reading: Reading) -> Iterator[Reading]:
    """The reading with its shapes, and then with every size 1."""
    yield reading
    builder = reading.builder
    if builder.has_arrays and (reading.error or _is_guessed(reading)):
        flat = build(reading.trees, builder.scope, builder.meanings, is_flat=True)
        arrays = (one for one in builder.arrays.values() if one.kind == "name")
        names = ", ".join(rf"{one.text} \in \mathbb{{R}}^{{n}}" for one in arrays)
        doubt = reading.doubt or "it holds when every size is 1, and its shapes are not known"
        remedy = f"declare {names}" if names else "skip"
        yield replace(flat, doubt=doubt, remedy=remedy, strays=reading.strays)


def variants(reading: Reading, *, is_last_resort: bool = True) -> Iterator[Reading]:
    """The reading under each convention that could bear on it."""
    builder, keys = reading.builder, "".join(t.key for t in (*reading.trees, *reading.terms))

    def under(convention: str, doubt: str, remedy: str = "skip") -> Reading:
        given = (reading.trees, builder.scope, builder.meanings)
        other = build(*given, conventions=[convention], is_flat=builder.is_flat)
        return replace(other, doubt=doubt or reading.doubt, remedy=remedy, strays=reading.strays)

    if means := _means(reading):
        other = build(
            reading.trees, builder.scope, {**builder.meanings, **means}, is_flat=builder.is_flat
        )
        found = (letters(tree, builder.scope, other.builder.meanings) for tree in reading.trees)
        strays = _strays(reading.trees, *found)
        yield replace(other, doubt="it holds if a bar marks a mean", strays=strays)
    if "int:" in keys or r"const:\infty" in keys or "lim:" in keys:
        yield under("exact limits", "")
    if re.search(r"(int:\(var:[^,]*|big:sum\(idx:.{0,60}?\)),(unknown|chance)", keys):
        yield under("densities", "it holds if a density in it has a total of 1")
    labels = (letter(text) in "yt" and not one.is_stated for text, one in builder.variables.items())
    if is_last_resort and any(labels):
        yield under("signed labels", "it holds if its labels are 1 or -1")
        yield under("binary labels", "it holds if its labels are 0 or 1")
    if builder.is_flat or not (builder.has_arrays or "table:" in keys):
        return
    is_misfit = isinstance(reading.error, Misfit) and not _is_guessed(reading)
    for convention in CONVENTIONS[:2] * ("deriv:" in keys) + CONVENTIONS[2:] * is_misfit:
        yield under(convention, f"it holds with {convention}", f"assume {convention}")
    if "norm:spectral" in keys:
        yield under("Frobenius norms", "it holds if the 2-norm of a matrix is the Frobenius norm")
    if is_last_resort:
        yield under("symmetry", "it holds if its matrices are symmetric")


def _means(reading: Reading) -> Meanings:
    """x̄ as the mean of the x_i in some sum."""
    found = {}
    barred = [text for text in reading.builder.variables if r"\bar{" in text]
    for whole in (one for tree in reading.trees for one in tree.walk()) if barred else ():
        is_sum = whole.kind == "big" and whole.parts[1].kind == "name"
        for member in whole.parts[2].walk() if is_sum else ():
            for text in barred if member.kind == "index" else ():
                if letter(text) == letter(root(member)):
                    body = node("div", whole.having((*whole.parts[:2], member)), whole.parts[1])
                    found[text] = [Meaning(Place(), 0, "", False, name(text), body)]
    return found


def _is_guessed(reading: Reading) -> bool:
    return "the shapes of its arrays" in reading.builder.guesses
