"""Writes a tree back as LaTeX, for messages and for fixes."""

from __future__ import annotations

from derivations.documents.trees.tree import NONE, Tree

_FORMS = {
    "neg": "-{}",
    "dot": r"\cdot {}",
    "odot": r"{} \odot {}",
    "div": r"\frac{{{}}}{{{}}}",
    "binom": r"\binom{{{}}}{{{}}}",
    "fact": "{}!",
    "prime": "{}'",
    "abs": "|{}|",
    "inner": r"\langle {}, {} \rangle",
    "dots": r"\dots",
    "none": "",
}
_MARKS = {",": ", ", ";": "; ", "|": r" \mid ", "‖": r" \| ", "∨": r" \lor "}


def spell(tree: Tree) -> str:
    kind, text, parts = tree.kind, tree.text, [spell(part) for part in tree.parts]
    if kind in _FORMS:
        return _FORMS[kind].format(*parts)
    match kind:
        case "index":
            tags = ",".join(parts[1 : 1 + text.count("^")])
            below = ",".join(parts[1 + text.count("^") :])
            return parts[0] + (f"^{{({tags})}}" if tags else "") + _script("_", below)
        case "add":
            return (
                " + ".join(parts)
                .replace("+ -", "- ")
                .replace("+ \\pm", "\\pm")
                .replace("+ \\mp", "\\mp")
            )
        case "pm":
            return f"{text} {parts[0]}"
        case "mul":
            return " ".join(parts)
        case "pow" | "T":
            is_raised = tree.parts[0].kind in ("pow", "T") or "^" in tree.parts[0].text
            base = f"{{{parts[0]}}}" if is_raised else parts[0]
            return base + (_script("^", parts[1]) if kind == "pow" else r"^\top")
        case "partial":
            return rf"\partial{_script('^', text)} {parts[0]}"
        case "op":
            return f"{parts[0]} {text} {parts[1]}"
        case "root":
            return rf"\sqrt[{parts[1]}]{{{parts[0]}}}".replace("[2]", "", 1)
        case "group":
            return _listed(text, parts)
        case "call":
            return parts[0] + _listed(text, parts[1:])
        case "norm":
            return rf"\|{parts[0]}\|" + _script("_", text)
        case "fn":
            is_command = text not in ("tr", "diag", "sign", "erf", "erfc", "abs", "arcsinh")
            command = f"\\{text}" if is_command else rf"\operatorname{{{text}}}"
            return command + _script("_", parts[1]) + " " * (parts[0][:1] != "(") + parts[0]
        case "rel":
            links = zip(text.split(), parts[1:], strict=False)
            return parts[0] + "".join(f" {relation} {side}" for relation, side in links)
        case "big":
            command = f"\\{text}".replace("arg", "arg\\")
            whole = f"{command}{_script('_', parts[0])}{_script('^', parts[1])} {parts[2]}"
            return whole.replace("#", r"\iota")
        case "int":
            limits = _script("_", parts[0]) + _script("^", parts[1])
            return rf"\int{limits} {parts[3]} \, d{' ' * (len(parts[2]) > 1)}{parts[2]}"
        case "mean":
            given = rf" \mid {parts[1]}" if parts[1] else ""
            return rf"\mathrm{{{text}}}{_script('_', parts[0])}[{', '.join(parts[2:])}{given}]"
        case "deriv" if text or tree.parts[1] is NONE:
            return rf"\nabla{_script('_', parts[1])} {parts[0]}"
        case "deriv":
            return rf"\frac{{\partial {parts[0]}}}{{\partial {parts[1]}}}"
        case "at":
            return rf"\left. {parts[0]} \right|{_script('_', parts[1])}{_script('^', parts[2])}"
        case "row":
            return " & ".join(parts)
        case "matrix" | "cases":
            table = "bmatrix" if kind == "matrix" else kind
            return rf"\begin{{{table}}} " + r" \\ ".join(parts) + rf" \end{{{table}}}"
    return text


def _script(mark: str, text: str) -> str:
    return text and mark + (text if len(text) == 1 else f"{{{text}}}")


def _listed(form: str, parts: list[str]) -> str:
    marks = ["", *(_MARKS.get(mark, ", ") for mark in form[1:]), *[", "] * len(parts)]
    inside = "".join(mark + part for mark, part in zip(marks, parts, strict=False))
    is_set = form[0] == "{" and len(parts) > 1
    return rf"\{{{inside}\}}" if is_set else f"{form[0]}{inside}{form[-1]}".strip()
