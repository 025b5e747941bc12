#!/bin/sh
# Packages both charts with a registry's images as their default: charts.sh REGISTRY FOLDER
set -eu
if [ $# -ne 2 ]; then
  echo "usage: deploy/charts.sh REGISTRY FOLDER" >&2
  exit 2
fi
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

for chart in fleetstat-hub fleetstat-agent; do
  source=$(dirname "$0")/charts/$chart
  cp -RL "$source" "$copy"
  sed "s|^  repository: $chart\$|  repository: ${1%/}/$chart|" "$source/values.yaml" >"$copy/$chart/values.yaml"
  helm package "$copy/$chart" --destination "$2"
done
