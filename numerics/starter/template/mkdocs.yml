site_name: My workbook
# The workflow sets this to the address of the published site.
site_url: !ENV [SITE_URL, null]
copyright: >-
  Formulas are set in STIX Two Math, © The STIX Fonts Project Authors, under the
  <a href="https://openfontlicense.org">SIL Open Font License 1.1</a>.

theme:
  name: material
  font: false

markdown_extensions:
  # Sets the Python files in chapters/ on the pages, and fails the build on a refuted step.
  - numerics.typesetting
  - pymdownx.superfences

validation:
  anchors: warn
