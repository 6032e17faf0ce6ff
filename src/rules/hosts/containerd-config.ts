import { KUBERNETES_REGISTRY } from '../../upstream/images';
import { addIfNew } from '../../core/collections';
import { ClusterModel } from '../../model/cluster';
import { ContainerdConfig, CRI_PLUGIN } from '../../model/containerd';
import { Host } from '../../model/host';
import { isSet, Value } from '../../model/read/value';
import { ANY_CONTAINERD, isBelow, otherRuntimeOf, runtimePackageOf } from '../../model/runtime';
import { readToml } from '../../model/toml';
import { CONTAINERD_SOCKET, DEFAULT_PATH } from '../../upstream/defaults';
import { Report, Rule } from '../rule';

const CRI_PLUGINS = /^(cri|io\.containerd\.(grpc\.v1\.cri|cri\.v1\.(runtime|images)))$/;
const REGISTRY_HOSTS = '/etc/containerd/certs.d';

/** What keeps every release of containerd from serving the kubelet. */
function checkCri(config: ContainerdConfig, report: Report): void {
  for (const at of config.root.get('disabled_plugins').items) {
    if (CRI_PLUGINS.test(at.string ?? '')) {
      report(at, `disabled_plugins has ${at.string}, so the kubelet finds no runtime.`, {
        remedy: 'Take it out of the list.',
      });
    }
  }
  const name = config.runtime.get('containerd', 'default_runtime_name');
  if (name.exists && name.raw !== 'runc' && !config.defaultRuntime.exists && !config.hasImports) {
    report(
      name,
      `default_runtime_name is "${name.text}", which is not among the runtimes, so the CRI plugin does not load.`,
      { remedy: 'Add its table to containerd.runtimes.' },
    );
  }
  const registry = config.images.get('registry');
  if (isSet(registry.get('config_path')) && registry.get('mirrors').entries.length > 0) {
    report(
      registry.get('mirrors'),
      'registry.mirrors is set beside config_path, so the CRI plugin does not load.',
      { remedy: 'Use hosts.registries in place of registry.mirrors.' },
    );
  }
}

/** What only containerd 1 refuses. It is an error where the host is known to get that. */
function checkForContainerd1(config: ContainerdConfig, host: Host, report: Report): void {
  const { version, followsFloor, entry } = runtimePackageOf(host) ?? {};
  if (version ? !isBelow(version, '2') : followsFloor || entry?.startsWith('containerd.io')) {
    return;
  }
  const severity = version ? 'error' : 'warning';
  if (config.version > 2) {
    report(
      config.root.get('version'),
      `containerd 1 does not start with a config of version ${config.version}.`,
      { severity, remedy: 'Use version 2, which containerd 2 reads too.' },
    );
  } else if (config.runtime.get('systemd_cgroup').raw === true) {
    report(
      config.runtime.get('systemd_cgroup'),
      'With systemd_cgroup, the CRI plugin of containerd 1 does not load.',
      {
        severity,
        remedy: "Remove it. The setting that counts is SystemdCgroup, in the runtime's options.",
      },
    );
  }
}

/** Settings of the library's own config that the host relies on, and that a replacement may lack. */
function checkOmissions(
  cluster: ClusterModel,
  config: ContainerdConfig,
  host: Host,
  report: Report,
): void {
  const lacks = (at: Value, consequence: string, value: string): void => {
    if (!isSet(at)) {
      report(at, `containerd's config has no ${at.key}, so ${consequence}.`, {
        severity: 'warning',
        remedy: `Set ${at.field} to ${value}.`,
      });
    }
  };
  const repository = cluster.config('imageRepository').string;
  const hasRegistries = hasRegistryHosts(host);
  if (repository && repository !== KUBERNETES_REGISTRY && !hasRegistries) {
    lacks(
      config.sandboxImage,
      'every pod needs an image from registry.k8s.io',
      `the pause image in ${repository}`,
    );
  }
  if (hasRegistries) {
    lacks(
      config.images.get('registry', 'config_path'),
      `containerd 1 ignores ${REGISTRY_HOSTS}`,
      'that folder',
    );
  }
  if (runtimePackageOf(host)?.entry === ANY_CONTAINERD && config.version < 3) {
    lacks(
      config.runtime.get('cni', 'bin_dir'),
      "Debian's build finds no CNI plugin",
      '/opt/cni/bin',
    );
  }
}

function hasRegistryHosts({ files }: Host): boolean {
  return [...files.keys()].some((path) => path.startsWith(REGISTRY_HOSTS));
}

function checkSocket(config: ContainerdConfig, { node }: Host, report: Report): void {
  const address = config.root.get('grpc', 'address');
  const socket = node?.registration.get('criSocket').string;
  const pathOf = (text: string): string => text.replace(/^(unix:\/\/)?(\/var(?=\/run\/))?/, '');
  if (socket && address.string && pathOf(socket) !== pathOf(address.string)) {
    report(address, `containerd listens at ${address.string}, but criSocket is ${socket}.`, {
      // Another socket may be that of a second containerd.
      severity: socket === CONTAINERD_SOCKET ? 'error' : 'warning',
      remedy: `Set kubeadm.criSocket to unix://${address.string}, or remove grpc.address.`,
    });
  }
}

/** From version 3 on, this table keeps only the settings of the streaming server. */
function checkVersion(config: ContainerdConfig, report: Report): void {
  const old = config.root.get('plugins', CRI_PLUGIN);
  const moved = ['containerd', 'cni', 'registry', 'sandbox_image'].filter(
    (key) => old.get(key).exists,
  );
  if (config.version > 2 && moved.length > 0) {
    report(
      old.get(moved[0]),
      `In a config of version ${config.version}, containerd ignores ${moved.join(', ')} under ${CRI_PLUGIN}.`,
      {
        severity: 'warning',
        remedy: 'Use version 2, or move them as "containerd config migrate" does.',
      },
    );
  }
}

export const CONTAINERD_CONFIG: Rule = {
  id: 'containerd-config',
  severity: 'error',
  breaks:
    "A custom containerd config disables or breaks the CRI plugin, or moves the socket away from the kubelet's, so no pod starts. It is a warning if that depends on containerd's version, or if the config omits the pause image, registry folder or CNI folder that the host relies on.",
  fix: 'Change single settings with hosts.containerdConfig, which keeps the rest.',
  check(cluster, report) {
    const seen = new Set<string>();
    for (const host of cluster.hosts.values()) {
      const file = host.files.get(DEFAULT_PATH.containerdConfig);
      if (!file || otherRuntimeOf(cluster, host)) {
        continue;
      }
      // Thousands of hosts come in a few kinds, and each kind is reported on its first host.
      const socket = host.node?.registration.get('criSocket').raw;
      const kind = [host.record.packages?.[0], socket, hasRegistryHosts(host), file.text];
      if (!addIfNew(seen, kind.join('\0'))) {
        continue;
      }
      const root = readToml(file);
      if (typeof root === 'number') {
        report(
          Value.atLine(file.path, root),
          'This is not valid TOML, so containerd does not start.',
          { remedy: 'Correct this line.' },
        );
        continue;
      }
      const config = new ContainerdConfig(root);
      checkCri(config, report);
      checkForContainerd1(config, host, report);
      checkVersion(config, report);
      checkSocket(config, host, report);
      if (!config.hasImports) {
        checkOmissions(cluster, config, host, report);
      }
    }
  },
};
