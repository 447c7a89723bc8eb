# Checks every change, and publishes the default branch.
# In the repository's settings, set the source of Pages to GitHub Actions.
name: Check and publish

on: [push, pull_request]

env:
  # Chalkproof is not on PyPI, so a package of that name there would be a stranger's.
  # This is the address of a wheel, or git+https://HOST/OWNER/REPOSITORY@COMMIT.
  CHALKPROOF_SOURCE: ""

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install Chalkproof
        run: |
          : "${CHALKPROOF_SOURCE:?Set it at the top of .github/workflows/publish.yml}"
          pip install "chalkproof[docs] @ $CHALKPROOF_SOURCE" pytest
      - run: chalkproof verify chapters
      - run: pytest
      - id: pages
        if: github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
        uses: actions/configure-pages@v5
      - run: mkdocs build --strict
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    if: github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
    needs: check
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
