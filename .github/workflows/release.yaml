# Pushes both images, for amd64 and arm64, and both charts to this repository's container registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read
  packages: write

concurrency: release-${{ github.ref }}

jobs:
  images:
    # Each architecture builds on a machine of its own kind, since the hub's SQLite is native code.
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the package's version
        run: |
          version=$(jq -r .version package.json)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but package.json says $version"
            exit 1
          fi
      - name: Build, push and start both images
        env:
          TOKEN: ${{ github.token }}
          TAG_SUFFIX: -${{ matrix.arch }}
        run: |
          registry=ghcr.io/${GITHUB_REPOSITORY,,}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          deploy/images.sh "$registry" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          for part in hub agent; do
            docker run --rm "$registry/fleetstat-$part:${GITHUB_REF_NAME#v}$TAG_SUFFIX" "$part" --help
          done

  release:
    needs: images
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Give the version's tag both architectures, and then push the charts that name it
        env:
          TOKEN: ${{ github.token }}
        run: |
          registry=ghcr.io/${GITHUB_REPOSITORY,,}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for part in hub agent; do
            image=$registry/fleetstat-$part:${GITHUB_REF_NAME#v}
            docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
          done
          deploy/charts.sh "$registry" "$RUNNER_TEMP/charts"
          for chart in "$RUNNER_TEMP"/charts/*.tgz; do
            helm push "$chart" "oci://$registry/charts"
          done
