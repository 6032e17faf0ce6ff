apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: cluster-bootstrap
  namespace: argocd
spec:
  generators:
    - git:
        directories:
          - path: dist/*/manifests
        repoURL: https://git.example.com/clusters.git
        revision: HEAD
  goTemplate: true
  goTemplateOptions:
    - missingkey=error
  syncPolicy:
    preserveResourcesOnDeletion: true
  template:
    metadata:
      name: "{{ index .path.segments 1 | normalize }}-bootstrap"
    spec:
      destination:
        name: "{{ index .path.segments 1 }}"
        namespace: default
      project: default
      source:
        path: "{{ .path.path }}"
        repoURL: https://git.example.com/clusters.git
        targetRevision: HEAD
      syncPolicy:
        automated:
          prune: true
          selfHeal: true
        syncOptions:
          - ServerSideApply=true
