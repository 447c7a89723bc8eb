"""The figures to play with."""

import re

import mpmath
import pytest
import sympy
from playwright.sync_api import expect
from scipy.special import expit

from numerics.newton import find_root
from tests.site.browser.built import DESK, PHONE

PLAYGROUNDS = {"logistic": "logistic", "newton": "newton", "svm": "kernels"}


def playground(visit, name, device=DESK, **options):
    return visit(f"chapters/{PLAYGROUNDS[name]}/", device, **options).locator(f"#play-{name}")


@pytest.mark.parametrize("name", PLAYGROUNDS)
@pytest.mark.parametrize("way", ["keyboard", "mouse", "touch"])
def test_each_slider_changes_its_figure(visit, name, way):
    figure = playground(visit, name, PHONE if way == "touch" else DESK)
    drawing, sliders = figure.locator(".live .drawing"), figure.get_by_role("slider").all()
    assert sliders
    for slider in sliders:
        before, near_the_left = drawing.inner_html(), {"x": 12, "y": 16}
        if way == "keyboard":
            slider.press("ArrowRight")
        else:
            (slider.tap if way == "touch" else slider.click)(position=near_the_left)
        assert drawing.inner_html() != before


@pytest.mark.parametrize("name", PLAYGROUNDS)
def test_a_still_figure_shows_without_javascript(visit, name):
    figure = playground(visit, name, java_script_enabled=False)
    expect(figure.locator(".still > .drawing > svg")).to_be_visible()
    expect(figure.locator(".live")).to_be_hidden()


def test_the_logistic_curve_has_the_right_height(visit):
    figure = playground(visit, "logistic")
    figure.locator("[name=intercept]").fill("-3")
    figure.locator("[name=slope]").fill("2")
    expect(figure.locator(".status")).to_contain_text(f"{expit(-3 + 2 * 2):.3f} at x = 2")


def test_newton_takes_the_solvers_steps(visit):
    figure, x = playground(visit, "newton"), sympy.Symbol("x")
    drawing, status = figure.locator(".live .drawing"), figure.locator(".status")
    figure.locator("[name=start]").fill("-2.5")
    pictures = [drawing.inner_html()]
    for guess in find_root(x**3 - 2 * x + 2, x, -2.5).path[1:4]:
        figure.get_by_role("button", name="Step").press("Enter")
        expect(status).to_contain_text(f"x = −{-guess:.8f}")
        pictures.append(drawing.inner_html())
    assert len(set(pictures)) == len(pictures)
    figure.get_by_role("button", name="Back").click()
    assert drawing.inner_html() == pictures[-2]
    drawing.locator("> svg").click()
    expect(status).to_contain_text("Start")


@pytest.mark.parametrize(
    ("curve", "start", "remark"),
    [(0, "0", "a cycle"), (1, "0", "flat"), (1, "2", "a root"), (2, "1.5", "flying off")],
)
def test_newton_says_how_it_ends(visit, curve, start, remark):
    figure = playground(visit, "newton")
    figure.get_by_role("combobox").select_option(index=curve)
    figure.locator("[name=start]").fill(start)
    for _ in range(8):
        figure.get_by_role("button", name="Step").press("Enter")
    expect(figure.locator(".status")).to_contain_text(remark)


@pytest.mark.parametrize("name", PLAYGROUNDS)
def test_the_controls_agree_with_the_drawing_after_back(visit, name):
    figure = playground(visit, name)
    if name == "newton":
        figure.get_by_role("combobox").select_option(index=2)
    for slider in figure.get_by_role("slider").all():
        slider.press("End")
    figure.page.locator(".md-footer__link--next").click()
    figure.page.wait_for_url(lambda url: f"/{PLAYGROUNDS[name]}/" not in url)
    figure.page.go_back()
    drawn = figure.locator(".live .drawing, output, .status").all()
    shown = [each.inner_html() for each in drawn]
    # Setting each control to the value that it shows must then change nothing.
    values = [(each, each.input_value()) for each in figure.get_by_role("slider").all()]
    for menu in figure.get_by_role("combobox").all():
        menu.dispatch_event("change")
    for slider, value in values:
        slider.fill(value)
    assert [each.inner_html() for each in drawn] == shown


def test_a_guess_that_leaves_the_plot_is_exact_and_marked(visit):
    figure = playground(visit, "newton")
    figure.get_by_role("combobox").select_option(index=2)
    figure.locator("[name=start]").fill("3")
    expect(figure.locator(".beyond")).to_have_count(0)
    for guess in (-(3**3), 3**9, -(3**27)):
        figure.get_by_role("button", name="Step").click()
        written = re.compile(rf"x = {guess}(\.0+)? \(off the plot\)".replace("-", "−"))
        expect(figure.locator(".status")).to_contain_text(written)
        arrow, plot = (figure.locator(each).bounding_box() for each in (".beyond", ".curve"))
        assert (arrow["x"] > plot["x"] + plot["width"] / 2) == (guess > 0)


EVERY_PATH = """(figure) => Array.from({ length: 121 }, (_, place) => {
    const [start, step] = ["start", "step"].map((name) => figure.querySelector(`[name=${name}]`));
    const status = figure.querySelector(".status");
    start.value = (place - 60) / 20;
    start.dispatchEvent(new Event("input"));
    const path = [status.textContent];
    while (path.length < 100 && step.ariaDisabled === "false" && !path.at(-1).includes("cycle")) {
        step.click();
        path.push(status.textContent);
    }
    return [start.value, path];
})"""
IN_ASCII = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")


@pytest.mark.parametrize(
    ("curve", "function"), [(0, "x**3 - 2*x + 2"), (1, "x**2 - 1"), (2, "x / sqrt(1 + x**2)")]
)
def test_every_digit_that_newton_shows_is_right(visit, curve, function):
    x, function = sympy.Symbol("x"), sympy.sympify(function)
    improved = sympy.lambdify(x, x - function / function.diff(x), "mpmath")
    figure = playground(visit, "newton")
    figure.get_by_role("combobox").select_option(index=curve)
    with mpmath.workdps(200):
        for start, path in figure.evaluate(EVERY_PATH):
            exact = mpmath.mpf(start)
            for status in path[1:]:
                exact = improved(exact)
                found = re.search(r"x = (-?\d+\.?(\d*))(?: × 10(\d+))?", status.translate(IN_ASCII))
                scale = 10 ** int(found[3] or 0)
                last_place = mpmath.mpf(scale) / 10 ** len(found[2])
                assert abs(mpmath.mpf(found[1]) * scale - exact) < last_place, (start, status)
