import { parseVersion } from '../../../src/core/version';
import { unmetExternalEtcdFloor } from '../../../src/upstream/etcd';
import { defaultEtcdTag } from '../../../src/upstream/images';
import { factsOf } from '../../../src/upstream/minors';
import { runtimeFactsOf } from '../../../src/upstream/runtime';
import { bringsEtcd, etcdStandIn } from '../etcd-stand-in';

const DEBIAN_ETCD = parseVersion('3.5.16')!;

/** What a release needs in order to run on the lab's etcd 3.5 and cgroup v1. Up to 1.33.5, nothing. */
export interface LabSettings {
  readonly etcdTag?: string;
  readonly failCgroupV1?: false;
  readonly ignorePreflightErrors: string[];
}

export function labSettings(versionText: string): LabSettings {
  const version = parseVersion(versionText)!;
  const hasOwnEtcd = bringsEtcd(versionText);
  if (!hasOwnEtcd && factsOf(version).etcdCorruptCheck === 'gate') {
    throw new Error(
      `kubeadm ${version.text} gives etcd flags that Debian's etcd 3.5 lacks. ` +
        `Put etcd, etcdctl and etcdutl ${defaultEtcdTag(version).split('-')[0]} into KUBERNETES_BIN.`,
    );
  }
  const isTooOld = !hasOwnEtcd && unmetExternalEtcdFloor(DEBIAN_ETCD, version);
  const { refusesCgroupV1 } = runtimeFactsOf(version);
  return {
    etcdTag: etcdStandIn(versionText),
    failCgroupV1: refusesCgroupV1 ? false : undefined,
    ignorePreflightErrors: [
      ...(isTooOld ? ['ExternalEtcdVersion'] : []),
      ...(refusesCgroupV1 ? ['SystemVerification'] : []),
    ],
  };
}
