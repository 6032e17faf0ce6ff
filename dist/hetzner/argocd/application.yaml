apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: hetzner-bootstrap
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/clusters.git
    targetRevision: HEAD
    path: dist/hetzner/manifests
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - ServerSideApply=true
