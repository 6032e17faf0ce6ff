installation:
  controlPlaneReplicas: 1
  controlPlaneTolerations:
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
  kubeletVolumePluginPath: None
  flexVolumePath: None
  calicoNetwork:
    bgp: Disabled
    linuxDataplane: Iptables
    ipPools:
      - cidr: 10.100.0.0/16
        blockSize: 26
        encapsulation: VXLAN
        natOutgoing: Enabled
    nodeAddressAutodetectionV4:
      kubernetes: NodeInternalIP
goldmane:
  enabled: false
whisker:
  enabled: false
