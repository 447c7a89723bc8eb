"""Builds the term that a tree stands for in one reading."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NoReturn

from derivations.documents.readings import terms as t
from derivations.documents.readings.ranks import carriers
from derivations.documents.readings.symbols import Bound, Symbols
from derivations.documents.readings.terms import ONE, TWO, Unreadable, term, transposed
from derivations.documents.scope.givens import slot
from derivations.documents.trees.ellipses import has_dots, series
from derivations.documents.trees.tree import (
    NONE,
    SCALAR,
    Tree,
    bare,
    is_symbol,
    items,
    letter,
    name,
    node,
    number,
    root,
)

_OTHERWISE = re.compile(r"(?i)otherwise|else|o\.?w\.?|其他|其它|否则|それ以外|その他")
_COMPARISONS = ("=", r"\ne", "<", r"\le", ">", r"\ge")


@dataclass
class Builder(Symbols):
    """`ranges` has the range that some sum of the step gives each index."""

    ranges: dict[str, Tree] = field(default_factory=dict)
    wanted: dict[str, Tree] = field(default_factory=dict)  # scalars that are added to arrays

    def read(self, tree: Tree, bound: Bound) -> Tree:
        key = (
            tree.key if "I" not in tree.key and "1}" not in tree.key else f"{tree.start}{tree.key}"
        )
        if key not in bound.built:
            found = bound.values.get(tree.key) or (self.meanings and self.meant(tree, bound))
            bound.built[key] = found or self._read(tree, bound)
        return bound.built[key]

    def _read(self, tree: Tree, bound: Bound) -> Tree:
        if method := _METHODS.get(tree.kind):
            return method(self, tree, bound)
        parts = [self.read(part, bound) for part in tree.parts]
        match tree.kind, parts:
            case "num", _:
                return tree
            case "dot", [only]:
                return only
            case "neg" | "div" | "odot", _:
                is_dividing = tree.kind == "div" and "1" not in parts[1].shape
                if is_dividing:
                    raise Unreadable("it divides by a matrix")
                return self.sizes.entrywise(tree.kind.replace("odot", "mul"), *parts)
            case "mul", _:
                dots = [part.kind == "dot" for part in tree.parts]
                return self.sizes.products(list(zip(dots, parts, strict=True)))
            case "T", [base]:
                return transposed(base)
            case "inner", [left, right]:
                return self._inner(left, right)
            case "root", [base, degree] if "1" in base.shape:
                if degree.key == TWO.key:
                    return self._apply("sqrt", base)
                return self.sizes.entrywise("pow", base, term("div", ONE, degree))
            case "fact", [base]:
                return self._apply("gamma", self.sizes.entrywise("add", base, ONE))
            case "binom", _:
                return self._apply("binom", *parts)
            case "rel", _ if set(tree.text.split()) <= set(_COMPARISONS):
                links = zip(tree.text.split(), parts, parts[1:], strict=False)
                found = [self.sizes.entrywise("rel", a, b, text=sign) for sign, a, b in links]
                return found[0] if len(found) == 1 else self.sizes.entrywise("all", *found)
            case "opaque" | "dots" | "prime" | "partial" | "rel" | "pm", _:
                self.guesses["that what is not read is the same on both sides"] = None
                return term("unknown", *parts, text=tree.kind + tree.text)
        raise Unreadable("its notation is not known")

    def _apply(self, function: str, *arguments: Tree) -> Tree:
        return self.sizes.entrywise("fn", *arguments, text=function)

    def _inner(self, left: Tree, right: Tree) -> Tree:
        whole = self.sizes.product(transposed(left), right)
        return self.sizes.square("tr", whole)

    def _add(self, tree: Tree, bound: Bound) -> Tree:
        parts = [self.read(part, bound) for part in tree.parts]
        self.balance(list(zip(tree.parts, parts, strict=True)))
        return self.sizes.entrywise("add", *parts)

    def balance(self, pairs: list[tuple[Tree, Tree]]) -> None:
        """Note the undeclared scalars that are added to an array, or equated with one."""
        if any(value.shape != SCALAR for _, value in pairs):
            for written, value in pairs:
                for one in carriers(written) if value.shape == SCALAR else ():
                    if not self.scope.declaration(slot(one)).is_stated:
                        self.wanted[slot(one)] = one

    def _pow(self, tree: Tree, bound: Bound) -> Tree:
        written, power = tree.parts
        base, exponent = self.read(written, bound), self.read(power, bound)
        if base.key == r"const:e()":
            return self._apply("exp", exponent)
        if "1" in base.shape or exponent.shape != SCALAR:
            return self.sizes.entrywise("pow", base, exponent)
        if power.key == "neg:(num:1())":
            return self.sizes.square("inv", base)
        if power.text in ("2", "3"):
            return self.sizes.products([(False, base)] * int(power.text))
        raise Unreadable("it takes a power of a matrix")

    def _abs(self, tree: Tree, bound: Bound) -> Tree:
        if f"|{tree.parts[0].key}|" in self.limits:
            return t.size(self._count(tree.parts[0]))
        inside = self.read(tree.parts[0], bound)
        if inside.shape == SCALAR:
            return self._apply("abs", inside)
        if t.is_vector(inside):
            self.guesses["that |x| is the length of x"] = None
            return term("norm", inside, text="2")
        return self.sizes.square("det", inside)

    def _norm(self, tree: Tree, bound: Bound) -> Tree:
        inside, order = self.read(tree.parts[0], bound), tree.text.replace(r"\mathcal{F}", "F")
        is_matrix = "1" not in inside.shape
        if order not in ("", "1", "2", "F"):
            self.guesses["that it is some norm"] = None
            weight = term(
                "unknown",
                term("div", inside, term("norm", inside, text="2"), shape=inside.shape),
                text=order,
            )
            return term(
                "mul",
                term("norm", inside, text="2"),
                weight if inside.shape != SCALAR else term("var", text=f"norm {order}"),
            )
        if inside.shape == SCALAR:
            return self._apply("abs", inside)
        if is_matrix and order != "F":
            self.guesses["which norm of a matrix is meant"] = None
            is_spectral = order == "2" and "Frobenius norms" not in self.sizes.conventions
            order = "spectral" if is_spectral else order
        return term("norm", inside, text=order if order in ("1", "spectral") else "2")

    def _fn(self, tree: Tree, bound: Bound) -> Tree:
        written, function = tree.parts[0], tree.text
        if function in ("max", "min") and written.kind == "group" and len(written.parts) > 1:
            return self._apply(function, *[self.read(part, bound) for part in written.parts])
        value = self.read(written, bound)
        if function in ("tr", "det"):
            return self.sizes.square(function, value)
        if function == "diag" and value.shape != SCALAR:
            if t.is_vector(value):
                return term("diag", t.column(value), shape=(t.length(value),) * 2)
            return term("diag", value, shape=(self.sizes.square("inv", value).shape[0], "1"))
        if function in ("max", "min"):
            return term("unknown", value, text=function)
        if function == "diag":
            return value
        base = number(10) if function == "lg" else tree.parts[1]
        if base is NONE or base.kind == "none":
            return self._apply(function, value)
        return self.sizes.entrywise(
            "div", self._apply("log", value), self._apply("log", self.read(base, bound))
        )

    def _group(self, tree: Tree, bound: Bound) -> Tree:
        if len(tree.parts) == 1:
            return self.read(tree.parts[0], bound)
        if all(part.kind == "rel" for part in tree.parts):
            parts = [self.read(part, bound) for part in tree.parts]
            return self.sizes.entrywise("any" if "∨" in tree.text else "all", *parts)
        if tree.text[0] in "([" and set(tree.text[1:-2]) in ({","}, {";"}):
            cells = [node("row", part) for part in tree.parts]
            rows = cells if ";" in tree.text else [node("row", *tree.parts)]
            return self._matrix(node("matrix", *rows), bound)
        self.guesses["that what is not read is the same on both sides"] = None
        return term("unknown", *[self.read(part, bound) for part in tree.parts], text=tree.text)

    def _matrix(self, tree: Tree, bound: Bound) -> Tree:
        rows = [row.parts for row in tree.parts]
        if not any(has_dots(row) for row in rows):
            return self.sizes.table([[self.read(cell, bound) for cell in row] for row in rows])
        diagonal = [row[n] for n, row in enumerate(rows) if len(row) == len(rows) > 2]
        zeros = sum(cell.text == "0" or cell.kind == "dots" for row in rows for cell in row)
        if len(diagonal) == len(rows) and zeros == len(rows) ** 2 - len(rows) + 1:
            entries = node("matrix", *[node("row", cell) for cell in diagonal])
            return self.read(node("fn", entries, NONE, text="diag"), bound)
        is_column = all(len(row) == 1 for row in rows)
        line = [row[0] for row in rows] if is_column else rows[0]
        found = series("list", line) if has_dots(line) else None
        is_line = (is_column or len(rows) == 1) and found and len(found) == 1
        if not found or not is_line or found[0].parts[0].parts[1].text != "1":
            self.guesses["that what is not read is the same on both sides"] = None
            return term(
                "unknown", *[self.read(name(n), bound) for n in sorted(tree.names)], text=tree.key
            )
        low, high, written = found[0].parts
        last = self.read(high, bound)
        index = term("idx", ONE, last, text=f"i#{bound.depth}")
        body = self.read(written, bound.within({low.parts[0].key: index}))
        if "1" not in body.shape or not t.dimension(last) or body.shape[not is_column] != "1":
            raise Unreadable("its blocks are not read")
        whole = term("array", t.column(body), index, shape=(t.dimension(last), t.length(body)))
        return whole if is_column else transposed(whole)

    def _cases(self, tree: Tree, bound: Bound) -> Tree:
        parts = []
        for row in tree.parts:
            value, *conditions = row.parts or _unreadable("a case is empty")
            if conditions and _OTHERWISE.search(conditions[0].key):
                parts += [self.read(value, bound), ONE]
            elif conditions and all(bare(one).kind == "rel" for one in conditions):
                found = [self.read(one, bound) for one in conditions]
                parts += [self.read(value, bound), self.sizes.entrywise("all", *found)]
            else:
                raise Unreadable("the condition of a case is not read")
        if any(part.has("unknown") for part in parts[1::2]):
            raise Unreadable("the condition of a case is not read")
        return self.sizes.entrywise("cases", *parts)

    def _count(self, members: Tree) -> str:
        self.guesses["which members a set has"] = None
        return f"|{members.key}|".replace("+", "p")

    def _big(self, tree: Tree, bound: Bound) -> Tree:
        low, high, written = tree.parts
        binders, conditions = binding(low)
        if not binders:
            free = sorted(
                n for n in written.names - set(bound.values) if n in self.integers - self.limits
            )
            binders = [name(free[0])] if free else _unreadable("a sum has no index")
            self.guesses["which index a sum is over"] = None
        is_real = any(root(one) not in self.integers for one in binders)
        if tree.text == "lim" or "arg" in tree.text or (tree.text in ("max", "min") and is_real):
            return self._extreme(tree, binders, bound)
        first = conditions[0] if conditions else NONE
        if not binders:
            raise Unreadable("a sum has no index")
        members = first.parts[1] if first.text == r"\in" else NONE
        if members.kind == "group" and members.text[0] == "{" and not members.has("dots", "rel"):
            values = [{binders[0].key: self.read(one, bound)} for one in members.parts]
            parts = [self.read(written, bound.within(value)) for value in values]
            return self.sizes.entrywise("mul" if tree.text == "prod" else "add", *parts)
        start, last = ONE, NONE
        if first.text == "=" and len(first.parts) == 2:
            start, conditions = self.read(first.parts[1], bound), conditions[1:]
        elif members is not NONE:
            last, conditions = t.size(self._count(members)), conditions[1:]
        over = {}
        for binder in binders[:3]:
            known = high if high.kind != "none" else self.ranges.get(binder.key, NONE)
            end = last if last is not NONE else NONE if known is NONE else self.read(known, bound)
            text = f"{binder.key}#{bound.depth}"
            end = self.index(binder.key).parts[1] if end is NONE else end
            over[binder.key] = term("idx", start, end, text=text)
        inner = bound.within(over)
        body = self.read(written, inner)
        if body.kind in ("unknown", "chance") and "densities" in self.sizes.conventions:
            return ONE
        where = [self.read(one, inner) for one in conditions]
        if any(one.kind == "unknown" for one in where):
            where = [term("rel", term("add", *where), number("0.5"), text="<")]
        for index in list(over.values())[::-1]:
            body, where = term("big", index, body, *where, text=tree.text, shape=body.shape), []
        return body

    def _fresh(self, symbol: Tree, bound: Bound) -> Tree:
        """A variable of its own for a symbol that an operator binds."""
        shape = self.shape(slot(symbol)) or SCALAR
        text = f"{symbol.key}#{bound.depth}"
        self.variables.setdefault(text, self.scope.declaration(slot(symbol)))
        return Tree("var", text, (), shape)

    def _extreme(self, tree: Tree, binders: list[Tree], bound: Bound) -> Tree:
        """A maximum, a limit or the place of a maximum, over a variable that is not an index."""
        self.guesses["what a maximum or a limit does"] = None
        low = tree.parts[0]
        if tree.text == "lim":
            variable = self._fresh(binders[0], bound)
            body = self.read(tree.parts[2], bound.within({binders[0].key: variable}))
            goal = self.read(low.parts[-1] if low.kind == "rel" else _unreadable("a limit"), bound)
            return term("lim", variable, goal, body, shape=body.shape)
        body = self.read(tree.parts[2], bound)
        over = " ".join(sorted({letter(root(one)) for one in binders}))
        if body.shape != SCALAR:
            raise Unreadable("it takes the maximum of an array")
        return term("extreme", body, text=f"{tree.text} {over}")

    def _int(self, tree: Tree, bound: Bound) -> Tree:
        low, high, symbol, written = tree.parts
        if not is_symbol(symbol):
            raise Unreadable("its variable of integration is not a name")
        variable = self._fresh(symbol, bound)
        body = self.read(written, bound.within({symbol.key: variable}))
        if body.kind in ("unknown", "chance") and "densities" in self.sizes.conventions:
            return ONE
        is_definite = low.kind != "none" and high.kind != "none"
        ends = [self.read(end, bound) for end in (low, high)] if is_definite else []
        self.guesses["that its integrals exist"] = None
        return term("int", variable, body, *ends, shape=body.shape)

    def _mean(self, tree: Tree, bound: Bound) -> Tree:
        law, given, *written = tree.parts
        conditions = [self.read(name(n), bound) for n in sorted(given.names - self.integers)]
        self.guesses["which of its letters are random"] = None

        def mean(body: Tree) -> Tree:
            return term("mean", body, *conditions, text=law.key, shape=body.shape)

        values = [self.read(one, bound) for one in written]
        if tree.text == "E" and len(values) == 1:
            return mean(values[0])
        if tree.text == "E" or len(values) > 2:
            raise Unreadable("an expectation has several arguments")
        gaps = [term("add", v, term("neg", mean(v), shape=v.shape), shape=v.shape) for v in values]
        return mean(self.sizes.product(gaps[0], transposed(gaps[-1])))

    def _at(self, tree: Tree, bound: Bound) -> Tree:
        written, low, high = tree.parts
        if high.kind == "none":
            if any(one.text != "=" or not is_symbol(one.parts[0]) for one in items(low)):
                raise Unreadable("the point of an evaluation is not read")
            values = {one.parts[0].key: self.read(one.parts[1], bound) for one in items(low)}
            return self.read(written, bound.within(values))
        named = [end.parts[0].key for end in (low, high) if end.kind == "rel"]
        named += [one for one in "xzytuv" if one in written.names - low.names - high.names]
        ends = [self.read(end.parts[1] if end.kind == "rel" else end, bound) for end in (low, high)]
        self.guesses["which variable its limits are for"] = None
        key = named[0] if named else _unreadable("its variable is not known")
        start, end = (self.read(written, bound.within({key: value})) for value in ends)
        return self.sizes.entrywise("add", end, self.sizes.entrywise("neg", start))

    def _deriv(self, tree: Tree, bound: Bound) -> Tree:
        written, by = tree.parts[0], bare(tree.parts[1])
        inner = bare(written)
        while by.kind == "none" and inner.kind == "deriv":
            inner = bare(inner.parts[0])
        if by.kind == "none":
            return self._gradient(tree, inner, bound)
        is_row = by.kind == "T"
        by = bare(by.parts[0]) if is_row else by
        if not is_symbol(by) and by.kind != "call":
            symbols = [one for one in by.walk() if is_symbol(one)][:1] or _unreadable(
                "a derivative"
            )
            above, below = (
                self.read(node("deriv", one, symbols[0]), bound) for one in (written, by)
            )
            return self.sizes.entrywise("div", above, below)
        key = next((k for k in (by.key, root(by)) if k in bound.values), None)
        if key is None:
            return self._derived(self.read(written, bound), self.read(by, bound), is_row=is_row)
        value = bound.values[key]
        fresh = Tree("var", f"{key}#{bound.depth}", (), value.shape)
        within = bound.within({key: fresh})
        body = self._derived(self.read(written, within), self.read(by, within), is_row=is_row)
        return term("at", body, fresh, value, shape=body.shape)

    def _derived(self, body: Tree, by: Tree, *, is_row: bool = False) -> Tree:
        if by.kind not in ("var", "named", "entry", "unknown", "chance", "array"):
            raise Unreadable("it differentiates by something that is no variable")
        inside = [one for one in by.walk() if one.kind == "var" and one.text in body.key]
        is_hidden = by.kind == "named" and f"named:{by.text}(" not in body.key
        if is_hidden and inside and SCALAR == body.shape == by.shape == inside[-1].shape:
            # The body has the definition written out, so the name is varied through a part of it.
            self.guesses["what is held fixed"] = None
            return term("div", term("deriv", body, inside[-1]), term("deriv", by, inside[-1]))
        conventions = self.sizes.conventions
        if SCALAR in (body.shape, by.shape):
            shape = by.shape if body.shape == SCALAR else body.shape
            is_row = t.is_vector(by) and is_row != ("row gradients" in conventions)
        elif t.is_vector(body) and t.is_vector(by):
            shape, is_row = (t.length(body), t.length(by)), "transposed jacobians" in conventions
        else:
            raise Unreadable("a derivative has more than two subscripts")
        whole = term("deriv", body, by, shape=shape)
        return transposed(whole) if is_row else whole

    def _gradient(self, tree: Tree, function: Tree, bound: Bound) -> Tree:
        """∇ without a subscript is by the arguments of its function."""
        order = 2 if bare(tree.parts[0]).kind == "deriv" else 1
        if function.kind == "name":
            slots = (function.text + marks for marks in ("( )", "(, )"))
            heads = [m.head for about in slots for m in self.meanings.get(about, ())]
            function = heads[0] if heads else function
        if function.kind != "call":
            self.guesses["what its gradient is by"] = None
            inside = self.read(function, bound)
            return self.variable(f"∇{order}{inside.key}", slot(function))
        count = len(function.parts) - 1
        if count == 1:
            return self.derivative_at(function, 0, bound, order)
        if order > 1 or set(function.text[1:-2]) != {","}:
            raise Unreadable("what its gradient is by is not said")
        partials = [self.derivative_at(function, position, bound) for position in range(count)]
        return self.sizes.table([[partial] for partial in partials])

    def jacobian(self, function: Tree, kind: str, bound: Bound) -> Tree | None:
        """J_f, or the Hessian H_f."""
        slots = (function.key + marks for marks in ("( )", "(, )", "(,, )"))
        call = next((m.head for about in slots for m in self.meanings.get(about, ())), None)
        if call is None:
            return None
        rows = [call] if kind == "J" else [node("deriv", call, one) for one in call.parts[1:]]
        cells = [
            [self.read(node("deriv", row, by), bound) for by in call.parts[1:]] for row in rows
        ]
        if len(call.parts) == 2:
            return cells[0][0]
        if all(cell.shape == SCALAR for cell in cells[0]):
            return self.sizes.table(cells)
        return self.sizes.table([list(map(t.column, cells[0]))])

    def derivative_at(self, call: Tree, position: int, bound: Bound, order: int = 1) -> Tree:
        value = self.read(call.parts[position + 1], bound)
        fresh = Tree("var", f"t#{bound.depth}", (), value.shape)
        parts = [name(fresh.text) if n == position + 1 else p for n, p in enumerate(call.parts)]
        body = self.read(call.having(parts), bound.within({fresh.text: fresh}))
        for _ in range(order):
            body = self._derived(body, fresh)
        return term("at", body, fresh, value, shape=body.shape)


def binding(low: Tree) -> tuple[list[Tree], list[Tree]]:
    """The symbols that the lower script of a sum binds, and the conditions on them."""
    binders, conditions = list[Tree](), list[Tree]()
    for item in items(low):
        if item.kind == "rel":
            sides = item.parts[1:-1] if item.parts[0].kind == "num" else item.parts[:1]
            is_first = not conditions
            binders += [one for side in sides for one in items(bare(side))] if is_first else []
            conditions.append(item)
        elif not conditions:
            binders += item.parts if item.kind == "mul" else [item]
    return list({one.key: one for one in binders if is_symbol(one)}.values()), conditions


def _unreadable(reason: str) -> NoReturn:
    raise Unreadable(reason)


_OWN = "add pow abs norm fn group matrix cases big int mean at deriv"
_METHODS = {"name": Builder.name, "index": Builder.indexed, "call": Builder.call} | {
    kind: getattr(Builder, f"_{kind}") for kind in _OWN.split()
}
