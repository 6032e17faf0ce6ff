import { hostPort, isHostName, parseEndpoint, parseIp } from '../../core/address';
import { errorAt, ErrorContext, invalid, requireList } from '../../core/errors';
import { isLoopback } from '../../model/urls';
import { COREDNS_PORT } from '../../upstream/coredns';
import { DnsOptions } from './options';

const ROOT = '.';
const MAX_UPSTREAMS = 15;
const BRACES = 'Pair each brace and quote, and put white space around each brace.';
/** A quoted text, a comment, a line's end or a word, as CoreDNS's lexer divides them. */
const TOKEN = /"(?:\\[^]|[^"\\])*"|#.*|\n|[^\s#]+/g;

export interface ClusterZone {
  readonly dnsDomain: string;
  readonly dnsAddress: string;
}

/** kubeadm's Corefile, and what the options add to it. */
export function corefile(place: ErrorContext, options: DnsOptions, cluster: ClusterZone): string {
  const { dnsDomain } = cluster;
  const upstreams = upstreamsByZone(place, options.forward ?? {}, cluster);
  const [plugins, servers] = [options.extraPlugins ?? '', options.extraServerBlocks ?? ''];
  outermostWords(place, 'dns.extraPlugins', plugins);
  const taken = outermostWords(place, 'dns.extraServerBlocks', servers).find((key) => {
    const zone = zoneOf(key.replace(/^dns:\/\/|(:53)?,?$/g, ''));
    return zone === ROOT || upstreams.has(zone);
  });
  if (taken !== undefined) {
    const remedy = 'The Corefile has a block for that zone. Use dns.forward or dns.extraPlugins.';
    throw invalid(place, 'a zone in dns.extraServerBlocks', taken, remedy);
  }

  const kubernetes = block(`kubernetes ${dnsDomain} in-addr.arpa ip6.arpa`, [
    'pods insecure',
    'fallthrough in-addr.arpa ip6.arpa',
    'ttl 30',
  ]);
  const forwarding = (zone: string): string[] => [
    `prometheus :${COREDNS_PORT.metrics}`,
    block(`forward . ${upstreams.get(zone) ?? '/etc/resolv.conf'}`, ['max_concurrent 1000']),
    block('cache 30', [`disable success ${dnsDomain}`, `disable denial ${dnsDomain}`]),
  ];
  const main = block(`.:${COREDNS_PORT.dns}`, [
    'errors',
    block('health', ['lameduck 5s']),
    'ready',
    kubernetes,
    ...forwarding(ROOT),
    'loop',
    'reload',
    'loadbalance',
    plugins.trim(),
  ]);
  // The longest matching zone gets a query, so a block that covers the cluster's names must answer them.
  const coversCluster = (zone: string): boolean =>
    dnsDomain.toLowerCase().endsWith(`.${zone}`) || /(^|\.)arpa$/.test(zone);
  const forwarded = [...upstreams.keys()]
    .filter((zone) => zone !== ROOT)
    .map((zone) =>
      block(`${zone}:${COREDNS_PORT.dns}`, [
        'errors',
        coversCluster(zone) ? kubernetes : '',
        ...forwarding(zone),
      ]),
    );
  return `${[main, ...forwarded, servers.trim()].join('\n').trimEnd()}\n`.replaceAll('\r', '');
}

function block(head: string, entries: string[]): string {
  const body = entries.filter(Boolean).join('\n');
  // By tokens, so that a line break in quotes stays as it is.
  const indented = body.replace(TOKEN, (token) => (token === '\n' ? '\n    ' : token));
  return `${head} {\n    ${indented}\n}`;
}

function zoneOf(name: string): string {
  return name.toLowerCase().replace(/(?<=.)\.$/, '');
}

function upstreamsByZone(
  place: ErrorContext,
  forward: Record<string, string[]>,
  { dnsDomain, dnsAddress }: ClusterZone,
): Map<string, string> {
  const upstreams = new Map<string, string>();
  for (const [name, servers] of Object.entries(forward)) {
    const [zone, field] = [zoneOf(name), `dns.forward[${JSON.stringify(name)}]`];
    const refuse = (remedy: string): Error => invalid(place, 'a zone of dns.forward', name, remedy);
    if (zone !== ROOT && !isHostName(zone)) {
      throw refuse('Use a DNS name, such as "corp.example.com" or "10.in-addr.arpa", or ".".');
    } else if (`.${zone}`.endsWith(`.${dnsDomain.toLowerCase()}`)) {
      throw refuse(`CoreDNS itself answers for ${dnsDomain}. Remove the zone.`);
    } else if (upstreams.has(zone)) {
      throw refuse('Name each zone once.');
    } else if (requireList(place, field, servers, '["10.0.0.53"]').length > MAX_UPSTREAMS) {
      throw errorAt(place, `${field} has ${servers.length} servers. Give up to ${MAX_UPSTREAMS}.`);
    }
    const addresses = servers.map((server, index) =>
      requireUpstream(place, `${field}[${index}]`, server, dnsAddress),
    );
    upstreams.set(zone, addresses.join(' '));
  }
  return upstreams;
}

function requireUpstream(
  place: ErrorContext,
  field: string,
  server: string,
  dnsAddress: string,
): string {
  const endpoint = parseEndpoint(server, COREDNS_PORT.dns);
  const ip = parseIp(endpoint?.host);
  if (!endpoint || !ip) {
    const remedy =
      'Use an IP address with an optional port, such as "10.0.0.53" or "[fd00::53]:5353".';
    throw invalid(place, field, server, remedy);
  }
  if (ip.text === dnsAddress || ip.value === 0n || isLoopback(ip.text)) {
    const remedy = "From CoreDNS's pod that address leads back to itself. Give another server's.";
    throw invalid(place, field, server, remedy);
  }
  return hostPort(ip.text, endpoint.port);
}

/** The words outside all braces. Text that would end or swallow the block around it is refused. */
function outermostWords(place: ErrorContext, field: string, text: string): string[] {
  const words: string[] = [];
  let [depth, line] = [0, 1];
  for (const token of text.match(TOKEN) ?? []) {
    if (token === '{' || token === '}') {
      depth += token === '{' ? 1 : -1;
    } else if (depth === 0 && !/^[#\n]/.test(token)) {
      words.push(token);
    }
    if (depth < 0 || /^"(?![^]*"$)/.test(token)) {
      const problem = depth < 0 ? 'a "}" that closes nothing' : 'a quote that is not closed';
      throw errorAt(place, `line ${line} of ${field} has ${problem}. ${BRACES}`);
    }
    line += token.split('\n').length - 1;
  }
  if (depth > 0) {
    throw errorAt(place, `${field} has a "{" that is not closed. ${BRACES}`);
  }
  return words;
}
