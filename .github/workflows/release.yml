# Releases main as the version in CMakeLists.txt.
name: Release
on: workflow_dispatch
permissions: {}
concurrency: release

jobs:
  test:
    if: github.ref == 'refs/heads/main'
    uses: ./.github/workflows/test.yml
    permissions:
      contents: read

  publish:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write # the tags and the release
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
      - name: Tag the digests
        run: |
          gh auth setup-git
          scripts/release tag
          git push origin "v$(scripts/release version)"
      - name: Publish the binaries and their checksums
        run: gh release create "v$(scripts/release version)" --verify-tag --generate-notes build/release/*
      - name: Move v1, now that its binaries exist
        run: git push --force origin HEAD:refs/tags/v1

  wheels:
    needs: publish
    runs-on: ubuntu-24.04
    environment: wheels
    permissions:
      id-token: write # the index trusts this workflow
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
      - run: mkdir dist && mv build/release/*.whl dist
      - uses: pypa/gh-action-pypi-publish@ed0c53931b1dc9bd32cbe73a98c7f6766f8a527e # v1.13.0
