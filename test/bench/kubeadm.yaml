apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint:
  advertiseAddress: 10.$NET.11
  bindPort: 6443
nodeRegistration:
  name: $NAME-cp-1
  criSocket: unix:///run/containerd/containerd.sock
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: $NAME
kubernetesVersion: v1.34.3
controlPlaneEndpoint: api.$NAME.example.com:6443
networking:
  podSubnet: 10.244.0.0/16
  serviceSubnet: 10.10$NET.0/24
apiServer:
  extraArgs:
    - name: request-timeout
      value: 90s
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
clusterDNS:
  - 10.10$NET.10
