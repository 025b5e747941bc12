#!/bin/sh
# Copies what one image holds out of a built checkout: stage.sh hub|agent FOLDER
set -eu
target=$1
out=$2
dist=packages/cli/dist

mkdir -p "$out"
echo '{ "type": "module" }' >"$out/package.json"
case $target in
agent)
  cp "$dist"/fleetstat.js* "$dist"/agent.js* "$out"
  ;;
hub)
  cp -R "$dist"/. "$out"
  # The one library that is not in the bundles, without its sources.
  sqlite=node_modules/better-sqlite3
  tar -cf - "$sqlite/package.json" "$sqlite/LICENSE" "$sqlite/lib" "$sqlite/build/Release/better_sqlite3.node" \
    node_modules/bindings node_modules/file-uri-to-path | tar -xf - -C "$out"
  ;;
*)
  echo "usage: stage.sh hub|agent FOLDER" >&2
  exit 2
  ;;
esac
chmod -R a+rX "$out"
