import { isLoopback } from '../../model/urls';
import { ClusterModel } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { patchedPrograms } from '../../model/patched-pods';
import { patchesFor } from '../../model/patches';
import { documentsOfFlag, Program } from '../../model/program';
import { ProgramSettings, settingsOf } from '../../model/settings';
import { PORT } from '../../upstream/defaults';
import { parseSloppyIp, parseUrl } from '../../upstream/go';
import { Rule } from '../rule';
import { CheckContext } from '../validation/check';

const PROBED_PATHS = ['/livez', '/readyz'];

/** Whether the kubelet is known to probe the program over HTTP with no credentials. */
function hasPlainProbes({ name, container }: Program, cluster: ClusterModel): boolean {
  if (container) {
    const probes = ['livenessProbe', 'startupProbe'].map((probe) =>
      container.at.get(probe, 'httpGet'),
    );
    return probes.some((probe) => probe.exists && !probe.get('httpHeaders').exists);
  }
  const patches = cluster.controlPlanes.flatMap((node) =>
    patchesFor(name, cluster.patchFilesOf(node) ?? []),
  );
  return !patches.some(({ text }) => /Probe|\bports\b/.test(text));
}

function checkApiServer(settings: ProgramSettings, scope: CheckContext): void {
  const remedy = `Allow anonymous requests, or from 1.32 only those to ${PROBED_PATHS.join(' and ')} with an AuthenticationConfiguration.`;
  const flag = settings.get('anonymous-auth');
  if (flag && goBoolean(flag.text) === false) {
    scope.fail(flag, '--anonymous-auth is false, and the probes are anonymous requests', remedy);
  }
  const anonymous = documentsOfFlag(settings.program, 'authentication-config')[0]?.get('anonymous');
  const allowed =
    anonymous?.get('conditions').items.map((condition) => condition.get('path').string) ?? [];
  const missing = PROBED_PATHS.filter((path) => allowed.length > 0 && !allowed.includes(path));
  if (anonymous?.exists && anonymous.get('enabled').boolean !== true) {
    scope.fail(
      anonymous.get('enabled'),
      'anonymous.enabled is not true, and the probes are anonymous requests',
      remedy,
    );
  } else if (anonymous && missing.length > 0) {
    scope.fail(
      anonymous.get('conditions'),
      `anonymous.conditions lacks ${missing.join(' and ')}`,
      'Add a condition for each.',
    );
  }
  const modes = settings.get('authorization-mode');
  if (!anonymous?.exists && modes?.items.some(({ text }) => text === 'AlwaysAllow')) {
    scope.fail(
      modes,
      '--authorization-mode has AlwaysAllow, which turns anonymous requests off, and the probes are anonymous',
      'Use Node,RBAC.',
    );
  }
  if (settings.program.startedBy === 'kubeadm') {
    checkApiListener(settings, scope);
  }
}

/** kubeadm aims the probes at the node's `localAPIEndpoint`, whatever these flags say. */
function checkApiListener(settings: ProgramSettings, scope: CheckContext): void {
  const [port, address] = [settings.get('secure-port'), settings.get('bind-address')];
  const bound = parseSloppyIp(address?.text);
  for (const node of settings.program.patchedOn ?? scope.cluster.controlPlanes) {
    if (port && (settings.number('secure-port') ?? node.bindPort) !== node.bindPort) {
      scope.fail(
        port,
        `--secure-port is not ${node.bindPort}, the bindPort that is probed`,
        'Remove the flag, and set localAPIEndpoint.bindPort.',
      );
    }
    const differs = node.advertised
      ? node.advertised.ip.value !== bound?.value
      : bound && isLoopback(bound.text);
    if (address && bound && bound.value !== 0n && differs) {
      scope.fail(
        address,
        `--bind-address is not the address of ${node.title} that is probed`,
        'Remove the flag, or use 0.0.0.0.',
      );
    }
  }
}

function checkServer(settings: ProgramSettings, scope: CheckContext, probedPort: number): void {
  const port = settings.get('secure-port');
  if (port && (settings.number('secure-port') ?? probedPort) !== probedPort) {
    scope.fail(
      port,
      `--secure-port is not ${probedPort}, the port that kubeadm probes`,
      'Remove the flag, or change the probes with a patch.',
    );
  }
}

function checkEtcd(settings: ProgramSettings, scope: CheckContext): void {
  const urls = settings.get('listen-metrics-urls');
  if (urls && parseUrl(urls.items[0]?.text ?? '')?.scheme === 'https') {
    const problem =
      'the first of --listen-metrics-urls, which kubeadm probes, uses https and so asks for a client certificate';
    scope.fail(urls, problem, 'Put http://127.0.0.1:2381 first.');
  } else if (urls?.text === '') {
    scope.fail(
      urls,
      '--listen-metrics-urls is empty, and kubeadm probes it',
      'Use http://127.0.0.1:2381.',
    );
  }
}

export const FAILING_PROBE: Rule = {
  id: 'failing-probe',
  severity: 'error',
  breaks:
    'A control-plane component starts but fails its health probes, because anonymous requests are off or it listens on another port or address than kubeadm probes. The kubelet restarts it in a loop.',
  fix: "Allow the probes' requests, or replace the probes with a kubeadm patch.",
  check(cluster, report) {
    for (const program of patchedPrograms(cluster)) {
      const { name, startedBy } = program;
      if (name === 'kubelet' || name === 'kube-proxy' || !hasPlainProbes(program, cluster)) {
        continue;
      }
      const settings = settingsOf(cluster, program);
      const consequence = `${name} fails its probes and is restarted in a loop`;
      const scope = new CheckContext(cluster, report, consequence);
      if (name === 'kube-apiserver') {
        checkApiServer(settings, scope);
      } else if (startedBy === 'kubeadm' && name === 'etcd') {
        checkEtcd(settings, scope);
      } else if (startedBy === 'kubeadm') {
        const port = name === 'kube-scheduler' ? PORT.scheduler : PORT.controllerManager;
        checkServer(settings, scope, port);
      }
    }
  },
};
