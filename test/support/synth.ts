import { App, Chart, Testing } from 'cdk8s';
import { Construct } from 'constructs';
import { loadAll } from 'js-yaml';
import { Cluster, ClusterOutput, ClusterProps } from '../../src';
import { apartFromSupport } from './findings';

export const FACTS = {
  kubernetesVersion: '1.34.3',
  controlPlaneEndpoint: 'api.example.com:6443',
};

export function machines(prefix: string, count: number, firstAddress: number) {
  return Array.from({ length: count }, (_, index) => ({
    name: `${prefix}-${index + 1}`,
    address: `10.0.0.${firstAddress + index}`,
  }));
}

/** `prod`, with the control plane cp-1 and the worker worker-1 unless told otherwise. */
export function clusterWith(props: Partial<ClusterProps> = {}, app: App = Testing.app()) {
  return new Cluster(app, 'prod', {
    ...FACTS,
    controlPlane: machines('cp', 1, 11),
    workers: machines('worker', 1, 31),
    ...props,
  });
}

export function ownChart() {
  return new Chart(Testing.app(), 'mine');
}

/** Reads what would be written for a cluster or chart. */
export function outputOf(scope: Construct) {
  const files = ClusterOutput.of(scope).files();
  const text = (path: string) => {
    if (!(path in files)) {
      throw new Error(`${path} is not among:\n${Object.keys(files).join('\n')}`);
    }
    return files[path];
  };
  const documents = (path: string): any[] => loadAll(text(path));
  return {
    files,
    documents,
    record: JSON.parse(text('cluster.json')),
    hostText: (host: string, path: string) => text(`hosts/${host}${path}`),
    hostYaml: (host: string, path: string) => documents(`hosts/${host}${path}`)[0],
    hostHas: (host: string, path: string) => `hosts/${host}${path}` in files,
    script: (host: string) => text(`hosts/${host}/usr/local/sbin/bootstrap-node.sh`),
    /** The host's kubeadm documents by kind, without the word Configuration. */
    kubeadm: (host: string): Record<string, any> =>
      Object.fromEntries(
        documents(`hosts/${host}/etc/kubernetes/kubeadm.yaml`).map((document) => [
          document.kind.replace('Configuration', ''),
          document,
        ]),
      ),
  };
}

/** kubeadm's list of names and values, or a container's command, as a map. */
export function flagMap(args: any[] = []): Record<string, string> {
  const pairs = args.flatMap((arg) => {
    const match = typeof arg === 'string' ? /^--([^=]+)=(.*)$/s.exec(arg) : undefined;
    return match ? [[match[1], match[2]]] : arg.name ? [[arg.name, arg.value]] : [];
  });
  return Object.fromEntries(pairs);
}

export function findingsOf(scope: Construct) {
  return apartFromSupport(ClusterOutput.of(scope).findings());
}

export function errorsOf(scope: Construct) {
  return findingsOf(scope).filter(({ severity }) => severity === 'error');
}
