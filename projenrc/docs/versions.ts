import { isDeepStrictEqual } from 'node:util';
import { App } from 'cdk8s';
import * as library from '../../src';
import { unique } from '../../src/core/collections';
import { markdownCode, markdownTable } from '../../src/core/markdown';
import { ClusterRecord } from '../../src/model/record';
import { HELM_DOWNLOAD } from '../../src/upstream/helm';
import {
  factsOf,
  KNOWN_MINORS,
  NEWEST_MINOR,
  NEWEST_RELEASED_MINOR,
  OLDEST_MINOR,
  OLDEST_SUPPORTED_MINOR,
} from '../../src/upstream/minors';
import { CONTAINERD_REPOSITORY, DEFAULT_CONTAINERD } from '../../src/upstream/runtime';

type Options = Partial<library.ClusterProps>;

const COMPONENTS: Record<string, Options> = {
  AWS: { cloud: new library.AwsCloud() },
  Azure: { cloud: new library.AzureCloud() },
  DigitalOcean: { cloud: new library.DigitalOceanCloud() },
  GCP: { cloud: new library.GcpCloud() },
  Hetzner: { cloud: new library.HetznerCloud() },
  OpenStack: { cloud: new library.OpenStackCloud() },
  vSphere: { cloud: new library.VsphereCloud() },
  Flannel: { cni: new library.Flannel() },
  Cilium: { cni: new library.Cilium() },
  Calico: { cni: new library.Calico() },
  'kube-vip': { kubeVip: { address: '10.0.0.10' } },
  'Argo CD': { argoCd: { repoUrl: 'git@example.com:clusters.git' } },
};

export function versionParts(): Record<string, string> {
  const bare = new Set(KNOWN_MINORS.flatMap((minor) => downloads(minor, {})));
  const components = Object.entries(COMPONENTS).map(([title, options]) => {
    const added = (minor: number) => downloads(minor, options).filter((each) => !bare.has(each));
    return `### ${title}\n\n${byMinor(['Default'], (minor) => [added(minor).join('<br>')])}`;
  });
  return {
    oldest: `1.${OLDEST_MINOR}`,
    newest: `1.${NEWEST_MINOR}`,
    support: byMinor(['Support'], (minor) => [support(minor)]),
    kubeadmImages: byMinor(['etcd', 'CoreDNS', 'pause'], (minor) => {
      const { etcdTags, coreDnsTags, pauseTag } = factsOf({ minor });
      return [span(Object.values(etcdTags)), span(Object.values(coreDnsTags)), pauseTag];
    }),
    externalEtcd: byMinor(['Oldest etcd'], (minor) => [
      Object.entries(factsOf({ minor }).externalEtcdFloors)
        .map(([patch, floor]) => (patch === '0' ? floor : `${floor} from 1.${minor}.${patch}`))
        .join(', and '),
    ]),
    components: components.join('\n\n'),
    programs: markdownTable(
      ['Program', 'Version', 'From'],
      [
        ['Helm', HELM_DOWNLOAD.version, markdownCode(HELM_DOWNLOAD.baseUrl)],
        ['containerd', DEFAULT_CONTAINERD, markdownCode(CONTAINERD_REPOSITORY)],
      ],
    ),
  };
}

function support(minor: number): string {
  if (minor < OLDEST_SUPPORTED_MINOR) {
    return 'Past its end of life, so it gets the warning `unsupported-version`';
  }
  return minor > NEWEST_RELEASED_MINOR
    ? 'Known only from pre-releases, so it gets the warning `newer-version`'
    : 'Supported';
}

/** The charts and images that a cluster with these options lists in its `cluster.json`. */
function downloads(minor: number, options: Options): string[] {
  const cluster = new library.Cluster(new App(), 'docs', {
    kubernetesVersion: `1.${minor}.0`,
    controlPlane: [{ name: 'cp-1', address: '10.0.0.11' }],
    ...options,
  });
  const record: Required<ClusterRecord> = JSON.parse(
    library.ClusterOutput.of(cluster).files()['cluster.json'],
  );
  return [
    ...record.helmReleases.flatMap(({ chart, crdChart, version, repository }) =>
      [chart, crdChart ?? []]
        .flat()
        .map((name) => `Chart \`${name}\` ${version} from \`${repository}\``),
    ),
    ...record.images.map(({ source }) => markdownCode(source)),
  ];
}

/** A table in which consecutive minors with the same cells share a row. */
function byMinor(header: string[], cellsOf: (minor: number) => string[]): string {
  const rows: { minors: string[]; cells: string[] }[] = [];
  for (const minor of KNOWN_MINORS) {
    const cells = cellsOf(minor);
    if (!isDeepStrictEqual(cells, rows.at(-1)?.cells)) {
      rows.push({ minors: [], cells });
    }
    rows[rows.length - 1].minors.push(`1.${minor}`);
  }
  return markdownTable(
    ['Kubernetes', ...header],
    rows.map(({ minors, cells }) => [span(minors), ...cells]),
  );
}

function span(values: string[]): string {
  return unique([values[0], values[values.length - 1]]).join(' to ');
}
