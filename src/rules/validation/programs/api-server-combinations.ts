import { portRangeOf } from '../formats';
import { Flag } from '../../../model/flags';
import { SettingConstraints } from '../constraints';
import { checkServer } from './shared';

export const AUDIT_BACKENDS = { log: 'audit-log-path', webhook: 'audit-webhook-config-file' };

/** The admission plugins that have no default configuration. */
export const PLUGINS_WITH_CONFIG = ['EventRateLimit', 'ImagePolicyWebhook'];

export function checkCombinations(settings: SettingConstraints): void {
  checkServer(settings);
  checkAuthentication(settings);
  checkAuthorization(settings);
  checkAdmission(settings);

  settings.needs('encryption-provider-config-automatic-reload', 'encryption-provider-config');
  settings.needsGate(
    'UnknownVersionInteroperabilityProxy',
    'peer-ca-file',
    'peer-advertise-ip',
    'peer-advertise-port',
  );
  settings.needsGate('APIServerTracing', 'tracing-config-file');
  settings.needs('emulation-forward-compatible', 'emulated-version');
  settings.needs('runtime-config-emulation-forward-compatible', 'emulated-version');
  settings.below('coordinated-leadership-renew-deadline', 'coordinated-leadership-lease-duration');
  settings.below('coordinated-leadership-retry-period', 'coordinated-leadership-renew-deadline');
  for (const [backend, target] of Object.entries(AUDIT_BACKENDS)) {
    if (settings.has(target)) {
      settings.atMost(
        `audit-${backend}-truncate-max-event-size`,
        `audit-${backend}-truncate-max-batch-size`,
      );
    }
  }
  checkNodePort(settings);
  checkFairness(settings);
}

export function checkRuntimeCombinations(settings: SettingConstraints): void {
  for (const target of Object.values(AUDIT_BACKENDS)) {
    if (settings.has(target) && !settings.has('audit-policy-file')) {
      settings.breaks(
        target,
        'is set without --audit-policy-file',
        'nothing is recorded',
        'Name a policy with --audit-policy-file.',
        'warning',
      );
    }
  }

  checkTokens(settings);
  settings.together('kubelet-client-certificate', 'kubelet-client-key');
  settings.together('proxy-client-cert-file', 'proxy-client-key-file');
}

function checkTokens(settings: SettingConstraints): void {
  const name = 'disable-admission-plugins';
  if (settings.list(name).includes('ServiceAccount')) {
    const consequence = 'pods get no token, and kube-proxy and CoreDNS cannot reach the API';
    settings.breaks(name, 'has ServiceAccount', consequence, 'Remove it from the list.', 'warning');
  }
  const { flags, startedBy } = settings.program;
  const keys = flags.all.filter((flag) => flag.name === 'service-account-key-file');
  const isOwn = ({ value }: Flag): boolean => value === undefined || /\/sa\.(pub|key)$/.test(value);
  // A flag that a patch adds comes after kubeadm's, and replaces nothing.
  const replaces = keys.some(({ at }) => at.path.includes('extraArgs'));
  const hasSigner = ['key-file', 'endpoint'].some((end) =>
    flags.has(`service-account-signing-${end}`),
  );
  if (startedBy === 'kubeadm' && replaces && !hasSigner && !keys.some(isOwn)) {
    settings.breaks(
      'service-account-key-file',
      "replaces kubeadm's sa.pub while sa.key still signs",
      "every pod's token is refused unless the file holds that key too",
      'Give the flag a second time, with sa.pub.',
      'warning',
    );
  }
}

function checkAuthentication(settings: SettingConstraints): void {
  settings.needsGate('StructuredAuthenticationConfiguration', 'authentication-config');
  settings.excludesFlags('authentication-config', /^oidc-/);
  const given = settings.program.flags.all.find(({ name }) => name.startsWith('oidc-'))?.name;
  if (given && !settings.has('authentication-config')) {
    // Older releases look at the other flags only once one of these two has a value.
    const checksEveryFlag = settings.scope.since(29);
    const missing = ['oidc-issuer-url', 'oidc-client-id'].filter((name) => !settings.has(name));
    if (missing.length === 1 || (missing.length === 2 && checksEveryFlag)) {
      const wanted = missing.map((name) => `--${name}`).join(' and ');
      settings.conflict(
        [given],
        `--${given} is given without a value for ${wanted}`,
        `Set ${wanted}, or remove every --oidc flag.`,
      );
    }
  }
  settings.needsGate('ExternalServiceAccountTokenSigner', 'service-account-signing-endpoint');
  settings.excludes(
    'service-account-signing-endpoint',
    'service-account-signing-key-file',
    'service-account-key-file',
  );
  for (const name of ['service-account-signing-key-file', 'service-account-key-file']) {
    if (settings.text(name) === '' && !settings.has('service-account-signing-endpoint')) {
      settings.conflict(
        [name],
        `--${name} is empty`,
        'Name the key, or leave the flag to kubeadm.',
      );
    }
  }
}

function checkAuthorization(settings: SettingConstraints): void {
  settings.needsGate('StructuredAuthorizationConfiguration', 'authorization-config');
  settings.excludesFlags('authorization-config', /^authorization-(mode|webhook-.*)$/);
  const files = { ABAC: 'authorization-policy-file', Webhook: 'authorization-webhook-config-file' };
  for (const [mode, file] of settings.has('authorization-config') ? [] : Object.entries(files)) {
    const isOn = settings.list('authorization-mode').includes(mode);
    if (isOn && !settings.has(file)) {
      settings.conflict(
        ['authorization-mode'],
        `--authorization-mode has ${mode} without --${file}`,
        `Set --${file}, or leave ${mode} out.`,
      );
    } else if (!isOn && settings.has(file)) {
      settings.conflict(
        [file],
        `--${file} is set, but --authorization-mode lacks ${mode}`,
        `Set --authorization-mode to Node,RBAC,${mode}.`,
      );
    }
  }
}

function checkAdmission(settings: SettingConstraints): void {
  const [enable, disable] = ['enable-admission-plugins', 'disable-admission-plugins'];
  settings.excludes('admission-control', enable, disable);
  const enabled = settings.list(enable);
  for (const plugin of settings.list(disable).filter((name) => enabled.includes(name))) {
    const problem = `${plugin} is in --${disable} and in --${enable}${settings.get(enable) ? '' : ', where kubeadm puts it'}`;
    settings.conflict([disable], problem, `Set both flags so that only one has ${plugin}.`);
  }
  for (const plugin of enabled.filter((name) => PLUGINS_WITH_CONFIG.includes(name))) {
    if (!settings.has('admission-control-config-file')) {
      const remedy = `Name an AdmissionConfiguration with an entry for ${plugin}, or leave the plugin out.`;
      settings.conflict(
        [enable],
        `--${enable} has ${plugin} without --admission-control-config-file`,
        remedy,
      );
    }
  }
}

function checkNodePort(settings: SettingConstraints): void {
  const port = settings.number('kubernetes-service-node-port') ?? 0;
  const [low, high] = portRangeOf(settings.text('service-node-port-range') ?? '') ?? [0, Infinity];
  if (port > 0 && (port < low || port > high)) {
    const problem = '--kubernetes-service-node-port is outside --service-node-port-range';
    settings.conflict(
      ['kubernetes-service-node-port'],
      problem,
      `Use a port from ${low} to ${high}.`,
    );
  }
}

function checkFairness(settings: SettingConstraints): void {
  if (!settings.has('enable-priority-and-fairness')) {
    return;
  }
  const limits = ['max-requests-inflight', 'max-mutating-requests-inflight'];
  if (limits.every((name) => settings.number(name) === 0)) {
    const remedy = 'Give one a limit, or set --enable-priority-and-fairness to false.';
    settings.conflict(
      limits,
      `--${limits.join(' and --')} are both 0, which leaves no request a place`,
      remedy,
    );
  }
  const entries = settings.get('runtime-config')?.entries ?? [];
  const decisive = ['flowcontrol.apiserver.k8s.io/v1', 'api/ga', 'api/all'].flatMap((key) =>
    entries.filter((entry) => entry.key === key),
  )[0];
  if (decisive?.text === 'false' && settings.scope.since(29)) {
    const problem = `--runtime-config has ${decisive.key}=false, which turns off the API that --enable-priority-and-fairness needs`;
    settings.conflict(['runtime-config'], problem, 'Add flowcontrol.apiserver.k8s.io/v1=true.');
  }
}
