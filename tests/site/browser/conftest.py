"""The built site in Chromium: `mkdocs build --strict && pytest tests/site/browser`."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from tests.site.browser.built import DESK, ROOT


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def translate_path(self, path):
        # On GitHub Pages, a project's site is not at the root of its host.
        inside = path.startswith("/project/")
        return super().translate_path(path.removeprefix("/project") if inside else "/absent")


@pytest.fixture(scope="package")
def site():
    assert (ROOT / "site/index.html").exists(), "Run `mkdocs build --strict` first."
    handler = partial(QuietHandler, directory=ROOT / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/project/"
        server.shutdown()


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "Install Chromium, and put it on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, site):
    """Open a page. The test fails if it logs an error, or asks another host for anything."""
    contexts, problems = [], []

    def refuse(route):
        problems.append(f"a request for {route.request.url}")
        route.abort()

    def open_page(path, device=DESK, **options):
        contexts.append(browser.new_context(**device, **options))
        page = contexts[-1].new_page()
        page.route(re.compile(f"^(?!{re.escape(site)})"), refuse)
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        assert page.goto(site + path).ok
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
