# The README's two commands, each on a Debian that has only git and make.
name: Fresh Debian

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  readme:
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        goal: [demo, test]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: make deps ${{ matrix.goal }}
