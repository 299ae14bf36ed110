name: release

on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  pack:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false

      - name: Check that the tag names the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - run: npm ci
      - run: npm run test:unit
      - run: npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: drainlab-*.tgz

  # This job may write to the repository, so it runs none of the dependencies' code.
  attach:
    needs: pack
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: tarball
      - run: gh release upload "$GITHUB_REF_NAME" drainlab-*.tgz --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
