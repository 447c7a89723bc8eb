- id: chalkproof
  name: chalkproof
  description: Check the maths in Markdown, LaTeX and notebooks.
  entry: chalkproof check
  language: python
  files: (?i)\.(md|markdown|mdx|qmd|rmd|tex|ipynb)$
  # The command uses every core itself, and reports an included file once if it is given them all.
  require_serial: true
