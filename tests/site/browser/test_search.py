"""A search puts the section that defines its subject in view."""

from playwright.sync_api import expect

DEFINED_IN = {
    "dual of SVR": "chapters/svr/#the-dual",
    "KKT": "chapters/svm/#prices-in-place-of-constraints",
    "softmax gradient": "chapters/softmax/#the-gradient",
    "complementary slackness": "chapters/svm/#prices-in-place-of-constraints",
    "gradient of the logistic loss": "chapters/logistic/#the-gradient",
    "Lagrangian": "chapters/svm/#prices-in-place-of-constraints",
    "Mills ratio": "chapters/probit/#two-derivatives",
    "E step": "chapters/gaussian/#the-e-step",
    "SMO intercept": "chapters/smo/#the-intercept",
    "normal equat": "chapters/ridge/#the-normal-equations",
    '"hinge loss"': "chapters/svm/#slack-is-a-loss-in-disguise",
    "find_root(": "reference/api/#numerics.newton.find_root",
}


def test_the_defining_section_is_in_view_and_not_folded_away(visit):
    page = visit("notation/")
    box = page.get_by_role("textbox", name="Search")
    for query, place in DEFINED_IN.items():
        path, _, anchor = place.partition("#")
        box.clear()
        box.press("End")
        expect(page.locator(".md-search-result__link")).to_have_count(0)
        box.fill(query)
        box.press("End")
        link = page.locator(f'.md-search-result__link[href*="/{path}?"][href$="#{anchor}"]')
        expect(link.locator("h2"), query).to_be_in_viewport(timeout=20_000)
