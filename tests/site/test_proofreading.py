"""Each guard on the prose passes a sound page, and fails the build on a planted fault."""

import pytest
from mkdocs.exceptions import Abort

CHAPTER = r'''"""Squares."""
from derivations.engine import *
n, p = sizes("n p")
(i,), (j,) = indices("i", n), indices("j", p)
B, y, v, x = matrix("B", n, p), vector("y", n, SIGN), vector("v", p), scalar("x")
z = define("z", B @ v)
u = define("u", z - y)
u_again = define("u", y - z)
bell = function("G", [x], erf(x))
entry = Derivation("One score", z[i], equals(Sum(B[i, j] * v[j], j), "write it out"))
square = Derivation("A square", (x + 1) ** 2, equals(x**2 + 2 * x + 1, "multiply out"))
titled = Derivation("The form XᵀWX", x + x, equals(2 * x, "add"))
reasoned = Derivation("A sum", x + x, equals(2 * x, "call this δ"))
twice = function("D", [x], 2 * x)
called = Derivation("A function", twice(x), equals(x + x, "write it out"))
asked = Exercise("Double the number x.", x + x, equals(2 * x, "add"))
'''
EXAMPLES = """
from numerics.examples.tools.figure import figure

def rows():
    return 6 * 7

@figure(caption="A line against t.", alt="A line.")
def plain(sheet):
    sheet.subplots().set(xlabel="t")

@figure(caption="A line against t.", alt="A line.")
def stray(sheet):
    sheet.subplots().set(xlabel="t", ylabel="f(t)")

VALUES, FIGURES = [rows], [plain, stray]
"""
RESIDUALS = "The data $B$ and $y$, and the weights $v$.\n\n{{ define z u }}\n\n"
ASSUME = "<!-- chalkproof: assume -->"


@pytest.fixture
def show(project):
    project.write({"chapters/square.py": CHAPTER, "examples/square.py": EXAMPLES})
    return lambda page, where=".": project.show(page, options={"proofread": where})


@pytest.fixture
def fault(show, caplog):
    def of(page, **options):
        with pytest.raises(Abort):
            show(page, **options)
        return caplog.text

    return of


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"$u_i = z_i - y_i$", r"$u_i = y_i - z_i$"),
        (r"$y_i u_i = y_i z_i - 1$", r"$y_i u_i = y_i z_i + 1$"),
        (r"$\nabla_v \lVert u \rVert^2 = 2 B^\top u$", r"$\nabla_v \lVert u \rVert^2 = B^\top u$"),
        (r"$u_i \le z_i + 1$", r"$u_i \le z_i$"),
        (r"$\log 10 \approx 2.30$", r"$\log 10 \approx 2.31$"),
        (r"$2^{20} \approx 1.0 \times 10^6$", r"$2^{20} \approx 1.00 \times 10^6$"),
        (r"$1/3 = 2/6 \approx 0.33$", r"$1/3 = 3/9 + 1 \approx 1.33$"),
        (rf"If {ASSUME}$y_i = 1$, $u_i < z_i$", rf"If {ASSUME}$y_i = 1$, $u_i > z_i$"),
        (rf"{ASSUME}$y_i = 1$ gives $u_i < z_i$", f"{ASSUME}$y_i = 1$.\n\nSo $u_i < z_i$"),
        (r"With $q \coloneqq -u$, $q = y - z$", r"With $q \coloneqq -u$, $q = z - y$"),
        ("$$u = B v - y$$", "$$u = B v + y$$"),
        (r"For $1 or $2, \(u = z - y\).", r"For $1 or $2, \(u = z + y\)."),
        (r"\begin{align} u &= z - y \end{align}", r"\begin{align} u &= z + y \end{align}"),
    ],
)
def test_a_claim_is_judged_in_the_chapters_scope(show, fault, right, wrong):
    assert "chalkproof:" not in show(RESIDUALS + right)
    assert "is refuted" in fault(RESIDUALS + wrong)


@pytest.mark.parametrize("claim", [r"$u_i \approx z_i$", "$q = z - y$, for a new $q$"])
def test_a_claim_cannot_pass_unjudged_or_as_a_definition(fault, claim):
    assert f"{claim.partition(',')[0]} is" in fault(RESIDUALS + claim)


def test_a_skip_lasts_for_its_sentence(show, fault):
    skipped = "<!-- chalkproof: skip: made up -->Say that $1 = 2$, on 30 rows."
    assert "<p>Say that" in show(skipped)
    assert "$1 = 3$ is refuted" in fault(skipped + " Then $1 = 3$.")


@pytest.mark.parametrize("typed", ["about 44", "$1.6$", "$10^{308}$", "thirty", "1,000"])
def test_a_typed_number_fails(fault, typed):
    assert "is typed" in fault(f"It is {typed}.")


def test_a_number_can_be_computed(show, fault):
    assert "Of 42 rows" in show("Of {{= rows }} rows, `x[30]` is in [class 1](mailto:a30@b).")
    assert "Did you mean 'rows'?" in fault("{{= row }}")


@pytest.mark.parametrize(
    ("page", "symbol", "remedy"),
    [
        ("{{ entry square }}", "x", "Take any $x$."),
        ("{{ entry square }}\n\nHere $x$ is a number.", "x", "Take any $x$."),
        ("{{ define bell }}", "erf", r"The error function is $\operatorname{erf}$."),
        (RESIDUALS + "{{ entry entry }}", "b", "The entries are $b_{ij}$."),
        ("Take $x$ and $X$.\n\n{{ entry titled }}", "W", "Take $W$."),
        ("Take $x$.\n\n{{ entry reasoned }}", "δ", r"Take $\delta$."),
        ("{{ entry asked }}\n\n{{ entry square }}", "x", "Take any $x$."),
        ("{{ figure stray }}", "f", "The score is $f(t)$."),
        ("{{ entry called }}", "x", "Take any $x$."),
        ("It grows like $k^2$.", "k", "After $k$ steps."),
        ("$b_{ij}$, $B$, $v$\n\n{{ folded entry }}\n\nSo $-z$.", "z", "The scores are $z$."),
    ],
)
def test_a_symbol_is_introduced_before_it_is_shown(show, fault, page, symbol, remedy):
    show(f"{remedy}\n\n{page}")
    report = fault(page)
    assert f": {symbol} is shown before it is introduced" in report
    assert report.count("is shown before") == 1


def test_a_question_or_a_caption_introduces_its_own_symbols(show):
    show("{{ entry asked }}\n\n{{ figure plain }}")


def test_a_name_is_not_defined_twice_in_silence(show, fault):
    show(RESIDUALS + "Now turn $u$ round.\n\n{{ define u_again }}")
    assert "u is defined anew" in fault(RESIDUALS + "Turn it round.\n\n{{ define u_again }}")


def test_only_the_pages_that_are_named_are_proofread(project, show, fault):
    project.write({"docs/notes/index.md": "Nothing."})
    page = "$1 = 2$, about 44.\n\n{{ entry square }}"
    project.show(page)
    show(page, where="notes")
    assert "has no page" in fault(page, where="note")
