import { isHostName, parseCidr, parseEndpoint, parseIp } from '../../core/address';
import { unique } from '../../core/collections';
import { errorAt, ErrorContext, invalid } from '../../core/errors';
import { MARKER } from '../../core/marker';
import { derived } from '../../model/cluster';
import { apiEndpointOf } from '../../model/endpoint';
import { HOST_PATH } from '../../model/host-paths';
import { replacePlaceholders, urlEncoded } from '../../model/placeholder';
import { rangesOf } from '../../model/ranges';
import { HostDraft } from '../../synth/host/draft';
import { FileSpec } from '../../synth/host/file';
import { HostOptions } from '../../synth/host/options';
import { scriptFile } from '../../synth/host/script';
import { unitPath, unitText } from '../../synth/host/systemd';
import { DNS_DOMAIN } from '../../upstream/defaults';

const ENVIRONMENT = '/etc/kubernetes/proxy.env';
const APT_CONFIG = '/etc/apt/apt.conf.d/90cdk8s-kubeadm-proxy';
const DROP_IN = `${unitPath('containerd.service')}.d/90-cdk8s-kubeadm-proxy.conf`;

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
/** Where the clouds serve their metadata. */
const METADATA = '169.254.169.254';
/** Every host would list every worker, and user data is small. */
const MAX_WORKERS_LISTED = 50;

export interface Proxy {
  readonly url: string;
  readonly noProxy: string[];
}

export function requireProxy(place: ErrorContext, { proxy }: HostOptions): Proxy | undefined {
  if (proxy === undefined || proxy.url === '') {
    return undefined;
  }
  return { url: requireUrl(place, proxy.url), noProxy: requireNoProxy(place, proxy.noProxy) };
}

/** No error shows the login. */
function requireUrl(place: ErrorContext, url: string | undefined): string {
  const [, scheme, login, address] = url?.match(/^(https?:\/\/)(?:(.*)@)?([^@/]*)\/?$/) ?? [];
  if (!parseEndpoint(address, 80) || (parseIp(address) && address.includes(':'))) {
    const remedy = 'Use a URL such as "http://proxy.example.com:3128".';
    throw invalid(place, 'hosts.proxy.url', url?.replace(/[^]*@/, '...@'), remedy);
  }
  if (login === undefined) {
    return scheme + address;
  }
  if (!/^([\w.~-]|%[\da-f]{2}|\0)+:\0$/i.test(replacePlaceholders(login, () => '\0'))) {
    throw errorAt(
      place,
      'the login in hosts.proxy.url must be a percent-encoded user and a placeholder, since a password would be committed. Write "http://user:<secret:value.proxyPassword>@host:port", and put the password into the secrets file.',
    );
  }
  return `${scheme}${urlEncoded(login)}@${address}`;
}

function requireNoProxy(place: ErrorContext, entries: string[] = []): string[] {
  const remedy =
    'Use a list of host names, domains, addresses and CIDRs, such as [".example.com", "10.0.0.0/8"].';
  return entries.map((entry, index) => {
    // Only Go knows "*.example.com".
    const text = entry.replace(/^\*\./, '.');
    if (!parseIp(text) && !parseCidr(text) && !isHostName(text.replace(/^\./, ''))) {
      throw invalid(place, `hosts.proxy.noProxy[${index}]`, entry, remedy);
    }
    return text;
  });
}

/** The part of NO_PROXY that stays the same when hosts come and go. CNI plugins inherit it from containerd. */
const stableNoProxy = derived((cluster): string[] => {
  const { pods, services } = rangesOf(cluster);
  const { networkCidr, subnetCidrs = [] } = cluster.record?.cloud ?? {};
  const domain = cluster.clusterConfig?.get('networking', 'dnsDomain').string || DNS_DOMAIN;
  return [
    ...LOOPBACK,
    METADATA,
    apiEndpointOf(cluster)?.host ?? [],
    ...[...pods, ...services].map(({ cidr }) => cidr.text),
    networkCidr ?? subnetCidrs,
    '.svc',
    `.${domain}`,
  ].flat();
});

const hostAddresses = derived((cluster): string[] => {
  const listsWorkers = cluster.hostsWithRole('worker').length <= MAX_WORKERS_LISTED;
  return [...cluster.hosts.values()]
    .filter(({ role }) => listsWorkers || role !== 'worker')
    .flatMap(({ addresses }) => addresses);
});

/**
 * containerd restarts when `forRuntime` changes, so the other hosts' addresses are not in there.
 * It never contacts them. The files `forCommands` are read again at each use.
 */
export function proxyFiles(
  { cluster, finished }: HostDraft,
  { url, noProxy }: Proxy,
  usesApt: boolean,
): Record<'forRuntime' | 'forCommands', FileSpec[]> {
  const direct = unique([...stableNoProxy(cluster), ...finished.addresses, ...noProxy]);
  const others = hostAddresses(cluster).filter((address) => !direct.includes(address));
  const environment = `${MARKER}\nHTTP_PROXY=${url}\nHTTPS_PROXY=${url}\nNO_PROXY=${direct.join()}\n`;
  const withProxy = `
# shellcheck source=/dev/null
source ${ENVIRONMENT}
export HTTP_PROXY HTTPS_PROXY NO_PROXY=${['$NO_PROXY', ...others].join()}
export http_proxy=$HTTP_PROXY https_proxy=$HTTPS_PROXY no_proxy=$NO_PROXY
[[ \${BASH_SOURCE[0]} != "$0" ]] || exec "$@"`;
  return {
    forRuntime: [
      { path: ENVIRONMENT, content: environment, effects: {} },
      // Every user can see a unit's own Environment=.
      {
        path: DROP_IN,
        content: unitText({ Service: { EnvironmentFile: ENVIRONMENT } }),
        effects: {},
      },
    ],
    forCommands: [
      scriptFile(
        HOST_PATH.withProxy,
        'Runs a command with the variables of hosts.proxy.',
        withProxy,
      ),
      ...(usesApt ? [{ path: APT_CONFIG, content: aptConfig(url, noProxy), effects: {} }] : []),
    ],
  };
}

/** For apt when others run it, as for security updates. It has exceptions only for single hosts. */
function aptConfig(url: string, noProxy: string[]): string {
  const hosts = ['localhost', '127.0.0.1', ...noProxy].filter((each) => !/^\.|[/:]/.test(each));
  const lines = ['http', 'https'].flatMap((scheme) => [
    `Acquire::${scheme}::Proxy "${url}";\n`,
    ...unique(hosts).map((host) => `Acquire::${scheme}::Proxy::${host} "DIRECT";\n`),
  ]);
  return `${MARKER}\n${lines.join('')}`;
}
