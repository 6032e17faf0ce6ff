import type { kubeadm } from '../../../imports';
import { mapStrings, nonEmpty } from '../../core/data';
import { ErrorContext, invalid } from '../../core/errors';
import { containerText, requireFlags } from '../../core/flags';
import { keyPairAt } from '../../synth/host/certificate';
import { DeclaredHost } from '../../synth/host/host';
import { etcdRelease } from '../../upstream/etcd';
import { addEtcdFirewall } from './firewall';
import { addEtcdMaintenance } from './maintenance';
import { EtcdOptions } from './options';
import { dataDirOf, metricsPortOf, tuningFlags } from './settings';

const ONLY_FOR_MEMBERS = [
  'image',
  'state',
  'certificates',
  'peerCertificates',
  'apiServerCertificates',
  'restartOnCertificateChange',
  'kubelet',
  'kubeletConfig',
] as const;

/** The firewall and the maintenance of kubeadm's member on a control plane. */
export function configureStackedMember(
  place: ErrorContext,
  host: DeclaredHost,
  options: EtcdOptions,
  peers: string[],
): void {
  addEtcdFirewall(place, host, options, peers);
  addEtcdMaintenance(place, host, options, ({ cluster }, member) => {
    const folder = `${cluster.certificatesDir}/etcd`;
    return {
      caFile: member.file('trusted-ca-file') ?? `${folder}/ca.crt`,
      ...keyPairAt(`${folder}/healthcheck-client`),
    };
  });
}

/** The options as settings of the etcd that kubeadm runs on each control plane. */
export function stackedEtcd(place: ErrorContext, options: EtcdOptions): kubeadm.Etcd | undefined {
  for (const field of ONLY_FOR_MEMBERS) {
    if (options[field] !== undefined) {
      const remedy = 'It applies only to an external etcd. List its members, or remove it.';
      throw invalid(place, field, options[field], remedy);
    }
  }
  const flags = tuningFlags(place, options);
  if (options.metricsSources || options.metricsPort !== undefined) {
    // One document serves every control plane, so it cannot name an address.
    const address = options.metricsSources ? '0.0.0.0' : '127.0.0.1';
    flags['listen-metrics-urls'] = `http://${address}:${metricsPortOf(place, options)}`;
  }
  Object.assign(
    flags,
    mapStrings(requireFlags(place, 'extraArgs', options.extraArgs), containerText),
  );
  const local = nonEmpty({
    imageTag:
      options.version === undefined ? undefined : etcdRelease(place, options.version).imageTag,
    dataDir: options.dataDir === undefined ? undefined : dataDirOf(place, options),
    extraArgs: nonEmpty(Object.entries(flags).map(([name, value]) => ({ name, value }))),
  });
  return local && { local };
}
