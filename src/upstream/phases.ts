// The phases of `kubeadm init` and `kubeadm join`, by the kind of document that can skip them.

export type PhasedKind = 'InitConfiguration' | 'JoinConfiguration';

/** Each phase, with the phases below it in any supported minor. */
const PHASES: Record<PhasedKind, Record<string, string>> = {
  InitConfiguration: {
    preflight: '',
    certs:
      'all ca apiserver apiserver-kubelet-client front-proxy-ca front-proxy-client etcd-ca etcd-server etcd-peer etcd-healthcheck-client apiserver-etcd-client sa',
    kubeconfig: 'all admin super-admin kubelet controller-manager scheduler',
    etcd: 'local',
    'control-plane': 'all apiserver controller-manager scheduler',
    'kubelet-start': '',
    'wait-control-plane': '',
    'upload-config': 'all kubeadm kubelet',
    'upload-certs': '',
    'mark-control-plane': '',
    'bootstrap-token': '',
    'kubelet-finalize': 'all enable-client-cert-rotation experimental-cert-rotation',
    addon: 'all coredns kube-proxy',
    'show-join-command': '',
  },
  JoinConfiguration: {
    preflight: '',
    'control-plane-prepare': 'all download-certs certs kubeconfig control-plane',
    'check-etcd': '',
    'kubelet-start': '',
    'etcd-join': '',
    'kubelet-wait-bootstrap': '',
    'control-plane-join': 'all etcd update-status mark-control-plane',
    'wait-control-plane': '',
  },
};

/** The first minor that has a phase, and the first that no longer has it. */
const LIFETIMES: Record<PhasedKind, Record<string, { from?: number; until?: number }>> = {
  InitConfiguration: {
    'kubeconfig/super-admin': { from: 29 },
    'kubelet-finalize/enable-client-cert-rotation': { from: 31 },
    'kubelet-finalize/experimental-cert-rotation': { until: 32 },
  },
  JoinConfiguration: {
    'etcd-join': { from: 31 },
    'kubelet-wait-bootstrap': { from: 31 },
    'control-plane-join/etcd': { until: 36 },
    'control-plane-join/update-status': { until: 31 },
    'wait-control-plane': { from: 30 },
  },
};

/** The names that `skipPhases` takes in a minor. */
export function phaseNames(kind: PhasedKind, minor: number): string[] {
  const names = Object.entries(PHASES[kind]).flatMap(([phase, below]) => [
    phase,
    ...(below ? below.split(' ') : []).map((name) => `${phase}/${name}`),
  ]);
  return names.filter((name) => {
    const { from = 0, until = Infinity } = LIFETIMES[kind][name] ?? {};
    return from <= minor && minor < until;
  });
}
