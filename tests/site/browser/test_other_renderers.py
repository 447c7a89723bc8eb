"""The maths outside Chromium's MathML: in KaTeX, in pdfLaTeX and in Firefox."""

import json
import os
import queue
import re
import shutil
import subprocess
import threading
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from typer.testing import CliRunner

from derivations import book
from derivations.engine.printing.names import LETTERS
from derivations.engine.printing.prose import prose_in_formula, prose_in_latex
from derivations.engine.printing.signs import SIGNS
from numerics.cli import app
from tests.site.browser.built import ROOT

KATEX = Path("/usr/share/javascript/katex/katex.min.js")
#: What an author may write in a title, a reason or a label.
PROSE = [
    *(f"a {character}, 2{character}b" for character in [*SIGNS, *LETTERS.values()]),
    "β̂ᵢⱼ, x̄ₖ, X⁻¹, Aᵀ′ and f″ in ℝⁿ, with ½, ¾, 𝟏, 𝔼, ℒ and ℓ₂",
    r"50% of #1 & {a_b^c} cost $2 ~ \ “Cauchy–Schwarz”, café",
]
KATEX_ERRORS = """(formulas) => formulas.flatMap((formula) => {
    try {
        katex.renderToString(formula, { displayMode: true, strict: "ignore" });
        return [];
    } catch (error) {
        return [error.message];
    }
})"""


def test_every_copied_formula_parses_in_katex(visit):
    assert KATEX.exists(), "Install Debian's libjs-katex."
    pages = [file.read_text(encoding="utf-8") for file in (ROOT / "site").rglob("*.html")]
    copied = [
        unescape(each) for html in pages for each in re.findall('data-latex="(.*?)"', html, re.S)
    ]
    assert len(copied) == sum(html.count('class="boxed"') for html in pages) > 0
    page = visit("notation/")
    page.add_script_tag(path=KATEX)
    assert page.evaluate(KATEX_ERRORS, [*copied, *map(prose_in_formula, PROSE)]) == []


def assert_compiles(body, folder):
    assert shutil.which("pdflatex"), "Install Debian's texlive-latex-base."
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\tracinglostchars=3"
    source = f"{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    (folder / "notes.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "notes.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, re.findall(r"^!.*\n.*", run.stdout, re.MULTILINE)


@pytest.mark.parametrize("chapter", book.CHAPTERS)
def test_a_chapter_compiles_with_pdflatex(tmp_path, chapter):
    shown = CliRunner().invoke(app, ["show", chapter, "--format", "latex"])
    assert shown.exit_code == 0
    assert_compiles(shown.stdout, tmp_path)


def test_unicode_maths_in_prose_compiles_with_pdflatex(tmp_path):
    lines = (f"{prose_in_latex(each)} ${prose_in_formula(each)}$" for each in PROSE)
    assert_compiles("\n\n".join(lines), tmp_path)


#: Playwright drives only its own build of Firefox, so this page does the visiting, and reports.
INSPECTOR = Path(__file__).with_name("inspector.html")
#: Firefox must ask no other host for anything.
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "termsofuse.bypassNotification": True,
}


def test_the_maths_draws_in_firefox(tmp_path):
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    assert firefox, "Install Firefox, and put it on the PATH."
    reports = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def translate_path(self, path):
            return str(INSPECTOR) if path.startswith("/inspector") else super().translate_path(path)

        def do_POST(self):
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    settings = (f"user_pref({json.dumps(each)[1:-1]});" for each in FIREFOX_PREFERENCES.items())
    (tmp_path / "user.js").write_text("\n".join(settings))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=ROOT / "site")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/inspector?{','.join(book.CHAPTERS)}"
        command = [firefox, "--headless", "--no-remote", "--profile", tmp_path, address]
        with subprocess.Popen(command, env=os.environ | {"HOME": str(tmp_path)}) as process:
            try:
                found = {chapter: reports.get(timeout=120) for chapter in book.CHAPTERS}
            finally:
                process.terminate()
                server.shutdown()
    assert found == {chapter: [] for chapter in book.CHAPTERS}
