"""A Markdown extension that sets chapters, their verdicts and all maths on the pages of a site.

It needs the `docs` extra. One entry in `mkdocs.yml` turns it on:

    markdown_extensions:
      - numerics.typesetting
"""

try:
    from .extension import makeExtension
except ModuleNotFoundError as error:
    advice = "Typesetting needs Chalkproof to be installed with its `docs` extra."
    raise ModuleNotFoundError(f"{error}. {advice}", name=error.name) from error

__all__ = ["makeExtension"]
