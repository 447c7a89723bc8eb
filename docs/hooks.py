"""Where MkDocs calls the code in `typesetting`."""

import os
import re
import sysconfig

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from typesetting import font, playground
from typesetting.extension import BookExtension
from typesetting.sheet import Sheet

_extension = BookExtension()


def on_config(config: MkDocsConfig) -> None:
    config.markdown_extensions.append(_extension)  # type: ignore[arg-type]
    # Pages run `chalkproof`, which must be found even if its environment was not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])


def on_files(files: Files, config: MkDocsConfig) -> None:
    files.append(File.generated(config, "assets/maths.woff", content=font.as_woff()))
    files.append(File.generated(config, "assets/play/maths.js", content=playground.maths()))


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> None:
    _extension.sheet = Sheet(page.file.src_uri, page.url)


def on_page_content(html: str, page: Page, config: MkDocsConfig, files: Files) -> None:
    # MkDocs checks links against the anchors in the Markdown, where the blocks have none yet.
    page.present_anchor_ids = set(re.findall(r' id="([^"]+)"', html))
