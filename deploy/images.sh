#!/bin/sh
# Builds both images and pushes them: images.sh REGISTRY [BUILD FLAGS]
# DOCKER names another builder, such as podman or buildah. TAG_SUFFIX follows the version in both tags.
set -eu
if [ $# -eq 0 ]; then
  echo "usage: deploy/images.sh REGISTRY [BUILD FLAGS], such as registry.example.com/platform" >&2
  exit 2
fi
registry=${1%/}
shift
cd "$(dirname "$0")/.."
tag=$(sed -n 's/^  "version": "\(.*\)",$/\1/p' package.json)${TAG_SUFFIX:-}

for part in hub agent; do
  "${DOCKER:-docker}" build -f deploy/Dockerfile --target $part -t "$registry/fleetstat-$part:$tag" "$@" .
done
for part in hub agent; do
  "${DOCKER:-docker}" push "$registry/fleetstat-$part:$tag"
done
echo "Install the hub's chart with --set image.repository=$registry/fleetstat-hub" >&2
