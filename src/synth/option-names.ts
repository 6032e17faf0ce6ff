/** The option behind a field of the output, where the two are named differently. */
const OPTIONS: [field: RegExp, option: string][] = [
  [/^networking\.podSubnet|^clusterCIDR/, 'podCidrs'],
  [/^networking\.serviceSubnet/, 'serviceCidrs'],
  [/^apiServer\.certSANs/, 'apiServer.certSans'],
  [/^etcd\.local\.extraArgs/, 'etcd'],
  [/^imageRepository/, 'imageMirror'],
  [/localAPIEndpoint\.advertiseAddress/, "the node's address"],
  [/localAPIEndpoint\.bindPort/, "the node's apiServerPort"],
  [
    /^nodeRegistration\.kubeletExtraArgs/,
    "kubelet.extraArgs, or the node's address, labels or providerId",
  ],
  [/^skipPhases/, 'kubeadm.skipInitPhases or skipJoinPhases'],
];

/** A field of a finding, for someone who wrote options and has not seen the file. */
export function fieldAndOption(field: string): string {
  const option = OPTIONS.find(([pattern]) => pattern.test(field))?.[1];
  return option ? `${field}, from ${option}` : field;
}
