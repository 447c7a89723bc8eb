"""Pages run `chalkproof`, which must be found even if its environment was not activated."""

import os
import sysconfig

from mkdocs.config.defaults import MkDocsConfig


def on_config(config: MkDocsConfig) -> None:
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
