"""One small document for each rule. The verdict is that of its last claim."""

import pytest


def chain(*sides):
    rows = " \\\\\n".join(f"&= {side}" for side in sides)
    return f"$$\n\\begin{{aligned}}\nQ_0 {rows}\n\\end{{aligned}}\n$$"


def rows(*equations):
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(equations) + "\n\\end{aligned}\n$$"


SQUARE = r"Let $M \in \mathbb{R}^{k \times k}$ and $u \in \mathbb{R}^k$. "

# What is read: the true step holds, and its slip is refuted. `«a¦b»` is a, and then b.
SLIPS = {
    "opaque atom": chain(r"\weird{q} + 3 (a - b)", r"\weird{q} + 3 a «-¦+» 3 b"),
    "unread operation": chain(r"(A \cup B) (a + b)", r"a (A \cup B) «+¦-» b (A \cup B)"),
    "integral": chain(r"\int (u + c) q(u) du", r"\int u q(u) du «+¦-» c \int q(u) du"),
    "definite integral": chain(r"\int_0^c 3 u^2 \, du + c", r"c^«3¦2» + c"),
    "expectation": chain(r"E[(Z + c)^2]", r"E[Z^2] + «2¦» c E[Z] + c^2"),
    "bare expectation": chain(
        r"\mathbb{E} (Z - c)^2", r"\mathbb{E} Z^2 «-¦+» 2c \mathbb{E} Z + c^2"
    ),
    "variance": chain(r"\mathrm{Var}(c Z)", r"c«^2¦» \mathrm{Var}(Z)"),
    "product rule": chain(r"\log p(a, b)", r"\log p(a \mid b) «+¦-» \log p(b)"),
    "argmin": chain(r"\arg\max_c \log e^{-(c - a)^2 / 2}", r"\arg\min_c (c «-¦+» a)^2"),
    "proportion": r"$$p(u \mid a) = s e^{-(u - a)^2} \propto e^{-u^2 «+¦-» 2 a u}$$",
    "constant": r"$$g(u) = (u - a)^2 = u^2 «-¦+» 2 a u + \text{const}$$",
    "undeclared vectors": chain(r"\|u - v\|^2", r"u^T u «-¦+» 2 u^T v + v^T v"),
    "lost transpose": SQUARE
    + r"Let $v \in \mathbb{R}^k$."
    + chain(r"(M u)^T (M u + v)", r"u^T M^T M u + u^T M«^T¦» v"),
    "lost inverse": chain(r"v^T M^{-1} (M u + v)", r"v^T u + v^T M«^{-1}¦» v"),
    "lost size": chain(
        r"\frac{1}{n} \sum_{i=1}^n (x_i + 1)", r"1 + «\frac{1}{n}¦» \sum_{i=1}^n x_i"
    ),
    "wrong index": chain(r"\sum_{i=1}^n (a_i + b_j)", r"\sum_{i=1}^n a_i + n b_«j¦k»"),
    "sum over a set": chain(r"\sum_{i \in S} (c_i + 2)", r"\sum_{j \in S} c_j «+¦-» 2 |S|"),
    "definition": "Let $r = a - b$.\n\n" + chain("r^2 + c", "a^2 «-¦+» 2 a b + b^2 + c"),
    "definition after": chain("r^2 + c", "a^2 «-¦+» 2 a b + b^2 + c") + "\nwhere $r = a - b$.",
    "arithmetic": r"$0.25 \cdot 0.40 + 0.15 = «0.25¦0.35»$",
    "thousands": r"$1,200 \times 3 = «3,600¦3,900»$",
    "normal density": chain(
        r"2 \log \mathcal{N}(x \mid m, v)", r"-\log(2 \pi v) «-¦+» \frac{(x - m)^2}{v}"
    ),
}

REFUTED = {
    "rearrangement": rows("a u + b &= c u", r"u &= \frac{b}{c + a}"),
    "theorem against proof": "**Theorem.** $$S(a) = a^2 - 2 a b$$\n\n**Proof.** "
    r"$$S(a) = a (a + b) + a b = a^2 + 2 a b$$",
    "lemma": r"For all $a, b \in \mathbb{R}$, $(a + b)^2 \le a^2 + b^2$.",
    "reverse holds": r"Let $a, b \in \mathbb{R}$. Then $a^2 + b^2 \le 2 a b$.",
    "derivative": r"Let $g(u) = u e^u$ for $u > 0$. Then $g'(u) = e^u$.",
    "multiplying out": r"$$(a + b)^3 = a^3 + b^3$$",
    "denied hypothesis": SQUARE + r"We never assume $M = M^T$. So $\nabla_u u^T M u = 2 M u$.",
    "case ends": r"When $u > 0$ it rises. Otherwise, $|u| = u$.",
    "failed line": r"Let $a, b \in \mathbb{R}$. So $(a - b)^2 = a^2$. So $a (a + b) = a^2 - a b$.",
    "vanishing condition": SQUARE + r"We solve $M u = 0$. $$\nabla_u \|M u\|^2 = M^T M u$$",
    "shapes": r"Let $C \in \mathbb{R}^{n \times k}$, $u \in \mathbb{R}^n$. $$\|C u\|^2 = u^T u$$",
    "density": chain(r"\frac{a}{a + b} \int \mathrm{Be}(u; a) \, du", r"\frac{a}{a - b}"),
    "mean with a bar": chain(
        r"\sum_{i=1}^n (x_i - \bar{x})^2", r"\sum_{i=1}^n x_i^2 + n \bar{x}^2"
    ),
}

UNCHECKED = {
    "cross product": r"Let $u, v \in \mathbb{R}^3$. $$u \times v = v \times u$$",
    "quaternions": "Let $q$ and $p$ be quaternions. $$p q = q p$$",
    "what one might think": r"One might think $x \ge 0$. In general, $$\sqrt{x^2} = x$$",
    "a numbered case": "Case 1: $x > 0$. It is easy.\n\nCase 2: not so, and $$|x| + 1 = x + 1$$",
    "rotation": chain(r"3 U U^T + V", r"3 (U R) (U R)^T + V"),
    "differential of a product": chain("d (u^T u)", "2 u^T d u"),
    "projection": r"$P = u u^T / (u^T u) + v$, and $P P = P$.",
    "a large bound": r"$$E[U^2] \le 50$$",
    "a limit on one side": r"$$\sum_{i=1}^\infty a_i = \sum_{i=1}^4 a_i$$",
    "a case ends with its sentence": r"If $u > 0$, it rises. Also $|u| + u = 2 u$.",
    "two cases are no range": r"For $u < 0$ or $u \ge 0$, $u + 1 = 1 + 5 u^2$.",
    "percentage": r"$1 / 8 = 12.5$",
    "pi as a name": r"$\pi = 0.2$, and later $\pi = 0.4$",
    "too short": chain(r"\max_j u_j", "u_k"),
    "zero mean": chain("E[U^2] + E[2 (U - E[U]) V]", "E[U^2]"),
    "numbers that change": "$c = 1$, then $c = -1$."
    + chain("c + 1", "0 + 2")
    + chain("3 c + 3", "c - 5"),
    "repeated index": r"$$\partial_{u_k} (u_i m_{ij} u_j) + u_i = m_{kj} u_j + u_i$$",
    "identical after the edit": chain("2 g(u)", "2 g(-u)"),
    "another case": r"$L(u) = (u - c)^2 + a u + b$. Or $L(u) = (u + c)^2 + a u + b$.",
    "shares": r"$$\frac{d}{dc} \sum_k q_k (c^2 + a_k) = 2 c$$",
    "signed labels": r"$$\frac{d^2}{du^2} e^{y u} = e^{y u}$$",
    "symmetric": r"$$\nabla_u (u^T S u) = 2 S u$$",
    "orthogonal": chain(r"u^T W W^T W W^T u + c", r"c + u^T W W^T u"),
    "two weights": chain(r"(\mathbf{A} + B)^2", r"A^2 + 2 A B + B^2"),
    "differentials": r"$$2 \, ds \, (a + b) = 3 a \, ds + 2 b \, ds$$",
    "inexact": "Dropping constant factors,\n" + chain("a (b + c)", "2 a b + 2 a c"),
    "rounded": r"$2 / 3 = 0.667$",
    "round number": r"$1024 \cdot 1000 = 10^6$",
    "units": r"$4 \cdot 500 \text{ [ms]} = 2 \text{ [s]}$",
    "optimum": r"$$\min_u -(u - a)^2 = \max_u (u - a)^2$$",
    "complex": r"Let $w \in \mathbb{C}$. Then $|w|^2 = w^2$.",
    "spectral norm": SQUARE + r"Then $\|M\|_2^2 = \|M\|_F^2$.",
    "dependence": r"Let $v$ be a function of $u$. Then $\frac{d}{du} (u + v) = 1$.",
    "only at size 1": r"$$(U V)^T = U^T V^T$$",
    "only for some signs": r"$$\sqrt{a^2 b} = a \sqrt{b}$$",
    "call as a product": r"$$2 g(a + b) = 2 g a + 2 g b$$",
    "both sides vanish": r"Let $c = 0$. Then $c (a + b) = 5 c a$.",
    "supposed elsewhere": r"Let $a, b \in \mathbb{R}$. Suppose $a > b$."
    "\n\n"
    "Next, $a + 1 > b$.",
    "earlier equation": r"$$a + b = 2 c$$ And so" + chain("(a + b) u", "u c + c u"),
}

TESTED = {
    "a letter that is often a function": r"$$\sigma(a + b) = \sigma a + \sigma b$$",
    "reversed limits": chain(r"-\int_\infty^{-\infty} g(u) du", r"\int_{-\infty}^\infty g(u) du"),
    "rearrangement": rows("a u + b &= c u", r"(c - a) u &= b"),
    "capitals may be matrices": r"$$(A + B)^2 = A^2 + 2 A B + B^2$$",
    "an unknown command": r"$$2 \mystery + \mystery = 3 \mystery$$",
    "a guessed shape": r"$$(U V)^T = V^T U^T$$",
    "binomial as an array": r"$$\left(\begin{array}{c} n \\ 1 \end{array}\right) = n$$",
}

PROVED = {
    "an arrow between equations": r"$$g(u) = u^2 \to g'(u) = 2 u$$",
    "a gradient's row": r"$v, w \in \mathbb{R}^k$, $g(w) = w^T w$. $\nabla g(w)^T v = 2 w^T v$",
    "positive in words": r"Let $a$ and $b$ be positive. Then $\sqrt{a^2 b} = a \sqrt{b}$.",
    "each item is a case": "- $u > 0$: it rises.\n- $u < 0$: then $|u| + u = 0$.",
    "an example ends": r"Take $a = 3$." "\n\n" r"In general, $a (a + 1) = a^2 + a$.",
    "declared again": r"Let $u \in \mathbb{R}^k$." "\n\n" r"Let $u \in \mathbb{R}$. $u u = u^2$",
    "for all": r"Let $f: \mathbb{R} \to \mathbb{R}$, $s \in \mathbb{R}$. For all $u$, "
    r"<!-- chalkproof: assume --> $f(u) \ge u$. <!-- chalkproof: claim --> $f(s) + 1 > s$",
}


@pytest.mark.parametrize("name", SLIPS)
def test_the_step_holds_and_its_slip_is_refuted(verdicts, name):
    start, middle = SLIPS[name].split("«")
    (true, false), end = middle.split("»")[0].split("¦"), middle.split("»")[1]
    assert set(verdicts(start + true + end)) <= {"proved", "tested"}
    assert verdicts(start + false + end)[-1:] == ["refuted"]


@pytest.mark.parametrize("name", REFUTED)
def test_it_is_refuted(verdicts, name):
    found = verdicts(REFUTED[name])
    assert found[0 if name.startswith("theorem") else -1] == "refuted"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        pytest.param(text, verdict, id=name)
        for verdict, table in {"unchecked": UNCHECKED, "tested": TESTED, "proved": PROVED}.items()
        for name, text in table.items()
    ],
)
def test_the_verdict_is_no_stronger_than_the_evidence(verdicts, text, verdict):
    assert verdicts(text)[-1] == verdict


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("a^2 + 2 a b + b^2", "a^2 - 2 a b + b^2"),
        ("a^2 - 3 a b + b^2", "a^2 - 2 a b + b^2"),
        ("a^2 - a b + b^2", "a^2 - 2 a b + b^2"),
        ("a^2 - 2 a b + b", "a^2 - 2 a b + b^2"),
    ],
)
def test_the_fix_mends_the_source(judgements, wrong, right):
    text = f"$(a - b)^2 = {wrong}$"
    (judgement,) = judgements(text)
    fix = judgement.fix
    assert text[: fix.start] + fix.replacement + text[fix.end :] == f"$(a - b)^2 = {right}$"
