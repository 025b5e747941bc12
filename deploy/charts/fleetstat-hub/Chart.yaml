apiVersion: v2
name: fleetstat-hub
description: Stores the reports of fleetstat agents, totals the fleet and answers operators
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
