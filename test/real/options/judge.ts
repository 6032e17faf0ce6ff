import { loadAll } from 'js-yaml';
import { getOrAdd } from '../../../src/core/collections';
import { HOST_PATH } from '../../../src/model/host-paths';
import { replacePlaceholders } from '../../../src/model/placeholder';
import { ApiServer } from '../../support/api-server';
import { kubeadmObjection } from '../../support/oracles';
import { flagMap } from '../../support/synth';

const SECRETS: Record<string, string> = {
  bootstrapToken: 'abcdef.0123456789abcdef',
  certificateKey: 'ab'.repeat(32),
  caCertHash: `sha256:${'ab'.repeat(32)}`,
};

/** Puts a cluster's files to the real programs. What they have seen before is not asked again. */
export class Judge {
  private readonly known = new Map<string, string>();

  constructor(
    private readonly api: ApiServer,
    private readonly version: string,
  ) {}

  /** What the API server and kubeadm object to, or '' if they accept it all. */
  public objectionTo(files: Record<string, string>): string {
    const objections = Object.entries(files).flatMap(([path, text]) => {
      if (path.startsWith('manifests/')) {
        return [this.askApiServer(loadAll(text) as object[])];
      }
      if (path.endsWith(HOST_PATH.kubeadmConfig)) {
        return [this.askKubeadm(text), this.askApiServer([nodeOf(loadAll(text)[0])])];
      }
      const shared = files[path.replace(HOST_PATH.phaseSettings, HOST_PATH.sharedConfig)];
      // As the kubeadm-phase script puts them together.
      const header = 'apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n';
      return path.endsWith(HOST_PATH.phaseSettings)
        ? [this.askKubeadm(`${header}${text}---\n${shared}`)]
        : [];
    });
    return objections.join('');
  }

  private askApiServer(objects: object[]): string {
    return getOrAdd(this.known, JSON.stringify(objects), () => {
      const { status, stderr } = this.api.apply(objects, { dryRun: true });
      return status === 0 ? '' : `${status}: ${stderr}`;
    });
  }

  private askKubeadm(config: string): string {
    return getOrAdd(this.known, config, () =>
      kubeadmObjection(
        this.version,
        replacePlaceholders(config, ({ name }) => SECRETS[name]),
      ),
    );
  }
}

/** The Node that a kubelet registers from a kubeadm document. */
function nodeOf({ nodeRegistration }: any): object {
  const { taints, kubeletExtraArgs } = nodeRegistration;
  const name = nodeRegistration.name.toLowerCase();
  const pairs = flagMap(kubeletExtraArgs)['node-labels']?.split(',') ?? [];
  const labels = {
    ...Object.fromEntries(pairs.map((pair) => pair.split('='))),
    'kubernetes.io/hostname': name,
  };
  return { apiVersion: 'v1', kind: 'Node', metadata: { name, labels }, spec: { taints } };
}
