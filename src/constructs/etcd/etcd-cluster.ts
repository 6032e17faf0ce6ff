import { Construct } from 'constructs';
import type { kubeadm } from '../../../imports';
import { parseIp, requireHost, requireIp } from '../../core/address';
import { invalid, requireList } from '../../core/errors';
import { requireFlags } from '../../core/flags';
import { ETCD_MANIFEST } from '../../model/host-paths';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument, LazyDocument } from '../../synth/document';
import { requirePlace, requireProps } from '../../synth/options/check';
import { etcdRelease } from '../../upstream/etcd';
import {
  defaultEtcdTag,
  kubernetesImage,
  requireImage,
  requireImageMirror,
} from '../../upstream/images';
import { requireKubernetesVersion } from '../../upstream/minors';
import { apiServerCertificates, certificatesInUse, memberCertificates } from './certificates';
import { addEtcdFirewall } from './firewall';
import { addEtcdMaintenance } from './maintenance';
import { restartWithCertificates, waitForMember } from './member-steps';
import { EtcdMember, EtcdOptions } from './options';
import { clientUrl, etcdPod } from './pod';
import { dataDirOf, kubeletConfigOf, metricsPortOf, tuningFlags } from './settings';
import { addStandaloneKubelet } from './standalone-kubelet';

/** Properties of `EtcdCluster`. It needs `members`. */
export interface EtcdClusterProps extends EtcdOptions {
  /** The full version of the kubelet that runs the members, such as `1.36.7`. */
  readonly kubernetesVersion: string;
  /**
   * A registry, with an optional path, that takes the place of the image's registry host.
   *
   * @default - the image's own registry
   */
  readonly imageMirror?: string;
}

/** An external etcd: on each member's host, a static pod with mutual TLS and the kubelet that runs it. */
export class EtcdCluster extends Construct {
  /** How kubeadm reaches it. Control planes in the same chart get the certificate files. */
  public readonly connection: kubeadm.ExternalEtcd;
  private readonly pods = new Map<string, ConfigDocument>();

  constructor(scope: Construct, id: string, props: EtcdClusterProps) {
    super(...requirePlace('EtcdCluster', scope, id));
    props = requireProps(this, 'EtcdClusterProps', props);
    const assembly = assemblyOf(this);
    const version = requireKubernetesVersion(this, 'kubernetesVersion', props.kubernetesVersion);
    const example = '[{ name: "etcd-1", address: "10.0.0.21" }]';
    const members = requireList(this, 'members', props.members as EtcdMember[], example);
    const peers = members.map(({ address }, i) =>
      requireHost(this, `members[${i}].address`, address),
    );
    const release = etcdRelease(this, props.version ?? defaultEtcdTag(version));
    const mirror = requireImageMirror(this, props.imageMirror);
    const { image = kubernetesImage('etcd', release.imageTag, undefined) } = props;
    const common = {
      members,
      release,
      image: assembly.mirrored(requireImage(this, 'image', image), mirror),
      dataDir: dataDirOf(this, props),
      metricsPort: metricsPortOf(this, props),
      exposesMetrics: props.metricsSources !== undefined,
      flags: {
        ...tuningFlags(this, {
          ...props,
          latencyMs: props.latencyMs ?? 10,
          snapshotCount: props.snapshotCount ?? 10000,
        }),
        ...requireFlags(this, 'extraArgs', props.extraArgs),
      },
    };

    members.forEach((member, index) => {
      const host = assembly.declareHost(this, member.name, 'etcd', [member.address], member.host);
      if (member.sshAddress !== undefined) {
        host.sshAddress = requireHost(this, `members[${index}].sshAddress`, member.sshAddress);
      }
      const certificates = memberCertificates(this, host, member, props);
      const state = member.state ?? props.state ?? 'new';
      const input = {
        ...common,
        member,
        certificates,
        state,
        listenAddress: this.listenAddressOf(member, index),
      };
      const pod = new LazyDocument(this, () => etcdPod(input));
      this.pods.set(member.name, pod);
      host.addFile(this, {
        path: ETCD_MANIFEST,
        mode: '0600',
        content: () => [pod.toJson()],
      });
      addEtcdFirewall(this, host, props, peers);
      addEtcdMaintenance(
        this,
        host,
        props,
        (_, finished) => certificatesInUse(finished, certificates).server,
      );
      if (props.restartOnCertificateChange ?? true) {
        host.derive((draft) => restartWithCertificates(draft, certificates, index));
      }
      addStandaloneKubelet(this, host, kubeletConfigOf(this, props));
      host.derive(waitForMember);
    });

    this.connection = {
      endpoints: members.map(clientUrl),
      ...apiServerCertificates(this, assembly, props),
    };
    assembly.addFacts({ kubernetesVersion: assembly.facts.kubernetesVersion ?? version.text });
  }

  /** The static pod of a member, for patches. */
  public pod(memberName: string): ConfigDocument {
    const pod = this.pods.get(memberName);
    if (!pod) {
      const remedy = `Use one of: ${[...this.pods.keys()].join(', ')}.`;
      throw invalid(this, 'the member', memberName, remedy);
    }
    return pod;
  }

  /** etcd listens only on IP addresses. */
  private listenAddressOf({ address, listenAddress }: EtcdMember, index: number): string {
    return listenAddress === undefined
      ? (parseIp(address)?.text ?? '0.0.0.0')
      : requireIp(this, `members[${index}].listenAddress`, listenAddress).text;
  }
}
