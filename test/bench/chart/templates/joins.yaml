{{- range $index := until (int .Values.count) }}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  bootstrapToken:
    apiServerEndpoint: api.example.com:6443
    token: <secret:bootstrapToken>
    caCertHashes:
      - <secret:caCertHash>
nodeRegistration:
  name: node-{{ $index }}
  criSocket: unix:///run/containerd/containerd.sock
  kubeletExtraArgs:
    - name: node-ip
      value: 10.0.{{ add1 (div $index 250) }}.{{ add1 (mod $index 250) }}
    - name: node-labels
      value: example.com/rack=r{{ mod $index 40 }}
{{- end }}
