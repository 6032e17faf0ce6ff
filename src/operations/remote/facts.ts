import { X509Certificate } from 'node:crypto';
import { unique } from '../../core/collections';
import { shellWord, shellWords } from '../../core/shell';
import { parseVersion, Version } from '../../core/version';
import { ClusterModel } from '../../model/cluster';
import { Member } from '../../model/etcd-member';
import { Host } from '../../model/host';
import { ETCD_MANIFEST, HOST_PATH, STOPPED_ETCD_MANIFEST } from '../../model/host-paths';
import { imageVersion } from '../../model/images';
import { apiServerOf } from '../../model/pod-commands';
import { documentsOf } from '../../model/read/file';
import { HostRecord } from '../../model/record';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { ETCDCTL } from '../plan/actions/etcd';
import { kubeconfigField } from '../plan/actions/identity';
import { askReady, controlPlanePods, manifestOf, PODS } from '../plan/actions/pods';
import { machineOf } from '../plan/actions/ssh';
import { UNDO_SCRIPT } from '../plan/actions/undo';
import { SHARED_KEY_FILES } from '../secrets/shared-keys';
import { Connections } from './connections';
import { MachineRecord, parseChecksums, parseMachineRecord } from './machine-record';

/** What a machine says of itself. Asking changes nothing. */
export interface Facts {
  readonly hostname: string;
  readonly bootId: string;
  readonly record?: MachineRecord;
  /** Whether it has a kubelet's kubeconfig. */
  readonly isNode: boolean;
  /** From that kubeconfig: the name in its certificate, the CA that it trusts, and the API's URL. */
  readonly nodeName?: string;
  readonly nodeCa?: string;
  readonly nodeServer?: string;
  /** The name in its kubeadm.yaml. */
  readonly configuredName?: string;
  /** The name in its manifest of etcd. */
  readonly memberName?: string;
  readonly hasEtcdData: boolean;
  readonly isKubeadmDone: boolean;
  readonly hasUndo: boolean;
  readonly hasCni: boolean;
  /** How far it is with installing the add-ons, if it ever started. */
  readonly addOns?: 'pending' | 'done';
  readonly kubeletVersion?: Version;
  /** Of the API server, the controller-manager and the scheduler, by their manifests. */
  readonly podVersions: Version[];
  readonly isApiReady: boolean;
  /** The EncryptionConfiguration that its API server's manifest names. */
  readonly encryptionConfig: string;
  /** Absent where there is no member, or no `etcd-care` to ask it with. */
  readonly etcd?: EtcdFacts;
  readonly checksums: ReadonlyMap<string, string>;
  /** Of the files that cannot be judged by a checksum. These hold secrets. */
  readonly texts: ReadonlyMap<string, string>;
}

interface EtcdFacts {
  readonly hasLeader: boolean;
  readonly bytes?: number;
  readonly alarms: string[];
  readonly members: { name: string; peerUrl: string; isLearner: boolean }[];
}

export const KUBELET_CERTIFICATE = `cat /dev/null $(${kubeconfigField('client-certificate')}); ${kubeconfigField('client-certificate-data')} | base64 -d`;
export const ONLY_CERTIFICATES = "sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p'";
export const BOOT_ID = '/proc/sys/kernel/random/boot_id';
const API_SERVER = manifestOf('kube-apiserver');

/** `descriptions` are what each known folder says of this host. Their files are looked at. Asking for its health is slow. */
export async function factsAbout(
  connections: Connections,
  cluster: ClusterModel,
  host: Host,
  descriptions: readonly HostRecord[],
  asksHealth: boolean,
): Promise<Facts> {
  const records = descriptions.flatMap(({ files }) => Object.entries(files));
  const paths = unique([...records.map(([path]) => path), ...filesByKubeadm(cluster, host)]);
  const readable = unique([
    HOST_PATH.kubeadmConfig,
    DEFAULT_PATH.kubeletConfig,
    ETCD_MANIFEST,
    ...records
      .filter(([path, { fill }]) => fill === 'yaml' || (fill && path.endsWith('.crt')))
      .map(([path]) => path),
    ...(host.role === 'control-plane' ? publicKeyFiles(cluster) : []),
  ]);
  const exists = (path: string): string => `ls -d ${path}`;
  const etcdctl = (command: string): string =>
    asksHealth ? `[ -e ${ETCD_MANIFEST} ] && ${ETCDCTL} ${command}` : ':';
  const answers = await connections.ask<string>(machineOf(host), {
    hostname: 'uname -n',
    bootId: `cat ${BOOT_ID}`,
    record: `cat ${HOST_PATH.record}`,
    isNode: exists(DEFAULT_PATH.kubeletKubeconfig),
    certificate: `{ ${KUBELET_CERTIFICATE}; } | ${ONLY_CERTIFICATES}`,
    nodeCa: `cat /dev/null $(${kubeconfigField('certificate-authority')}); ${kubeconfigField('certificate-authority-data')} | base64 -d`,
    nodeServer: kubeconfigField('server'),
    member: `cat ${ETCD_MANIFEST} ${STOPPED_ETCD_MANIFEST}`,
    hasEtcdData: exists(`${shellWord(new Member(cluster, host).dataDir)}/member`),
    isKubeadmDone: exists(`${HOST_PATH.state}/kubeadm.done`),
    hasUndo: exists(UNDO_SCRIPT),
    hasCni: 'ls /etc/cni/net.d',
    addOnsPending: exists(HOST_PATH.addOnsPending),
    addOnsDone: exists(HOST_PATH.addOnsDone),
    kubelet: 'kubelet --version',
    images: `grep -h ' image: ' ${PODS.slice(1).map(manifestOf).join(' ')}`,
    isApiReady: asksHealth && host.role === 'control-plane' ? askReady(apiServerOf(host)) : ':',
    encryptionConfig: `cat "$(sed -n 's/.*--encryption-provider-config=//p' ${API_SERVER})"`,
    hasEtcd: `[ -e ${ETCD_MANIFEST} ] && ${exists(HOST_PATH.etcdCare)}`,
    etcdStatus: etcdctl('endpoint status -w json --command-timeout 3s'),
    etcdMembers: etcdctl('member list --command-timeout 3s'),
    checksums: `sha256sum /dev/null ${shellWords(paths)}`,
    ...Object.fromEntries(readable.map((path) => [path, `cat ${shellWord(path)}`])),
  });
  const texts = new Map(
    readable.filter((path) => answers[path] !== '').map((path) => [path, answers[path]]),
  );
  const [config] = documentsOf({
    path: HOST_PATH.kubeadmConfig,
    text: answers[HOST_PATH.kubeadmConfig],
  });
  return {
    hostname: answers.hostname.trim(),
    bootId: answers.bootId.trim(),
    record: parseMachineRecord(answers.record),
    isNode: answers.isNode !== '',
    nodeName: /^CN=system:node:(.+)$/m.exec(certificateIn(answers.certificate)?.subject ?? '')?.[1],
    nodeCa: answers.nodeCa || undefined,
    nodeServer: answers.nodeServer.trim() || undefined,
    configuredName: config?.get('nodeRegistration', 'name').text,
    memberName: /--name=([^\s"']+)/.exec(answers.member)?.[1],
    hasEtcdData: answers.hasEtcdData !== '',
    isKubeadmDone: answers.isKubeadmDone !== '',
    hasUndo: answers.hasUndo !== '',
    hasCni: answers.hasCni !== '',
    addOns: answers.addOnsPending ? 'pending' : answers.addOnsDone ? 'done' : undefined,
    kubeletVersion: parseVersion(/\d+\.\d+\.\d+/.exec(answers.kubelet)?.[0]),
    podVersions: answers.images
      .split('\n')
      .flatMap((line) => imageVersion(line.trim().split(' ').at(-1)) ?? []),
    isApiReady: answers.isApiReady.trim() === 'ok',
    encryptionConfig: answers.encryptionConfig,
    etcd: answers.hasEtcd === '' ? undefined : etcdFactsOf(answers.etcdStatus, answers.etcdMembers),
    checksums: parseChecksums(answers.checksums),
    texts,
  };
}

/** What kubeadm generates on a node from the description, and would generate again over an edit. */
export function filesByKubeadm(cluster: ClusterModel, { role, node }: Host): string[] {
  const pods = role === 'control-plane' ? controlPlanePods(cluster) : [];
  return [...pods.map(manifestOf), ...(node ? [DEFAULT_PATH.kubeletConfig] : [])];
}

export function certificateIn(pem: string): X509Certificate | undefined {
  try {
    return new X509Certificate(pem);
  } catch {
    return undefined;
  }
}

function publicKeyFiles({ certificatesDir }: ClusterModel): string[] {
  return SHARED_KEY_FILES.filter((name) => !name.endsWith('.key')).map(
    (name) => `${certificatesDir}/${name}`,
  );
}

function etcdFactsOf(statusJson: string, memberList: string): EtcdFacts {
  const status: { leader?: number; dbSize?: number; errors?: string[] } | undefined = JSON.parse(
    statusJson || 'null',
  )?.[0]?.Status;
  const rows = memberList
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(', '));
  return {
    hasLeader: !!status?.leader,
    bytes: status?.dbSize,
    alarms: unique((status?.errors ?? []).flatMap((error) => /alarm:(\w+)/.exec(error)?.[1] ?? [])),
    members: rows.map(([, , name, peerUrl, , isLearner]) => ({
      name,
      peerUrl,
      isLearner: isLearner === 'true',
    })),
  };
}
