apiVersion: v2
name: fleetstat-agent
description: Reports one cluster's capacity and health to a fleetstat hub, with read-only access
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
