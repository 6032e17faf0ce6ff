apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: bare-metal-bootstrap
  namespace: argocd
spec:
  project: default
  source:
    repoURL: git@github.com:example/clusters.git
    targetRevision: HEAD
    path: dist/bare-metal
    directory:
      recurse: true
      include: "{manifests/*,argocd/add-ons/*}"
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - ServerSideApply=true
