import { nonEmpty } from '../../core/data';
import { ErrorContext } from '../../core/errors';
import { HostDraft } from '../../synth/host/draft';
import { FileSpec } from '../../synth/host/file';
import { HostOptions } from '../../synth/host/options';
import { caCertificateFiles } from './ca-certificates';
import { Proxy, proxyFiles, requireProxy } from './proxy';
import { addReactions, removalEffects } from './reactions';

/** The checked options for a proxy and for private CAs. */
export interface CompanyNetwork {
  readonly proxy?: Proxy;
  readonly certificates: FileSpec[];
  readonly usesApt: boolean;
}

export function requireCompanyNetwork(place: ErrorContext, options: HostOptions): CompanyNetwork {
  return {
    proxy: requireProxy(place, options),
    certificates: caCertificateFiles(place, options),
    usesApt: options.os !== 'rhel',
  };
}

/** containerd reads its environment and the system's CAs only when it starts. */
export function addCompanyNetwork(
  host: HostDraft,
  { proxy, certificates, usesApt }: CompanyNetwork,
): void {
  const files = proxy && proxyFiles(host, proxy, usesApt);
  files?.forCommands.forEach((file) => host.addFile(file));
  for (const file of [...(files?.forRuntime ?? []), ...certificates]) {
    const units = runsContainerd(host) ? ['containerd.service'] : [];
    const reactions = { path: file.path, units, commands: [] };
    const removal = removalEffects(reactions);
    const onRemove = [...(file.effects?.onRemove ?? []), ...(removal?.onRemove ?? [])];
    host.addFile({ ...file, effects: { ...removal, onRemove: nonEmpty(onRemove) } });
    addReactions(host, reactions);
  }
}

/** k3s and others have a containerd too, but under another socket and unit. */
function runsContainerd({ finished }: HostDraft): boolean {
  const socket = finished.node?.registration.get('criSocket').text;
  return !socket || socket.endsWith('/run/containerd/containerd.sock');
}
