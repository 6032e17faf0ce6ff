apiVersion: v1
kind: ConfigMap
metadata:
  name: site
  namespace: default
data:
  dns: 10.200.1.10
  name: south
immutable: false
