import { markdownCode, markdownTable } from '../../../core/markdown';
import { Description } from './description';

export function pathsOf({ assembly }: Description): {
  dist: string;
  secrets: string;
  rendered: string;
} {
  return {
    dist: `dist/${assembly.name}`,
    secrets: `${assembly.name}.secrets.yaml`,
    rendered: `rendered/${assembly.name}`,
  };
}

type Command = 'apply' | 'status' | 'kubeconfig' | 'fetchKeys' | 'restore';

/** The commands that act on this cluster. `kubeconfig` still needs its user. */
export function commandsOf(cluster: Description): Record<Command, string> {
  const { dist, secrets } = pathsOf(cluster);
  return {
    apply: `npx cdk8s-kubeadm apply ${dist} --secrets ${secrets}`,
    status: `npx cdk8s-kubeadm status ${dist}`,
    kubeconfig: `npx cdk8s-kubeadm kubeconfig ${dist} --secrets ${secrets}`,
    fetchKeys: `npx cdk8s-kubeadm secrets ${dist} --out ${secrets} --fetch-keys`,
    restore: `npx cdk8s-kubeadm restore ${dist} --secrets ${secrets} --snapshot FILE`,
  };
}

export function commandTable(cluster: Description, canRestore: boolean): string {
  const { apply, status, kubeconfig, fetchKeys, restore } = commandsOf(cluster);
  const rows = [
    ['Bring the cluster up, or change it', apply],
    ['See whether it is healthy and matches this folder', status],
    ['Print a kubeconfig', `${kubeconfig} --user NAME --group GROUP`],
    ['Collect the keys that kubeadm made, after a boot from user data', fetchKeys],
    ...(canRestore ? [['Restore etcd from a snapshot', restore]] : []),
  ];
  return markdownTable(
    ['To', 'Run'],
    rows.map(([purpose, command]) => [purpose, markdownCode(command)]),
  );
}
