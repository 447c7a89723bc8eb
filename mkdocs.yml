site_name: Chalkproof
site_description: Machine-learning maths, derived and proved for every size, then turned into solvers.
# The workflow sets these from the repository that it runs in.
site_url: !ENV [SITE_URL, null]
repo_url: !ENV [REPO_URL, null]
edit_uri: ""
copyright: >-
  Chalkproof is under the MIT licence. Formulas are set in STIX Two Math, © The STIX Fonts Project
  Authors, under the <a href="https://openfontlicense.org">SIL Open Font License 1.1</a>.

nav:
  - Home: index.md
  - The book:
      - From a model to its solver:
          - chapters/logistic.md
          - chapters/newton.md
          - chapters/svm.md
          - chapters/kernels.md
          - chapters/smo.md
          - chapters/mistakes.md
      - Other losses:
          - chapters/pointwise.md
          - chapters/ridge.md
          - chapters/lasso.md
          - chapters/poisson.md
          - chapters/probit.md
          - chapters/softmax.md
          - chapters/backprop.md
      - Other primal problems:
          - chapters/svr.md
          - chapters/one_class.md
          - chapters/squared_slack.md
      - Bounds and probability:
          - chapters/descent.md
          - chapters/logistic_dual.md
          - chapters/gaussian.md
      - notation.md
  - Your own maths:
      - guides/your-derivation.md
      - guides/your-loss.md
      - guides/your-kernel.md
      - guides/check.md
      - guides/workbook.md
  - Reference:
      - reference/proving.md
      - reference/commands.md
      - reference/api.md
      - reference/engine.md
      - reference/derive.md
      - reference/testing.md
      - reference/duals.md
      - reference/probability.md
      - reference/linear-models.md
      - reference/kernel-machines.md
      - reference/check-command.md
      - reference/check.md
      - reference/publishing.md
      - reference/proofreading.md
      - reference/benchmarks.md
  - Project:
      - project/architecture.md
      - project/contributing.md
      - project/changelog.md

theme:
  name: material
  custom_dir: docs/theme
  font: false
  logo: assets/logo.svg
  favicon: assets/logo.svg
  features:
    - content.code.copy
    - navigation.expand
    - navigation.footer
    - navigation.sections
    - search.highlight
    - toc.follow
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to the dark theme }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/white-balance-sunny, name: Switch to the light theme }

extra_css:
  - assets/page.css
  - assets/play.css
  - assets/home.css
  - assets/api.css
extra_javascript:
  - { path: assets/tables.js, type: module }

hooks:
  - docs/hooks.py
  - docs/search.py
exclude_docs: |
  *.py
  __pycache__/
  /theme/
  /examples/

plugins:
  - search:
      separator: "[\\s\\-–,.:;!?=()\\[\\]/\"“”’]+"
  - markdown-exec:
      ansi: "off"
      languages: [python, bash, console]

markdown_extensions:
  - numerics.typesetting:
      chapters: [derivations, derivations/engine/pointwise.py]
      examples: numerics/examples
      blocks: [docs/blocks.py, docs/api.py]
      verdicts: reference/proving.md
      proofread: chapters
  - admonition
  - attr_list
  - md_in_html
  - smarty
  - toc: { permalink: true, toc_depth: 2 }
  - pymdownx.details
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.snippets:
      base_path: !relative $config_dir
      check_paths: true
  - pymdownx.superfences

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
