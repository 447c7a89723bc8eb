name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian, from whose plain packages `.ci/run` installs Chromium, Firefox, KaTeX and pdfLaTeX.
    container: python:3.11-bookworm
    timeout-minutes: 60
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Let git use a checkout that another user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install micromamba, with which `.ci/run` gets the newest Python
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - id: pages
        if: github.event_name == 'push'
        uses: actions/configure-pages@v5
        # The checks must run even in a repository that has not turned Pages on.
        continue-on-error: true
      - run: .ci/run
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
          REPO_URL: ${{ github.server_url }}/${{ github.repository }}
      - if: github.event_name == 'push'
        uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    if: github.event_name == 'push'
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
