"""Parses one side of a statement. It never fails: a part that it cannot read becomes opaque.

Where the notation has two meanings it takes the usual one, unless that choice is among `flips`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from derivations.documents.trees import vocabulary as v
from derivations.documents.trees.brackets import paired
from derivations.documents.trees.ellipses import has_dots, series
from derivations.documents.trees.tidy import is_mark, written
from derivations.documents.trees.tree import (
    NONE,
    Tree,
    bare,
    is_capital,
    is_index_letter,
    is_symbol,
    is_word,
    items,
    letter,
    name,
    node,
    number,
    product,
    root,
)

_SEPARATORS = {",": ",", ";": ";", "|": "|", r"\mid": "|", r"\|": "‖", r"\land": ",", r"\lor": "∨"}
_MEANS = {"E": "E", r"\mathbb{E}": "E", r"\mathbf{E}": "E", r"\mathbb{V}": "Var"}
_MEANS |= {rf"\mathrm{{{w}}}": w.capitalize() for w in ("Var", "var", "Cov", "cov")}
_MEANS |= {r"\E": "E", r"\EE": "E", r"\Var": "Var", r"\Cov": "Cov"}
_USUALLY_FUNCTIONS = frozenset("fghFGLPJ") | v.commands("phi varphi psi Phi Gamma ell sigma")
_DIFFERENTIALS = ("d", r"\partial")
_REMARK = re.compile(r"(?i)(if|for|when|当|若|如果|时|のとき|の場合)[ ,:]*")


class _Unread(Exception):
    pass


@dataclass
class Parser:
    """`functions` and `values` are the names that the text has shown to be one or the other."""

    functions: Collection[str] = ()
    values: Collection[str] = ()
    flips: Collection[str] = ()
    choices: dict[str, None] = field(default_factory=dict)  # those that were met, in order

    def parse(self, flat: Sequence[Tree]) -> Tree:
        kept = [item for item in flat if not is_mark(item, "&", "\\\\", r"\quad")]
        try:
            return self._list(paired(kept))
        except _Unread:
            return opaque(kept)

    def _choose(self, choice: str, usually: bool) -> bool:
        self.choices[choice] = None
        return usually != (choice in self.flips)

    def _list(self, flat: list[Tree]) -> Tree:
        parts, marks = _split(flat, _SEPARATORS)
        if not marks:
            return self._relation(flat)
        text = " " + "".join(_SEPARATORS[mark.text] for mark in marks) + " "
        return node("group", *map(self._item, parts), text=text)

    def _item(self, flat: list[Tree]) -> Tree:
        try:
            return self._relation(flat)
        except _Unread:
            return opaque(flat)

    def _relation(self, flat: list[Tree]) -> Tree:
        sides, marks = _split(flat, v.RELATIONS)
        if not marks:
            return self._sum(flat)
        return node("rel", *map(self._sum, sides), text=" ".join(mark.text for mark in marks))

    def _sum(self, flat: list[Tree]) -> Tree:
        rest, terms = flat[::-1], list[Tree]()
        while rest or not terms:
            if terms and rest[-1].text not in v.SIGNS:
                raise _Unread
            terms.append(self._term(rest))
        return self._added(terms)

    def _added(self, terms: list[Tree]) -> Tree:
        if has_dots(terms) and len(terms) > 1:
            terms = series("sum", terms) or _fail()
        return terms[0] if len(terms) == 1 else node("add", *terms)

    def _term(self, rest: list[Tree], *, in_integral: bool = False) -> Tree:
        if not rest or not is_mark(rest[-1], *v.SIGNS):
            return self._product(rest, in_integral=in_integral)
        sign, term = rest.pop(), self._term(rest, in_integral=in_integral)
        if sign.text == "+":
            return term
        return Tree("neg" if sign.text == "-" else "pm", "", [term]).spanning(sign, term)

    def _product(self, rest: list[Tree], *, in_integral: bool = False) -> Tree:
        factors: list[Tree] = []
        while rest and not is_mark(rest[-1], *v.SIGNS):
            if in_integral and _is_differential(rest):
                break
            if not is_mark(rest[-1], *v.TIMES, "|"):
                factors.append(self._factor(rest, in_integral))
                continue
            sign = rest.pop()
            if not factors or not rest:
                raise _Unread
            if sign.text == "|":
                factors = [self._evaluated(self._multiplied(factors), rest)]
            elif sign.text == "/":
                factors = [self._quotient(self._multiplied(factors), rest, in_integral)]
            elif is_mark(rest[-1], *v.SIGNS):
                factors.append(node("dot", self._term(rest, in_integral=in_integral)))
            elif sign.text == r"\odot":
                right = self._run(rest, in_integral)
                factors = [node("odot", self._multiplied(factors), right)]
            elif not is_mark(rest[-1], *v.TIMES):
                factors.append(node("dot", self._factor(rest, in_integral)))
        return self._multiplied(factors or ([number(1)] if in_integral and rest else _fail()))

    def _multiplied(self, factors: list[Tree]) -> Tree:
        if has_dots(factors) and len(factors) > 1:
            factors = series("prod", factors) or _fail()
        return product(*factors)

    def _run(self, rest: list[Tree], in_integral: bool, choice: str = "") -> Tree:
        """Factors side by side, up to a sign or an operator: what a function or a slash takes."""
        if rest and is_mark(rest[-1], "-"):
            sign, run = rest.pop(), self._run(rest, in_integral)
            return Tree("neg", "", [run]).spanning(sign, run)
        factors = [self._factor(rest, in_integral)]
        while rest and (rest[-1].kind != "mark" or rest[-1].text == "{}^t"):
            if in_integral and _is_differential(rest):
                break
            is_simple = all(f.kind in ("num", "name") for f in factors) and rest[-1].kind == "name"
            is_simple = is_simple and not (len(rest) > 1 and rest[-2].kind == "pair")
            if choice and not self._choose(choice, is_simple or choice == "slash"):
                break
            factors.append(self._factor(rest, in_integral))
        return product(*factors)

    def _quotient(self, above: Tree, rest: list[Tree], in_integral: bool) -> Tree:
        if len(rest) > 1 and above.kind == "mul" and root(above.parts[0]) == rest[-1].text == "d":
            rest.pop()
            return node("deriv", product(*above.parts[1:]), self._factor(rest, in_integral))
        if above.kind == "partial" and rest.pop().text == r"\partial":
            return node("deriv", above.parts[0], self._factor(rest, in_integral))
        return node("div", above, self._run(rest, in_integral, "slash"))

    def _evaluated(self, body: Tree, rest: list[Tree]) -> Tree:
        low, high = self._limits(rest)
        return node("at", body, low if low is not NONE else _fail(), high)

    def _limits(self, rest: list[Tree]) -> tuple[Tree, Tree]:
        scripts: dict[str, Tree] = {}
        while rest and rest[-1].kind in "^_" and rest[-1].kind not in scripts:
            script = rest.pop()
            scripts[script.kind] = self.parse(script.parts)
        return scripts.get("_", NONE), scripts.get("^", NONE)

    def _factor(self, rest: list[Tree], in_integral: bool = False) -> Tree:
        item = rest.pop() if rest else _fail()
        if item.kind == "mark":
            return self._operator(item, rest, in_integral)
        if item.kind == "frac" and (by := self._leibniz(item)):
            above = list(item.parts[0].parts[1:])
            above = above[1:] if above and above[0].kind == "^" else above
            body = self.parse(above) if above else self._operand(rest, in_integral)
            if above and rest and rest[-1].kind == "pair" and body.kind == "name":
                is_point = len(rest[-1].parts) == 1 and by[0].key == rest[-1].parts[0].key
                body = node("call", body, rest.pop().parts[0], text="( )") if is_point else body
            for variable in by[::-1]:
                body = node("deriv", body, variable).spanning(item, max(item, body, key=_end))
            return self._scripted(body, rest)
        if item.text in _MEANS and (mean := self._mean(item, rest, in_integral)):
            return self._scripted(mean, rest)
        base = self._scripted(self._atom(item, rest), rest)
        return self._called(base, rest) if item.kind == "name" else base

    def _atom(self, item: Tree, rest: list[Tree]) -> Tree:
        if item.kind in ("num", "name"):
            return item
        if item.kind == "pair":
            return self._bracket(item, rest)
        if item.kind == "table":
            return self._table(item)
        if item.kind == "seq":
            inside = self.parse(item.parts)
            return inside if is_symbol(inside) else Tree("group", "{ }", [inside]).spanning(item)
        if item.kind in ("frac", "binom"):
            kind = "div" if item.kind == "frac" else "binom"
            return Tree(kind, "", [self.parse(part.parts) for part in item.parts]).spanning(item)
        if item.kind == "sqrt":
            base, degree = (self.parse(p.parts) if p.parts else number(2) for p in item.parts)
            return Tree("root", "", (base, degree)).spanning(item)
        if item.kind in "^_":
            is_transpose = item.kind == "^" and written(item.parts) in ("t", "T", r"\top")
            return node("T", self._factor(rest)) if is_transpose else _fail()
        return opaque([item])

    def _bracket(self, pair: Tree, rest: list[Tree]) -> Tree:
        opening, closing = pair.text.split()
        inside = self.parse(pair.parts)
        members = items(inside)
        if opening in ("|", r"\|") and len(members) == 1:
            if opening == "|":
                return Tree("abs", "", members).spanning(pair)
            scripts = [script for script in rest[-2:] if script.kind == "_"]
            order = scripts[-1:] if rest and rest[-1].kind in "^_" else []
            rest[:] = [item for item in rest if not any(item is script for script in order)]
            text = written(order).replace(r"\mathrm{Fro}", "F")
            return Tree("norm", text, members).spanning(pair, *order)
        if opening == r"\langle" and len(members) == 2 and inside.text == " , ":
            return Tree("inner", "", members).spanning(pair)
        if opening == r"\langle":
            under = rest.pop() if rest and rest[-1].kind == "_" else NONE
            law = self.parse(under.parts) if under.parts else NONE
            return Tree("mean", "E", (law, NONE, inside)).spanning(pair, max(pair, under, key=_end))
        if opening not in ("(", "[", r"\{"):
            return node("call", name(opening), inside, text="( )").spanning(pair)
        if rest[1:] and {rest[-1].kind, rest[-2].kind} == {"^", "_"} and opening == "[":
            return node("at", inside, *self._limits(rest))
        if inside.kind == "matrix":
            is_column = [len(row.parts) for row in inside.parts] == [1, 1] and opening == "("
            if is_column and inside.text == "array" and self._choose("binomial", True):
                return Tree("binom", "", [row.parts[0] for row in inside.parts]).spanning(pair)
            return inside
        marks = inside.text.strip() if len(members) > 1 else ""
        return Tree("group", f"{opening[-1]}{marks} {closing[-1]}", members).spanning(pair)

    def _table(self, table: Tree) -> Tree:
        rows = []
        for line in _split(paired(table.parts), ["\\\\"])[0]:
            cells = list[Tree]()
            for cell in _split(line, ["&", ","] if table.text == "cases" else ["&"])[0]:
                kept = [c for c in cell if c.kind != "prose" or not _REMARK.fullmatch(c.text)]
                while kept and is_mark(kept[-1], ",", ".", ";", r"\quad"):
                    kept.pop()
                cells += items(self.parse(kept)) if kept else [number(0)] * (table.text != "cases")
            rows.append(node("row", *cells))
        kind = "cases" if table.text == "cases" else "matrix"
        whole = Tree(kind, "array" * (table.text in ("array", "matrix")), rows).spanning(table)
        return node("fn", whole, NONE, text="det") if table.text == "vmatrix" else whole

    def _scripted(self, base: Tree, rest: list[Tree]) -> Tree:
        """Subscripts and labels bind first, wherever they stand, and then powers."""
        scripts: list[Tree] = []
        while rest and (rest[-1].kind in "^_" or is_mark(rest[-1], "'", "!", r"\%")):
            scripts.append(rest.pop())
        powers: list[Tree] = []
        first = base
        for script in scripts:
            said = written([script])
            if script.kind == "_":
                base = self._subscripted(base, script)
            elif set(said) == {"'"} and is_symbol(base) and not self._is_transpose(base, rest):
                base = _labelled(base, said)
            elif script.kind == "^" and is_symbol(base) and (tagged := self._tagged(base, script)):
                base = tagged
            else:
                powers.append(script)
                continue
            base = base.having(base.parts).spanning(first, script)
        for script in powers:
            base = self._raised(base, script).spanning(first, max(base, script, key=_end))
        return base

    def _is_transpose(self, base: Tree, rest: list[Tree]) -> bool:
        text = root(base)
        if is_index_letter(text) and text not in self.values:
            return False
        if text + "'" in self.values or text in self.functions:
            return False
        is_followed = bool(rest) and (rest[-1].kind == "name" or is_mark(rest[-1], *v.FUNCTIONS))
        is_known = any(other in self.values for other in (text, text.upper()))
        return self._choose("prime", is_followed and is_known)

    def _subscripted(self, base: Tree, script: Tree) -> Tree:
        flat = [part for part in script.parts if not is_mark(part, ",")]
        if flat and is_mark(flat[-1], ":", "*", r"\cdot") and len(flat) == 2:
            return node("T", _indexed(base, [self.parse(flat[:1])], "_"))  # a row, as in X_{i,:}
        if flat and is_mark(flat[0], ":", "*", r"\cdot") and len(flat) == 2:
            return _indexed(node("T", base), [self.parse(flat[1:])], "_")
        inside = self.parse(script.parts)
        members = items(inside)
        if inside.kind == "mul" and all(is_symbol(p) or p.kind == "num" for p in inside.parts):
            members = inside.parts
        elif inside.kind == "num" and re.fullmatch("[1-9]{2}", inside.text):
            members = tuple(map(number, inside.text))
        is_label = any(m.kind == "opaque" or is_word(root(m)) for m in members) or len(members) > 3
        if is_label and is_symbol(base) and not any(map(is_index_letter, inside.names)):
            return _labelled(base, f"_{{{written([script])}}}")
        return _indexed(base, members, "_")

    def _tagged(self, base: Tree, script: Tree) -> Tree | None:
        """The symbol with a superscript that is no power, if this is one."""
        said, (first, *more) = written([script]), paired(script.parts) or [NONE]
        if not more and first.kind == "pair" and first.text[0] in "([":
            inside = self.parse(first.parts)
            is_plain = inside.kind != "neg" and not inside.has("div") and base.text != "e"
            if is_plain and (inside.kind != "add" or self._choose("tag", len(inside.names) < 2)):
                return _indexed(base, items(inside), "^")
        is_label = first.kind == "prose" or is_word(first.text) or is_mark(first, "*", "+", "-")
        if (is_label and len(script.parts) == 1) or said in (r"\dagger", "**", r"\phi", r"\perp"):
            return _labelled(base, f"^{{{said}}}")
        if said[:1] in ("*", "'") and len(script.parts) > 1:
            labelled = _labelled(base, "^{*}" if said[0] == "*" else "'")
            return self._raised(labelled, script.having(script.parts[1:]))
        is_counter = re.fullmatch(r"([ijklt]|\\ell)([+-]1)?", said)
        if (
            is_counter
            and root(base) != "e"
            and self._choose("tag", f"{is_counter[1]}^" in self.values)
        ):
            return _indexed(base, [self.parse(script.parts)], "^")
        return None

    def _raised(self, base: Tree, script: Tree) -> Tree:
        said = written([script])
        if script.kind == "mark" and said != "'":
            return node("fact", base) if said == "!" else node("div", base, number(100))
        if said == "'":
            return node("T", base) if self._choose("prime", True) else node("prime", base)
        if said == r"\top" or (said == "T" and base.text != "e"):
            return node("T", base)
        if said in ("-T", r"-\top"):
            return node("T", node("pow", base, node("neg", number(1))))
        return node("pow", base, self.parse(script.parts))

    def _called(self, base: Tree, rest: list[Tree]) -> Tree:
        """`f(x)` is a call and `p(1 - p)` is a product."""
        head, power = (base.parts[0], base.parts[1]) if base.kind == "pow" else (base, None)
        if not rest or rest[-1].kind != "pair" or not is_symbol(head):
            return base
        pair, text = rest[-1], root(head)
        opening = pair.text.split()[0]
        if opening not in ("(", "[", r"\{") or not pair.parts:
            return base
        inside = self.parse(pair.parts)
        is_listed = len(items(inside)) > 1 or inside.kind == "rel"
        is_named = text in self.functions or is_word(text) or text.startswith(r"\mathbb")
        is_inverse = power is not None and power.key == "neg:(num:1())"
        is_value = text in self.values or (text in inside.names and inside.kind == "add")
        if is_listed and opening == "[" and not is_named and not is_capital(text):
            return base
        if not is_listed and (not is_named or is_value or power or opening != "("):
            if text in self.values and not is_named and not is_symbol(inside):
                return base
            is_usual = letter(text) in _USUALLY_FUNCTIONS and opening == "(" and not power
            is_likely = is_symbol(inside) or (is_named and text not in inside.names)
            is_usual = is_usual and text not in inside.names and letter(text) != r"\sigma"
            is_raised = power is not None and not is_named and letter(text) not in "fg"
            is_call = (is_usual or is_likely) and not is_raised
            if not self._choose(f"{'product' if is_call else 'call'} {text}", is_call):
                return base
        rest.pop()
        if is_inverse:
            head, power = _labelled(head, "^{-1}"), None
        marks = inside.text.strip() if inside.kind == "group" and inside.text[0] == " " else ""
        call = Tree("call", f"({marks} )", (head, *items(inside))).spanning(base, pair)
        return self._scripted(node("pow", call, power) if power else call, rest)

    def _mean(self, item: Tree, rest: list[Tree], in_integral: bool) -> Tree | None:
        after = [one for one in rest[-3:] if one.kind not in "^_"]
        is_bracketed = bool(after) and after[-1].kind == "pair" and after[-1].text[0] != "|"
        if item.text in ("E", r"\mathbf{E}") and (not is_bracketed or item.text in self.values):
            return None
        if item.text == "E" and any(is_mark(part, ",") for part in after[-1].parts):
            return None  # an energy or an error, of several arguments
        law, power = self._limits(rest)
        if is_bracketed and rest[-1].text.split()[0] in ("(", "[", r"\{"):
            body = self.parse((last := rest.pop()).parts)
            if last.text[0] == "(" and rest and rest[-1].kind == "^":
                is_inside = self._choose("power of a mean", body.kind == "add")
                group = Tree("group", "( )", [body]).spanning(last)
                last, body = [self._scripted(group, rest)] * 2 if is_inside else (last, body)
        else:
            last = body = self._run(rest, in_integral)
        members, marks = items(body), body.text.strip() if len(items(body)) > 1 else ""
        count = marks.index("|") + 1 if "|" in marks else len(members)
        given = node("group", *members[count:], text=" , ") if members[count:] else NONE
        mean = Tree("mean", _MEANS[item.text], (law, given, *members[:count])).spanning(item, last)
        return mean if power is NONE else node("pow", mean, power)

    def _leibniz(self, fraction: Tree) -> list[Tree]:
        """What the fraction differentiates by, if it is a derivative."""
        above, below = (part.parts for part in fraction.parts)
        if not (above and below[1:] and above[0].text in _DIFFERENTIALS):
            return []
        if below[0].text not in _DIFFERENTIALS or below[1].kind in ("_", "mark"):
            return []
        flat = [Tree("mark", ",") if part.text == below[0].text else part for part in below]
        order = written(above[1:2]) if above[1:] and above[1].kind == "^" else ""
        if order and flat[1].kind == "^":
            flat = [flat[0], *flat[2:], flat[1]]
        by = [bare(variable) for variable in items(self.parse(flat[1:]))]
        if order and len(by) == 1:
            is_power = by[0].kind == "pow" and order in ("2", "3")
            return [bare(by[0].parts[0])] * int(order) if is_power else _fail()
        return by

    def _operand(self, rest: list[Tree], in_integral: bool) -> Tree:
        """What a derivative is taken of: a bracket, or else the rest of the term."""
        is_closed = bool(rest) and rest[-1].kind == "pair" and len(rest) > 1
        if is_closed and rest[-2].kind not in "^_" and not is_mark(rest[-2], *v.SIGNS):
            is_near = self._choose("reach of a derivative", rest[-2].kind == "mark")
            return self._factor(rest) if is_near else self._term(rest, in_integral=in_integral)
        if len(rest) > 2 and rest[-1].kind == "name":
            kept = rest[:]
            first = self._factor(rest)
            is_more = bool(rest) and not is_mark(rest[-1], *v.SIGNS)
            if is_more and self._choose("reach of a derivative", first.kind == "call"):
                return first
            rest[:] = kept
        return self._term(rest, in_integral=in_integral)

    def _operator(self, item: Tree, rest: list[Tree], in_integral: bool) -> Tree:
        text = item.text
        if text == r"\dots":
            return Tree("dots").spanning(item)
        if text == "{}^t":
            return node("T", self._factor(rest))
        if text not in v.OPERATORS or text == r"\arg":
            raise _Unread
        low, high = self._limits(rest)
        if text in v.FUNCTIONS or (text in (r"\max", r"\min") and low is NONE):
            return self._function(item, low, high, rest, in_integral)
        if text in v.BIG:
            body = self._reach(rest, low, text, in_integral)
            return Tree("big", text[1:], (low, high, body)).spanning(item, body)
        if text.endswith("int"):
            return self._integral(item, low, high, rest)
        if text == r"\partial" and low is NONE:
            return node("partial", self._run(rest, in_integral))
        if high is not NONE and high.text != "2":
            raise _Unread
        kept, body = rest[:], self._factor(rest) if rest and rest[-1].kind == "name" else NONE
        is_row = body.kind == "T" and body.parts[0].kind == "call"  # ∇f(x)ᵀ is a gradient's row
        if is_row:
            body = body.parts[0]
        else:
            rest[:] = kept
            body = self._factor(rest) if low is NONE else self._operand(rest, in_integral)
        for _ in range(1 if high is NONE else 2):
            body = Tree("deriv", "∇" * (text == r"\nabla"), (body, low)).spanning(item, body)
        return node("T", body) if is_row else body

    def _function(
        self, item: Tree, low: Tree, high: Tree, rest: list[Tree], in_integral: bool
    ) -> Tree:
        is_bracketed = bool(rest) and rest[-1].kind in ("pair", "seq")
        if is_bracketed:
            operand = self._atom(rest.pop(), rest)
            if rest and rest[-1].kind == "^" and item.text in (r"\log", r"\det", r"\tr"):
                is_inside = operand.kind != "group" or bare(operand).kind not in ("name", "call")
                if operand.kind != "group" or self._choose("power of a logarithm", is_inside):
                    operand = self._scripted(operand, rest)
            elif operand.kind != "group":
                operand = self._scripted(operand, rest)
            if item.text == r"\log" and rest and rest[-1].kind == "pair":
                is_more = self._choose("reach of a function", False)
                operand = product(operand, self._run(rest, in_integral)) if is_more else operand
        else:
            operand = self._run(rest, in_integral, "reach of a function")
        if rest and is_mark(rest[-1], "/") and self._choose("function of a quotient", False):
            rest.pop()
            operand = self._quotient(operand, rest, in_integral)
        if high.kind == "neg":
            return node("call", name(item.text + "^{-1}"), operand, text="( )")
        result = Tree("fn", item.text[1:], (operand, low)).spanning(item, operand)
        result = result if high is NONE else node("pow", result, high)
        return self._scripted(result, rest) if is_bracketed else result

    def _reach(self, rest: list[Tree], low: Tree, text: str, in_integral: bool) -> Tree:
        """The body of a sum is one term, and also those after it that use its index."""
        bound = (low.parts[0] if low.kind == "rel" else low).names
        terms = [self._term(rest, in_integral=in_integral)]
        while rest and is_mark(rest[-1], *v.SIGNS):
            kept = rest[:]
            term = self._term(rest, in_integral=in_integral)
            is_own = any(t.kind == "big" and t.parts[0].names & bound for t in term.walk())
            is_extreme = text not in (r"\sum", r"\prod")
            is_inside = is_extreme or (bool(bound & term.names) and not is_own)
            if not is_inside or (is_extreme and is_own) or not self._choose("reach of a sum", True):
                rest[:] = kept
                break
            terms.append(term)
        return self._added(terms)

    def _integral(self, item: Tree, low: Tree, high: Tree, rest: list[Tree]) -> Tree:
        if not any(one.text == "d" for one in rest):  # with no differential, it is only linear
            body = self._term(rest)
            mean = Tree("mean", "E", (low, NONE, body)).spanning(item, body)
            return product(opaque([item]), mean)
        terms = [self._term(rest, in_integral=True)]
        while rest and not _is_differential(rest):
            terms.append(self._term(rest, in_integral=True))
        body = self._added(terms)
        for _ in range(item.text.count("i")):
            if not _is_differential(rest):
                raise _Unread
            rest.pop()
            variable = self._scripted(self._atom(rest.pop(), rest), rest)
            body = Tree("int", "", (low, high, variable, body)).spanning(item, variable)
        return body


def _fail() -> NoReturn:
    raise _Unread


def _end(tree: Tree) -> int:
    return tree.end


def _is_differential(rest: list[Tree]) -> bool:
    return len(rest) > 1 and rest[-1].text == "d" and rest[-2].kind in ("name", "pair")


def _split(flat: Sequence[Tree], marks: Collection[str]) -> tuple[list[list[Tree]], list[Tree]]:
    parts: list[list[Tree]] = [[]]
    found = []
    for position, item in enumerate(flat):
        is_evaluation = (
            item.text == "|" and flat[position + 1 :] and flat[position + 1].kind in "^_"
        )
        if item.kind == "mark" and item.text in marks and not is_evaluation:
            parts.append([])
            found.append(item)
        else:
            parts[-1].append(item)
    return parts, found


def _labelled(symbol: Tree, label: str) -> Tree:
    if symbol.kind == "index":
        return symbol.having([_labelled(symbol.parts[0], label), *symbol.parts[1:]])
    return name(symbol.text + label).spanning(symbol)


def _indexed(base: Tree, scripts: Sequence[Tree], mark: str) -> Tree:
    """Tags come before subscripts, so that x^{(i)}_j and x_j^{(i)} are the same."""
    if base.kind != "index":
        return node("index", base, *scripts, text=mark * len(scripts))
    head, *old = base.parts
    marks = mark * len(scripts)
    if mark == "^":
        return node("index", head, *scripts, *old, text=marks + base.text)
    return node("index", head, *old, *scripts, text=base.text + marks)


def opaque(flat: Sequence[Tree]) -> Tree:
    """An atom that equals only the same tokens, and depends on the names in it."""
    whole = node("seq", *flat)
    return Tree("opaque", _as_latex(flat), map(name, sorted(whole.names))).spanning(whole)


def _as_latex(flat: Sequence[Tree]) -> str:
    def spelled(tree: Tree) -> str:
        inside = _as_latex(tree.parts)
        if tree.kind == "pair":
            return tree.text.replace(" ", f" {inside} ")
        if tree.kind == "prose":
            return rf"\text{{{tree.text}}}"
        prefixes = {"^": "^", "_": "_", "seq": ""}
        if tree.kind in prefixes:
            return f"{prefixes[tree.kind]}{{{inside}}}"
        return rf"\{tree.kind}{inside}" if tree.kind in ("frac", "binom") else inside or tree.text

    return " ".join(map(spelled, flat))
