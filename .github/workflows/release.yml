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
      - uses: actions/download-artifact@634f93cb2916e3fdff6788551b99b062d0335ce0 # v5.0.0
        with:
          name: release
      # The commit is only tagged. On main the digests would name a binary older than the action.
      - name: Commit the digests
        run: |
          tag=v$(scripts/release version)
          gh auth setup-git
          git add --force actions/release.txt
          git -c user.name='github-actions[bot]' \
              -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
              commit --message "Pin the binaries of $tag"
          git push origin "HEAD:refs/tags/$tag"
      - name: Publish the binaries and their checksums
        run: gh release create "v$(scripts/release version)" --verify-tag --generate-notes build/release/*
      - name: Move v1, now that its binaries exist
        run: git push --force origin HEAD:refs/tags/v1
