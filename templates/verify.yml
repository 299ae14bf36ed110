# Copy this to .github/workflows/ in your service's repository, and set the three values under env.
name: drainlab

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

env:
  # What npm installs: drainlab's git URL with #COMMIT, or the URL of a tarball from `npm pack`.
  DRAINLAB_PACKAGE: ${{ vars.DRAINLAB_PACKAGE }}
  # The name that your manifests give the image.
  IMAGE: my-app:dev
  MANIFESTS: k8s/

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false

      - name: Install drainlab, apart from your own dependencies
        working-directory: ${{ runner.temp }}
        run: |
          npm init --yes
          npm install "${DRAINLAB_PACKAGE:?Set it at the top of this workflow}"
          echo "$PWD/node_modules/.bin" >>"$GITHUB_PATH"

      - run: drainlab lint "$MANIFESTS"
      - run: docker build --tag "$IMAGE" .

      # Add --slow-path for your longest request, and --with for what the service needs, such as a database.
      # The steps below publish the whole folder. It has none of your pods' logs unless you add --include-logs.
      - run: drainlab verify -f "$MANIFESTS" --load "$IMAGE" --retry-inconclusive --out drainlab-report

      - name: Write the job summary
        if: ${{ always() && hashFiles('drainlab-report/report.md') != '' }}
        run: cat drainlab-report/report.md >>"$GITHUB_STEP_SUMMARY"

      - name: Upload the report, with its junit.xml
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: drainlab-report
          path: drainlab-report
          retention-days: 14
