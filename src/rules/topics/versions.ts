import { factsOf, NEWEST_MINOR, OLDEST_MINOR } from '../../core/minors';
import { compareVersions, parseVersion, Version } from '../../core/version';
import { ClusterModel } from '../model';
import { etcdVersionOf, imageVersion } from '../model/images';
import { cloudControllersOf } from '../model/pieces';
import { settingsOf } from '../model/settings';
import { Rule } from '../rule';
import { didYouMean } from '../suggest';
import { judge } from './by-minor';
import { gatesOf } from './names';

const RELEASE =
  /^((release|ci)\/)?(v?1\.(0|[1-9]\d*)\.(0|[1-9]\d*)([-+][\w.+-]*)?|(latest|stable)(-1(\.[1-9]\d?)?)?)$/;
const FROZEN_REGISTRY = /^(k8s\.gcr\.io|gcr\.io\/google[-_]containers)(\/|$)/;
const PROXY_MODES = ['iptables', 'ipvs', 'nftables'];
/** The first minor in which each built-in cloud provider no longer starts. */
const IN_TREE_UNTIL = new Map([
  ['aws', 27],
  ['azure', 29],
  ['gce', 29],
  ['vsphere', 29],
]);
/** From these minors on, kubeadm probes etcd's /livez, and passes only the flags of etcd 3.6. */
const ETCD_LIVEZ = { minor: 31, etcd: parseVersion('3.5.11') as Version };
const ETCD_GATES_ONLY = 36;
const ETCD_GATES_FIRST = 34;

function noteVersion(cluster: ClusterModel): void {
  const { version, minors, configs } = cluster;
  if (minors.length === 0) {
    const since = `the tables start at Kubernetes 1.${OLDEST_MINOR}`;
    cluster.unchecked.add(`Flags, feature gates and plugins were not checked: ${since}.`);
  } else if (!version && configs.length > 0) {
    const range = `1.${minors[0]} to 1.${minors[minors.length - 1]}`;
    cluster.unchecked.add(
      `No exact version is stated, so an error means wrong in all of ${range}. Pass --kubernetes-version to check one.`,
    );
  }
}

/** How far a program's minor may lie behind the API server's. */
function allowedLag(program: string): number {
  return program === 'kube-proxy' || program === 'kubelet' ? 3 : 1;
}

export const VERSION_RULES: Rule[] = [
  {
    id: 'kubernetes-version',
    severity: 'error',
    breaks: 'kubernetesVersion is neither a full version nor a release label. kubeadm refuses it.',
    fix: 'Give a full version, such as "v1.34.3".',
    check(cluster, report) {
      noteVersion(cluster);
      for (const at of cluster.clusterConfigs.map((config) => config.get('kubernetesVersion'))) {
        if (at.string && !RELEASE.test(at.string)) {
          report(
            at,
            `kubernetesVersion "${at.string}" is not a version or label that kubeadm takes.`,
          );
        }
      }
    },
  },
  {
    id: 'newer-version',
    severity: 'warning',
    breaks:
      'The Kubernetes minor is newer than the tables, so what it removed or added is not known.',
    fix: 'Upgrade cdk8s-kubeadm, or read the release notes for the flags and gates that you set.',
    check(cluster, report) {
      const at = cluster.versionAt ?? cluster.configs[0];
      if (at && (cluster.minor ?? 0) > NEWEST_MINOR) {
        const newest = `1.${NEWEST_MINOR}, the newest that this release knows`;
        report(at, `Kubernetes 1.${cluster.minor} is treated as ${newest}.`);
      }
    },
  },
  {
    id: 'version-skew',
    severity: 'error',
    breaks:
      "A component's image is newer than the API server, or older than the skew policy allows.",
    fix: 'Upgrade the API servers first, and keep kube-proxy within three minors and the controllers within one.',
    check(cluster, report) {
      const pods = cluster.programs.flatMap(({ name, container }) =>
        container && name !== 'etcd' ? [container] : [],
      );
      // These providers number their releases as Kubernetes does. The others have their own scheme.
      const clouds = cloudControllersOf(cluster).filter(({ image }) =>
        /provider-(aws|os)\/|openstack|azure-cloud|vsphere/.test(image),
      );
      const apiServer = pods.find(({ program }) => program === 'kube-apiserver');
      const minor = (cluster.version ?? imageVersion(apiServer?.image))?.minor;
      for (const container of minor === undefined ? [] : [...pods, ...clouds]) {
        const { at, image, program } = container;
        const version = imageVersion(image);
        const lag = version?.major === 1 ? Number(minor) - version.minor : 0;
        const isApiServer = program === 'kube-apiserver';
        // Past the tables there is no newer cloud controller to pick, and `newer-version` says so.
        const isStuck = clouds.includes(container) && Number(minor) > NEWEST_MINOR;
        if (lag < (isApiServer ? -1 : 0) || (lag > allowedLag(program) && !isStuck)) {
          const how = lag < 0 ? 'newer than' : `${lag} minors older than`;
          const message = `The image of ${program} is ${version?.text}, ${how} the API server's 1.${minor}.`;
          report(at.get('image'), message, {
            severity: clouds.includes(container) && lag > 0 ? 'warning' : 'error',
          });
        }
      }
    },
  },
  {
    id: 'proxy-mode',
    severity: 'error',
    breaks:
      'kube-proxy is given a mode that its version lacks, or has only behind a gate. It exits, and no Service works. A deprecated mode is a warning.',
    fix: 'Use iptables, or nftables from 1.31 on.',
    check(cluster, report) {
      const gate = gatesOf(cluster).find(
        ({ name, owner }) =>
          owner?.name === 'kube-proxy' && /^(NFTablesProxyMode|AllAlpha)$/.test(name),
      );
      for (const { text: mode, at } of settingsOf(cluster, 'kube-proxy', 'proxy-mode', 'mode')) {
        if (mode === 'ipvs' && cluster.version && factsOf(cluster.version).ipvsProxyDeprecated) {
          report(at, 'The ipvs mode of kube-proxy is deprecated.', { severity: 'warning' });
        }
        judge(cluster, report, at, (minor) => {
          const { nftablesProxy } = factsOf({ minor });
          const isKnown = mode === '' || PROXY_MODES.includes(mode);
          if (!isKnown || (mode === 'nftables' && nftablesProxy === 'absent')) {
            const remedy = mode === 'nftables' ? undefined : didYouMean(mode, PROXY_MODES);
            return { message: `kube-proxy 1.${minor} has no mode "${mode}" on Linux.`, remedy };
          }
          return mode === 'nftables' && !(gate?.enabled ?? nftablesProxy === 'available')
            ? {
                message: `In kube-proxy 1.${minor} the mode nftables needs the gate NFTablesProxyMode, which is off.`,
                remedy: 'Set NFTablesProxyMode: true in its featureGates, or use iptables.',
              }
            : undefined;
        });
      }
    },
  },
  {
    id: 'in-tree-cloud-provider',
    severity: 'error',
    breaks:
      'cloud-provider names a provider that is not built into this version. The program exits.',
    fix: 'Set cloud-provider to "external", and run the cloud controller of that provider.',
    check(cluster, report) {
      for (const { name, flags } of cluster.programs) {
        const { value, at } = flags.get('cloud-provider') ?? {};
        if (at && value && value !== 'external') {
          const revived = flags
            .items('feature-gates')
            .some(({ item }) => item === 'DisableCloudProviders=false');
          const until = (IN_TREE_UNTIL.get(value) ?? 0) + (revived ? (value === 'gce' ? 2 : 1) : 0);
          judge(cluster, report, at, (minor) =>
            minor < until
              ? undefined
              : { message: `${name} 1.${minor} has no built-in cloud-provider "${value}".` },
          );
        }
      }
    },
  },
  {
    id: 'removed-runtime',
    severity: 'error',
    breaks:
      "The node is pointed at dockershim, which was removed in 1.24, or at Docker's own socket, which does not speak CRI. No pod starts.",
    fix: 'Use the socket of containerd, CRI-O or cri-dockerd.',
    check(cluster, report) {
      const sockets = [
        ...cluster.nodes
          .map(({ registration }) => registration.get('criSocket'))
          .map((at) => ({ text: at.string ?? '', at })),
        ...settingsOf(cluster, 'kubelet', 'container-runtime-endpoint', 'containerRuntimeEndpoint'),
      ];
      for (const { text, at } of sockets) {
        if (/\/docker(shim)?\.sock$/.test(text)) {
          judge(cluster, report, at, () => ({
            message: `${at.field} is ${text}, where no container runtime that the kubelet can use listens.`,
          }));
        }
      }
    },
  },
  {
    id: 'frozen-registry',
    severity: 'error',
    breaks: 'Images come from k8s.gcr.io, which has had no release since April 2023.',
    fix: 'Use registry.k8s.io.',
    check(cluster, report) {
      for (const config of cluster.clusterConfigs) {
        for (const section of [config, config.get('dns'), config.get('etcd', 'local')]) {
          const at = section.get('imageRepository');
          if (FROZEN_REGISTRY.test(at.string ?? '')) {
            judge(cluster, report, at, (minor) => ({
              message: `${at.field} is ${at.string}, which was frozen before it had the images of 1.${minor}.`,
            }));
          }
        }
      }
      const images = cluster.workloads.flatMap(({ containers }) => containers);
      for (const { text, at } of [
        ...images.map(({ image, at: container }) => ({ text: image, at: container.get('image') })),
        ...settingsOf(cluster, 'kubelet', 'pod-infra-container-image'),
      ]) {
        if (FROZEN_REGISTRY.test(text)) {
          report(at, `The image ${text} comes from a frozen registry.`, { severity: 'warning' });
        }
      }
    },
  },
  {
    id: 'etcd-version',
    severity: 'error',
    breaks:
      "etcd's imageTag is a version that lacks the flags or the probe paths that kubeadm gives its static pod, so etcd never becomes ready.",
    fix: "Remove imageTag, or stay within the minor of kubeadm's own etcd.",
    check(cluster, report) {
      for (const program of cluster.programsNamed('etcd')) {
        const at = program.at.get('imageTag');
        judge(cluster, report, at, (minor) => {
          const etcd = at.exists ? etcdVersionOf(cluster, program, minor) : undefined;
          const lacks =
            etcd &&
            ((minor >= ETCD_LIVEZ.minor &&
              compareVersions(etcd, ETCD_LIVEZ.etcd) < 0 &&
              !(etcd.minor === 4 && etcd.patch >= 29) &&
              '/livez') ||
              (minor >= ETCD_GATES_ONLY && etcd.minor < 6 && '--feature-gates') ||
              (minor < ETCD_GATES_FIRST &&
                etcd.minor > 6 &&
                '--experimental-initial-corrupt-check'));
          return lacks
            ? {
                message: `${at.field} is etcd ${etcd.text}, which lacks the ${lacks} that kubeadm 1.${minor} uses.`,
              }
            : undefined;
        });
      }
    },
  },
];
