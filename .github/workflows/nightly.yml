name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Take what has got worse as the new normal
        type: boolean

permissions:
  contents: read

jobs:
  nightly:
    name: ${{ matrix.part }} on ${{ matrix.kubernetes }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    concurrency: nightly-${{ matrix.kubernetes }}-${{ matrix.part }}
    strategy:
      fail-fast: false
      matrix:
        kubernetes: [1.34.3]
        part:
          - matrix
          - other-disruptions
          - gateway
          - protocols
          - servers
          - claims
          - incidents
          - slow-trials
          - slow-overload
          - slow-disruptions
          - slow-verify
          - slow-services
          - slow-protocols
          - slow-watch
          - slow-tune
          - slow-gateway
          - slow-diagnose
          - slow-lifecycle
        # The other parts are about drainlab, and once is enough.
        include:
          - { kubernetes: 1.33.7, part: matrix }
          - { kubernetes: 1.33.7, part: other-disruptions }
          - { kubernetes: 1.33.7, part: claims }
          - { kubernetes: 1.33.7, part: incidents }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci

      - name: Fetch the last green runs
        uses: actions/cache/restore@v4
        with:
          path: reports/nightly/last-green
          key: last-green-${{ matrix.kubernetes }}-${{ matrix.part }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: last-green-${{ matrix.kubernetes }}-${{ matrix.part }}-

      - name: Run the part
        timeout-minutes: 50
        env:
          KUBERNETES: ${{ matrix.kubernetes }}
          PART: ${{ matrix.part }}
          ACCEPT: ${{ inputs.accept && '--accept' || '' }}
        run: |
          read -ra words <<<"$PART $ACCEPT"
          npm run nightly -- --kubernetes "$KUBERNETES" "${words[@]}"

      # After a red part too: only its green runs were replaced, and a cache that nobody uses expires.
      - name: Keep the last green runs
        if: ${{ !cancelled() && hashFiles('reports/nightly/last-green/*/drainlab-last-green.json') != '' }}
        uses: actions/cache/save@v4
        with:
          path: reports/nightly/last-green
          key: last-green-${{ matrix.kubernetes }}-${{ matrix.part }}-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Write the job summary
        if: ${{ always() && hashFiles('reports/nightly/nights/*/summary.md') != '' }}
        run: |
          shopt -s nullglob
          cat reports/nightly/nights/*/summary.md reports/nightly/nights/*/*/report.md >>"$GITHUB_STEP_SUMMARY"

      - name: Upload the JUnit files
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: junit-${{ matrix.kubernetes }}-${{ matrix.part }}
          path: reports/nightly/nights/*/*/junit.xml

      - name: Upload the reports and records
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: reports-${{ matrix.kubernetes }}-${{ matrix.part }}
          path: reports/nightly/nights
          retention-days: 30

  guest:
    name: In the guest, ${{ matrix.parts }}
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        parts: [matrix, doctor drain-poweroff verify action, refusals offline podman, own-engine]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - run: sudo apt-get update && sudo apt-get install --yes mmdebstrap debian-archive-keyring

      # Making a Debian tree needs root.
      - name: Run the parts
        env:
          PARTS: ${{ matrix.parts }}
        run: |
          read -ra words <<<"$PARTS"
          sudo env "PATH=$PATH" npm run test:guest -- "${words[@]}"

      - name: Upload the reports and the consoles
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: guest-${{ strategy.job-index }}
          path: reports/guest
          retention-days: 30
