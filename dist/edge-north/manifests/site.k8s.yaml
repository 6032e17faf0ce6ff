apiVersion: v1
kind: ConfigMap
metadata:
  name: site
  namespace: default
data:
  dns: 10.200.0.10
  name: north
immutable: false
