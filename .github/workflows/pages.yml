name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # ./dev compiles Trunk and wasm-bindgen when it lacks them, which takes minutes.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/schedlab
          key: tools-${{ runner.os }}-${{ hashFiles('dev', 'Cargo.lock') }}
      - run: ./dev archive
      - uses: actions/upload-artifact@v4
        with:
          name: schedlab-site
          path: schedlab-site.tar.gz
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist

  deploy:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
