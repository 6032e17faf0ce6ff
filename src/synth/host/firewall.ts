import { Family, isHostName, parseCidr, parseIp } from '../../core/address';
import { unique } from '../../core/collections';
import { ErrorContext, invalid, requireList } from '../../core/errors';
import { MARKER } from '../../core/marker';
import { HOST_PATH } from '../../model/host-paths';
import { HostDraft, Restriction } from './draft';
import { scriptFile } from './script';
import { addUnit, AT_BOOT } from './systemd';

const TABLE = 'inet cdk8s_kubeadm';
const UNIT = 'cluster-firewall.service';
const RULES = HOST_PATH.firewallRules;
const LOADER = HOST_PATH.firewallLoader;
const MATCH: Record<Family, string> = { IPv4: 'ip', IPv6: 'ip6' };

export function requireSources(place: ErrorContext, field: string, sources: string[]): string[] {
  requireList(place, field, sources, '["10.0.0.0/24"]').forEach((source, index) => {
    if (!familyOf(source) && !isHostName(source)) {
      throw invalid(place, `${field}[${index}]`, source, 'Use an address, a CIDR or a host name.');
    }
  });
  return sources;
}

/** The rules have a table of their own, so the host's other firewall rules stay in force. */
export function addFirewall(host: HostDraft): void {
  const { restrictions } = host;
  if (restrictions.length === 0) {
    return;
  }
  const effects = { reloadsFirewall: UNIT };
  // Adding the table first keeps this from failing when it is gone already.
  const onRemove = ['add', 'delete'].map((verb) => `nft ${verb} table ${TABLE}`);
  host.addFile({ path: RULES, content: ruleFile(restrictions), effects: { ...effects, onRemove } });
  host.addFile({ ...scriptFile(LOADER, 'Loads the firewall.', loader(restrictions)), effects });
  addUnit(host, {
    name: UNIT,
    phase: 'firewall',
    reads: [RULES, LOADER],
    sections: {
      Unit: {
        Description: 'Firewall for the ports of etcd and of metrics',
        Wants: 'network-online.target',
        After: 'network-online.target nftables.service',
        Before: 'kubelet.service',
        // nftables.service flushes every table when it starts or reloads.
        PartOf: 'nftables.service',
        ReloadPropagatedFrom: 'nftables.service',
        StartLimitIntervalSec: '0',
      },
      Service: {
        Type: 'oneshot',
        RemainAfterExit: 'yes',
        ExecStart: LOADER,
        ExecReload: LOADER,
        Restart: 'on-failure',
        RestartSec: '10',
      },
      ...AT_BOOT,
    },
  });
}

function familyOf(source: string): Family | undefined {
  return (parseIp(source) ?? parseCidr(source))?.family;
}

/** It has no named sets: the nft 1.0 in kube-proxy's image crashes on those that nft 1.1 made. */
function ruleFile(restrictions: readonly Restriction[]): string {
  const chains = restrictions.flatMap(({ name, sources }) => {
    const accepts = Object.entries(MATCH).flatMap(([family, match]) => {
      const members = unique(sources.filter((source) => familyOf(source) === family));
      return members.length > 0 ? `    ${match} saddr { ${members.join(', ')} } accept` : [];
    });
    return [`  chain ${name} {`, ...accepts, '    drop', '  }'];
  });
  const rules = restrictions.map(
    ({ name, ports }) => `    tcp dport { ${ports.join(', ')} } jump ${name}`,
  );
  return `${MARKER}
table ${TABLE}
delete table ${TABLE}
table ${TABLE} {
${chains.join('\n')}
  chain input {
    type filter hook input priority filter; policy accept;
    iif lo accept
    ct direction reply accept
${rules.join('\n')}
  }
}
`;
}

function loader(restrictions: readonly Restriction[]): string {
  const lookups = restrictions.flatMap(({ name, sources }) =>
    unique(sources.filter(isHostName)).map((source) => `admit ${name} ${source}`),
  );
  const withNames = `
rules=$(<${RULES})
status=0

# A name that does not resolve stays shut out, and systemd tries again.
admit() {
  local addresses address family
  addresses=$(getent ahosts "$2" | cut -d' ' -f1 | sort -u) || { echo "cannot resolve $2" >&2; status=1; }
  for address in $addresses; do
    [[ $address == *:* ]] && family=ip6 || family=ip
    rules+=$'\\n'"insert rule ${TABLE} $1 $family saddr $address accept"
  done
}

${lookups.join('\n')}
nft -f - <<<"$rules"
exit "$status"`;
  return lookups.length > 0 ? withNames : `nft -f ${RULES}`;
}
