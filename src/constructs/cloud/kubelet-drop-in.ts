import { Construct } from 'constructs';
import { unique } from '../../core/collections';
import { requireList } from '../../core/errors';
import { MARKER } from '../../core/marker';
import { requireHostPath } from '../../core/paths';
import { shellWords } from '../../core/shell';
import { assemblyOf } from '../../synth/assemblies';
import { unitPath } from '../../synth/host/systemd';
import { requirePlace, requireProps } from '../../synth/options/check';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { UNINITIALIZED } from './pod';

/** Which running nodes change, and which way. */
export interface KubeletCloudDropInProps {
  /** The names of the nodes, or of the pools that they belong to. */
  readonly hosts: string[];

  /**
   * False takes the flag away again: from the drop-in, and from where kubeadm wrote it.
   *
   * @default true
   */
  readonly present?: boolean;

  /**
   * Where the kubelet is installed.
   *
   * @default "/usr/bin/kubelet"
   */
  readonly kubeletPath?: string;
}

const FLAG = '--cloud-provider=external';
const DROP_IN = unitPath('kubelet.service.d/20-cloud-provider.conf');
const KUBEADM_VARIABLES = ['KUBECONFIG', 'CONFIG', 'KUBEADM', 'EXTRA'].map(
  (name) => `$KUBELET_${name}_ARGS`,
);

const RELOAD = 'systemctl daemon-reload && systemctl try-restart kubelet';
const restartOnChange = (...paths: string[]): string =>
  `on_change kubelet-cloud-provider ${paths.join(' ')} -- sh -c '${RELOAD}'`;

const REMOVE = `
rm -f ${DROP_IN}
if grep -qse ${FLAG} ${DEFAULT_PATH.kubeletFlags}; then
  sed -i -E 's/${FLAG} ?//' ${DEFAULT_PATH.kubeletFlags}
fi
${restartOnChange(DEFAULT_PATH.kubeletFlags)}`;

/**
 * Gives `--cloud-provider=external` to kubelets that joined without it, or takes it away.
 * kubeadm writes a node's flags only when the node joins.
 */
export class KubeletCloudDropIn extends Construct {
  constructor(scope: Construct, id: string, props: KubeletCloudDropInProps) {
    super(...requirePlace('KubeletCloudDropIn', scope, id));
    props = requireProps(this, 'KubeletCloudDropInProps', props);
    const { present = true, kubeletPath = '/usr/bin/kubelet' } = props;
    const nodes = unique(requireList(this, 'hosts', props.hosts, '["cp-1"]'));
    const content = dropIn(requireHostPath(this, 'kubeletPath', kubeletPath));
    const assembly = assemblyOf(this);

    const hosts = nodes.map((name) => assembly.host(this, name));
    for (const host of hosts) {
      if (present) {
        host.addFile(this, { path: DROP_IN, content });
      }
      host.addStep({
        phase: 'before-kubeadm',
        name: present ? 'add_cloud_provider_flag' : 'remove_cloud_provider_flag',
        body: present ? restartOnChange(DROP_IN) : REMOVE,
        reads: present ? [DROP_IN] : undefined,
      });
    }
    if (present) {
      const taint = `${UNINITIALIZED.key}=true:${UNINITIALIZED.effect}`;

      assembly.instructions.push({
        stage: 'after-boot',
        text: 'The cloud controller initializes only tainted nodes, and a kubelet sets the taint only when it registers. Once the controller runs, taint the nodes that were there before it.',
        // Read at synthesis, since one of the hosts may yet turn out to be a pool.
        get commands() {
          const which = hosts.some(({ role }) => role === 'pool') ? ['--all'] : nodes;
          return [shellWords(['kubectl', 'taint', 'nodes', ...which, taint, '--overwrite'])];
        },
      });
    }
  }
}

function dropIn(kubeletPath: string): string {
  return `${MARKER}
# The flag is not in a variable, since /etc/default/kubelet would win over an Environment= line.
[Service]
ExecStart=
ExecStart=${kubeletPath} ${KUBEADM_VARIABLES.join(' ')} ${FLAG}
`;
}
