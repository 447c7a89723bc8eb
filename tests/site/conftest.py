import pytest
import yaml
from mkdocs.commands.build import build
from mkdocs.config import load_config

#: A plain `pytest` must not need a browser, so these tests run only when they are named.
collect_ignore = ["browser"]


class Project:
    """A user's folder, whose site has a theme that shows nothing but the page."""

    def __init__(self, root):
        self.root = root
        self.write({"theme/main.html": "{{ page.content }}", "chapters/square.py": self.chapter()})

    @staticmethod
    def chapter(entry="Derivation('A square', (x + 1) ** 2, RIGHT)"):
        return (
            '"""Squares.\n\nHow to multiply out."""\n'
            "from derivations.engine import *\n"
            "x = scalar('x')\n"
            "RIGHT = equals(x**2 + 2 * x + 1, 'multiply out')\n"
            "WRONG = equals(x**2 + 1, 'multiply out')\n"
            f"it = {entry}\n"
        )

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text, encoding="utf-8")

    def build(self, options=None, others=(), **settings):
        """Build strictly, and give the settings as the build left them."""
        settings |= {
            "site_name": "Mine",
            "theme": {"name": None, "custom_dir": "theme"},
            "plugins": [],
            "markdown_extensions": [{"numerics.typesetting": options}, *others],
            "validation": {"anchors": "warn"},
        }
        self.write({"mkdocs.yml": yaml.dump(settings)})
        config = load_config(str(self.root / "mkdocs.yml"), strict=True)
        build(config)
        return config

    def read(self, path):
        return (self.root / "site" / path).read_text(encoding="utf-8")

    def show(self, markdown, entry=None, **settings):
        """The HTML of the chapter's page."""
        self.write({"docs/square.md": markdown})
        if entry:
            self.write({"chapters/square.py": self.chapter(entry)})
        self.build(**settings)
        return self.read("square/index.html")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
