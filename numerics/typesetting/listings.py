"""Code beside the maths: what a chapter's source says, and what `lambdify` makes of it."""

import ast
import re
import tokenize
from io import StringIO

import sympy

from derivations.engine import Derivation, Eq, scalar
from derivations.engine.losses import Loss
from derivations.engine.losses.writing import written
from derivations.engine.notation.scope import free_indices
from numerics.codegen import Formula, Generated, to_function
from numerics.regression.formulas import custom_formulas

from .formulas import display, labelled
from .markup import listing, tag
from .sheet import Sheet

_DUAL_PARTS = {
    "expansion": "factor in the kernel term",
    "diagonal": "curvature of its own",
    "linear": "factor in the linear term",
    "equality": "factor in the equation",
    "lower": "least value",
    "upper": "greatest value",
}


def source_block(sheet: Sheet, *names: str) -> str:
    """The lines of a chapter's module that assign or define these names."""
    statements = []
    for chapter, name in map(sheet.locate, names):
        with tokenize.open(sheet.library.script(chapter).path) as file:
            source = file.read()
        found = [node for node in ast.parse(source).body if name in _assigned(node)]
        if not found:
            raise LookupError(f"No line of the chapter {chapter} assigns {name!r}.")
        statements.append(ast.get_source_segment(source, found[-1]) or "")
    return listing(_without_underscores("\n".join(dict.fromkeys(statements))))


def listing_block(sheet: Sheet, path: str) -> str:
    """A whole Python file, such as a solver that was written by hand."""
    sheet.site.watch(sheet.site.root / path)
    with tokenize.open(sheet.site.root / path) as file:
        return listing(file.read())


def _without_underscores(code: str) -> str:
    """A leading underscore only keeps a name private to its module, and would puzzle a reader."""
    lines = code.split("\n")
    names = [
        each
        for each in tokenize.generate_tokens(StringIO(code).readline)
        if each.type == tokenize.NAME
    ]
    taken = {name.string for name in names}
    for name in reversed(names):
        if re.match("_[a-z]", name.string) and name.string[1:] not in taken:
            row, column = name.start
            lines[row - 1] = lines[row - 1][:column] + lines[row - 1][column + 1 :]
    return "\n".join(lines)


def _assigned(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return {node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)}


def code_block(sheet: Sheet, name: str, *arguments: str) -> str:
    """A result, a term or a SymPy formula, and its NumPy code as a function of `arguments`."""
    chapter, short = sheet.locate(name)
    subject = sheet.find(name)
    if isinstance(subject, sympy.Lambda):
        given = dict(zip(arguments, subject.variables, strict=True))
        subject = subject.expr
    else:
        given = {key: sheet.find(f"{chapter}/{key}") for key in arguments}
    if isinstance(subject, sympy.Expr):
        shown, formula = written(subject), Formula(given, subject)
    else:
        is_chain = isinstance(subject, Derivation)
        shown, term = (subject.conclusion, subject.result) if is_chain else (subject, subject)
        formula = Formula(given, term, free_indices(term))
    return beside(display([shown]), to_function(short.rpartition(".")[2], formula).source)


def loss_block(sheet: Sheet, name: str = "loss") -> str:
    """A loss with its two derivatives, and the code that the solver runs for them."""
    stated = sheet.find(name)
    loss, generated = Loss(stated), custom_formulas(stated)
    derived = {"ell": loss.value, "ell'": loss.safe_slope, "ell''": loss.safe_curvature}
    shown = [Eq(scalar(symbol), written(formula)) for symbol, formula in derived.items()]
    return beside(display(shown), row_code(generated))


def row_code(generated: Generated) -> str:
    return "\n".join(generated[key].source for key in ("loss_and_slope", "curvature"))


def dual_block(sheet: Sheet, name: str) -> str:
    """What the solver needs of a primal's dual, for each family of multipliers, and its code."""
    panels = []
    for block in sheet.find(name).dual.box.blocks:
        parts = sympy.Tuple(*(getattr(block, field) for field in _DUAL_PARTS))
        symbols = {symbol.name: symbol for symbol in sorted(parts.free_symbols, key=str)}
        lines = zip(_DUAL_PARTS.values(), ([sympy.latex(part)] for part in parts), strict=True)
        code = to_function(block.name, Formula(symbols, parts.args)).source
        panels.append(beside(tag("div.displayed", labelled(lines)), code))
    return "".join(panels)


def beside(formulas: str, code: str) -> str:
    label = tag("span.label", "NumPy, written by ", tag("code", "lambdify"))
    return tag("div.lambdified", formulas, tag("div.generated", label, listing(_folded(code))))


def _folded(code: str) -> str:
    """The same code, with one line for each member of a tuple that is returned."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
            members = "".join(f"        {ast.unparse(member)},\n" for member in node.value.elts)
            code = code.replace(ast.unparse(node), f"return (\n{members}    )")
    return code
