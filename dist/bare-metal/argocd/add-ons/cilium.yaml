apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: bare-metal-cilium
  namespace: argocd
  annotations:
    argocd.argoproj.io/client-side-apply-migration-manager: helm
spec:
  project: default
  source:
    repoURL: https://helm.cilium.io
    targetRevision: 1.20.0
    chart: cilium
    helm:
      releaseName: cilium
      values: |
        ipam:
          mode: kubernetes
        k8s:
          requireIPv4PodCIDR: true
          requireIPv6PodCIDR: false
        ipv4:
          enabled: true
        ipv6:
          enabled: false
        k8sServiceHost: 10.0.0.10
        k8sServicePort: 6443
        kubeProxyReplacement: false
        routingMode: tunnel
        operator:
          replicas: 2
          tolerations:
            - key: node-role.kubernetes.io/control-plane
              operator: Exists
              effect: NoSchedule
            - key: node.kubernetes.io/not-ready
              operator: Exists
              effect: NoSchedule
            - key: node.kubernetes.io/network-unavailable
              operator: Exists
              effect: NoSchedule
            - key: node.cloudprovider.kubernetes.io/uninitialized
              operator: Exists
              effect: NoSchedule
            - key: node.cilium.io/agent-not-ready
              operator: Exists
  destination:
    server: https://kubernetes.default.svc
    namespace: kube-system
  ignoreDifferences:
    - kind: Secret
      jsonPointers:
        - /data/ca.crt
        - /data/ca.key
        - /data/tls.crt
        - /data/tls.key
    - group: admissionregistration.k8s.io
      kind: MutatingWebhookConfiguration
      jqPathExpressions:
        - .webhooks[]?.clientConfig.caBundle
    - group: admissionregistration.k8s.io
      kind: ValidatingWebhookConfiguration
      jqPathExpressions:
        - .webhooks[]?.clientConfig.caBundle
    - group: apiregistration.k8s.io
      kind: APIService
      jsonPointers:
        - /spec/caBundle
  syncPolicy:
    automated:
      selfHeal: true
    syncOptions:
      - ServerSideApply=true
      - RespectIgnoreDifferences=true
      - CreateNamespace=true
