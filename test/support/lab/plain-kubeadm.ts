import { loadAll } from 'js-yaml';
import { Data, merge, nonEmpty } from '../../../src/core/data';
import { toYaml } from '../../../src/core/yaml';
import { LAB_VERSION, LabHost } from './host';
import { labSettings } from './settings';

/** Adds to kubeadm's own documents what LAB_VERSION needs in the lab. */
export function withLabSettings(config: string): string {
  const { etcdTag, failCgroupV1, ignorePreflightErrors } = labSettings(LAB_VERSION);
  const node = nonEmpty(ignorePreflightErrors) && { nodeRegistration: { ignorePreflightErrors } };
  const additions: Record<string, Data | undefined> = {
    InitConfiguration: node,
    ClusterConfiguration: etcdTag ? { etcd: { local: { imageTag: etcdTag } } } : undefined,
    KubeletConfiguration: { failCgroupV1 },
  };
  const documents = loadAll(config) as Data[];
  return toYaml(...documents.map((each) => merge<Data>(each, additions[String(each.kind)] ?? {})));
}

/** What a host needs before plain kubeadm can run, for tests that start without our output. */
export async function prepareForPlainKubeadm(host: LabHost): Promise<void> {
  const pause = await host.sh('ctr -n k8s.io images list -q | grep -m 1 ^registry.k8s.io/pause');
  await host.write(
    '/etc/containerd/config.toml',
    `version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${pause}"
  restrict_oom_score_adj = true
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = { SystemdCgroup = true }
`,
  );
  await host.sh(`sysctl -w net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
    systemctl restart containerd
    systemctl enable kubelet`);
}
