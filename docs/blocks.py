"""The blocks that only this book has.

The scripts of the figures to play with only draw: the maths comes from SymPy or from the solver.
"""

from collections.abc import Callable, Iterable
from html import escape

import sympy

from derivations import logistic, newton
from derivations.engine import Eq, text, to_sympy
from numerics import examples
from numerics.examples.kernels import frames
from numerics.examples.style import BLUE, ORANGE
from numerics.regression.formulas import logistic_formulas
from numerics.typesetting.entries import tally_block
from numerics.typesetting.figures import captioned, drawing
from numerics.typesetting.formulas import display
from numerics.typesetting.listings import beside, row_code
from numerics.typesetting.markup import prose, tag, unsearched
from numerics.typesetting.sheet import Sheet

#: The curves that Newton's method can be tried on, each with a start that shows its character.
_EQUATIONS = ((newton.cubic, -1.3), (newton.parabola, 2.5), (newton.levelling, 0.9))


def tally_with_run(sheet: Sheet) -> str:
    """The book's chapters have worked examples, which `run` solves as well."""
    return tally_block(sheet, command=f"chalkproof run {sheet.chapter}")


def logistic_rows_block(sheet: Sheet) -> str:
    """The logistic chapter's L, u and w, and the code that the solver runs for one row of each."""
    loss, u, w = (sheet.find(f"logistic/{name}") for name in "Luw")
    rows = [(each[each.definition.indices[0]], each.definition.body) for each in (u, w)]
    shown = [Eq(loss, loss.definition), *(Eq(*sides) for sides in rows)]
    return beside(display(shown), row_code(logistic_formulas()))


def maths() -> str:
    """A JavaScript module of every formula that the figures evaluate."""
    intercept, slope, x = sympy.symbols("intercept slope x", real=True)
    probability = _arrow(logistic.probability(intercept + slope * x), intercept, slope, x)
    guess = to_sympy(newton.x)
    # The steps are simplified, as a slope that is written as a difference cancels far from 0.
    equations = "".join(
        f"  {{ start: {start}, value: {_arrow(to_sympy(equation(newton.x)), guess)},"
        f" improved: {_arrow(to_sympy(newton.improved(equation)).simplify(), guess)} }},\n"
        for equation, start in _EQUATIONS
    )
    return (
        "// Printed by SymPy from the chapters.\n"
        f"export const probability = {probability};\n"
        f"export const equations = [\n{equations}];\n"
    )


def _arrow(formula: sympy.Expr, *arguments: sympy.Symbol) -> str:
    return f"({', '.join(map(str, arguments))}) => {sympy.jscode(formula)}"


def play_block(sheet: Sheet, name: str) -> str:
    """A figure with controls. Its script hides the still figure, and shows the live one."""
    sheet.site.publish("assets/play/maths.js", maths().encode())
    caption, still, live = _FIGURES[name]()
    status = tag("p.status", aria_live="polite")
    body = tag(
        "div.play",
        tag("div.still", drawing(still)),
        tag("div.live", live, status, hidden=""),
        tag("script", type="module", src=sheet.site.link(f"assets/play/{name}.js")),
        style=f"--curve: {BLUE}; --mark: {ORANGE}",
        data_play=name,
    )
    return captioned(sheet, f"play-{name}", caption, body)


def _logistic() -> tuple[str, str, str]:
    controls = unsearched(
        "div.controls",
        _slider("intercept", "intercept b", -10, 10, 0.1, 0),
        _slider("slope", "slope β", -5, 5, 0.1, 1),
    )
    caption = (
        "The probability of class 1 at the score b + βx. The slope sets how quickly the model "
        "makes up its mind, and the intercept moves the point at which it is undecided."
    )
    canvas = _canvas("A logistic curve, which the two sliders reshape.")
    return caption, examples.figures("logistic")["curves"]().svg, canvas + controls


def _newton() -> tuple[str, str, str]:
    options = (tag("option", escape(text(equation.body))) for equation, _ in _EQUATIONS)
    buttons = (tag("button", name.title(), type="button", name=name) for name in ("step", "back"))
    controls = unsearched(
        "div.controls",
        _slider("start", "start", -3, 3, 0.05, _EQUATIONS[0][1]),
        tag("div.buttons", tag("select", *options, name="equation", aria_label="curve"), *buttons),
    )
    caption = (
        "Newton's method, one tangent at a time. From most starts it finds a root in a few steps, "
        "but from some it wanders, cycles or flies off."
    )
    canvas = _canvas("A curve, and the tangents that lead from each guess to the next.")
    return caption, examples.figures("newton")["tangents"]().svg, canvas + controls


def _svm() -> tuple[str, str, str]:
    film = frames()
    middle = len(film.C) // 2, len(film.gamma) // 2
    templates = (
        tag(
            "template", tag("svg", layer.svg), data_at=f"{row} {column}", data_summary=layer.summary
        )
        for (row, column), layer in film.layers.items()
    )
    controls = unsearched(
        "div.controls",
        _choice("C", "cost C", film.C, middle[0]),
        _choice("gamma", "gamma γ", film.gamma, middle[1]),
    )
    still = examples.figures("kernels")["boundaries"]().svg
    return film.caption, still, drawing(film.backdrop) + controls + "".join(templates)


def _canvas(description: str) -> str:
    return drawing(tag("svg", role="img", aria_label=description))


def _choice(name: str, label: str, values: Iterable[float], place: int) -> str:
    """A slider whose positions stand for the given values."""
    listed = [f"{value:g}" for value in values]
    return _slider(name, label, 0, len(listed) - 1, 1, place, data_values=" ".join(listed))


def _slider(name: str, label: str, *numbers: float, **attributes: str) -> str:
    """`numbers` are the least value, the greatest, the step, and the value to start at."""
    ranged = dict(zip(("min", "max", "step", "value"), map(str, numbers), strict=True))
    control = tag("input", type="range", name=name, **ranged, **attributes)
    return tag("label", tag("span", prose(label)), control.removesuffix("</input>"), tag("output"))


_FIGURES: dict[str, Callable[[], tuple[str, str, str]]] = {
    "logistic": _logistic,
    "newton": _newton,
    "svm": _svm,
}
BLOCKS = {"tally": tally_with_run, "logistic_rows": logistic_rows_block, "play": play_block}
