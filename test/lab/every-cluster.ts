import * as fs from 'node:fs';
import { HOST_PATH } from '../../src/model/host-paths';
import { Deployment, Lab, LabHost, runBootstrap } from '../support/lab';
import { leaksIn } from '../support/leaks';
import { treeOf } from '../support/tree';

const CONFIGURED = `/etc /usr/local /root ${HOST_PATH.state} /var/lib/kubelet/{config.yaml,*.env}`;

/** Shows a file that is rewritten, a unit or etcd that restarts, and a firewall that is reloaded. */
function stateOf(host: LabHost): Promise<string> {
  return host.sh(`
    shopt -s nullglob
    { find ${CONFIGURED} ! -type d -printf '%p %i %C@\\n' 2>/dev/null || true; } | sort
    # Timers start their services at any moment, and the approver restarts when the API falters.
    systemctl show --property Id,InvocationID,TriggeredBy '*.service' '*.path' '*.timer' |
      grep . | paste - - - | grep -Ev 'TriggeredBy=[^[:space:]]*[.]timer|approver' | sort
    pgrep -x etcd || true
    nft --handle list ruleset 2>/dev/null | grep '^table inet' || true`);
}

/** Each workload's generation, which any change to it would raise. */
async function generations(lab: Lab): Promise<string[]> {
  const { items } = await lab.get('daemonsets,deployments', '--all-namespaces');
  return items.map(({ metadata }: any) => `${metadata.name} ${metadata.generation}`);
}

export async function expectSecondRunToChangeNothing(lab: Lab): Promise<void> {
  const observe = () => Promise.all([generations(lab), ...lab.hosts.map(stateOf)]);
  const before = await observe();
  expect(before[1]).toMatch(/kubeadm\/containerd\.sha256 [^]*Id=kubelet\.service/);

  for (const output of await Promise.all(lab.hosts.map(runBootstrap))) {
    expect(output.split('\n').filter((line) => !/modprobe|built in/.test(line))).toEqual([
      'bootstrap: done',
    ]);
  }
  expect(await observe()).toEqual(before);
}

export async function expectNoSecretToShow(lab: Lab, deployment: Deployment): Promise<void> {
  expect(leaksIn(fs.readFileSync(deployment.secretsFile, 'utf8'), deployment)).toEqual(
    expect.arrayContaining(['bootstrapToken', 'certificateKey', 'a private key']),
  );

  expect(leaksIn(Object.values(treeOf(deployment.dist)).join('\n'), deployment)).toEqual([]);
  expect(leaksIn(deployment.output, deployment)).toEqual([]);
  for (const host of lab.hosts) {
    const text = `${await host.logs()}\n${await host.sh('ps -eww -o args')}`;
    const sources = ['bootstrap: done', 'kubelet[', 'containerd['];
    expect(sources.filter((source) => !text.includes(source))).toEqual([]);
    expect({ [host.name]: leaksIn(text, deployment) }).toEqual({ [host.name]: [] });
  }
}
