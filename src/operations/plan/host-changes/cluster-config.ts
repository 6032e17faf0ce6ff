// What a changed field of the ClusterConfiguration means for a control plane.
import { manifestOf, Pod } from '../actions/pods';
import { Unknown } from '../cluster-plan';
import { kubeadmPodsOn } from '../readers';
import { Transition } from '../transition';
import { Certificate, HostChanges } from './changes';

/** The fields of the ClusterConfiguration that each of kubeadm's static pods is made from. */
const POD_FIELDS: Record<Pod, RegExp> = {
  etcd: /^(etcd\.local|imageRepository)/,
  'kube-apiserver': /^(apiServer(?!\.timeoutForControlPlane)|etcd\.external|imageRepository)/,
  'kube-controller-manager': /^(controllerManager|clusterName|imageRepository)/,
  'kube-scheduler': /^(scheduler|imageRepository)/,
};
/** Those that only need uploading, or that another part of the plan deals with. */
const OTHER_FIELDS =
  /^(apiVersion|kubernetesVersion|apiServer|etcd|dns|proxy|networking|controlPlaneEndpoint|certificatesDir|(caC|c)ertificateValidityPeriod)\b/;

/** kubeadm's certificates, by the field that holds their extra names. */
const CERTIFICATE_FIELDS: Record<Certificate, RegExp> = {
  apiserver: /^apiServer\.certSANs/,
  'etcd-server': /^etcd\.local\.serverCertSANs/,
  'etcd-peer': /^etcd\.local\.peerCertSANs/,
};

export function compareControlPlane(changes: HostChanges): void {
  const { transition, after, stale, pods, certificates } = changes;
  if (after.role !== 'control-plane') {
    return;
  }
  for (const pod of kubeadmPodsOn(transition.after, after).map(({ name }) => name as Pod)) {
    if (transition.changes(POD_FIELDS[pod]) || stale.has(manifestOf(pod))) {
      pods.add(pod);
    }
  }
  for (const [name, field] of Object.entries(CERTIFICATE_FIELDS)) {
    if (transition.changes(field)) {
      certificates.push(name as Certificate);
    }
  }
  if (transition.endpointMove) {
    pods.add('kube-apiserver');
    if (!certificates.includes('apiserver')) {
      certificates.push('apiserver');
    }
  }
}

/** The changed fields of the ClusterConfiguration that no step makes take effect. */
export function unknownSettings({ configFields }: Transition): Unknown[] {
  const known = [...Object.values(POD_FIELDS), OTHER_FIELDS];
  return configFields
    .filter((field) => !known.some((pattern) => pattern.test(field)))
    .map((field) => ({
      subject: `ClusterConfiguration ${field}`,
      reason: 'It is uploaded, so the next join or upgrade sees it. Nothing restarts for it.',
    }));
}
