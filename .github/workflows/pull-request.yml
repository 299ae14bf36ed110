name: pull request

on: pull_request

permissions:
  contents: read

concurrency:
  group: pull-request-${{ github.ref }}
  cancel-in-progress: true

jobs:
  unit:
    name: Lint and unit tests, Node ${{ matrix.node }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      matrix:
        node: ["20.19", "24"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci
      - run: npm run lint
      - run: npm run test:unit

  quick:
    name: quick, on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 25
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: npx drainlab doctor
      - run: npx drainlab run quick --retry-inconclusive --out reports/quick

      - name: Write the job summary
        if: ${{ always() && hashFiles('reports/quick/report.md') != '' }}
        run: cat reports/quick/report.md >>"$GITHUB_STEP_SUMMARY"

      - name: Upload the report and record
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: quick-${{ matrix.runner }}
          path: reports/quick
