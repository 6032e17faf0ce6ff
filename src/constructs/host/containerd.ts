import { Data, merge } from '../../core/data';
import { ErrorContext } from '../../core/errors';
import { FileSpec } from '../../synth/host/file';
import { HostOptions } from '../../synth/host/options';
import { BootstrapStep } from '../../synth/host/script';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { registrySetup } from './registries';
import { toToml } from './toml';

export const START_CONTAINERD: BootstrapStep = {
  phase: 'runtime',
  name: 'start_containerd',
  body: `on_change containerd ${DEFAULT_PATH.containerdConfig} -- restart_unit containerd.service`,
  reads: [DEFAULT_PATH.containerdConfig],
  restarts: ['containerd.service'],
};

/** Version 2 is the one config format that containerd 1.6, 1.7 and 2 all read. */
export function containerdFiles(
  place: ErrorContext,
  options: HostOptions,
  pauseImage: string,
  cgroupDriver: string,
): FileSpec[] {
  const registries = registrySetup(place, options);
  const runc = {
    runtime_type: 'io.containerd.runc.v2',
    options: { SystemdCgroup: cgroupDriver === 'systemd' },
  };
  const cri = {
    sandbox_image: pauseImage,
    // Debian's build would look in /usr/lib/cni, where no CNI installs itself.
    cni: { bin_dir: '/opt/cni/bin', conf_dir: '/etc/cni/net.d' },
    registry: registries.table,
    containerd: { runtimes: { runc } },
  };
  const defaults = { version: 2, plugins: { 'io.containerd.grpc.v1.cri': cri } };
  const config = toToml(place, merge<Data>(defaults, options.containerdConfig));
  return [{ path: DEFAULT_PATH.containerdConfig, content: config }, ...registries.files];
}
