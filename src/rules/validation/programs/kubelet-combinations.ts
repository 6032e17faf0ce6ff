import { KUBELET_SYSCTLS } from '../../../upstream/sysctls';
import { listed } from '../../../core/wording';
import { goBoolean } from '../../../model/flags';
import { SettingConstraints } from '../constraints';
import { checkResources } from './kubelet-resources';
import { checkHttp2Suites, checkLogging } from './shared';

export function checkCombinations(settings: SettingConstraints): void {
  checkLogging(settings);
  checkResources(settings);
  checkGates(settings);
  checkImages(settings);
  settings.needs('systemCgroups', 'cgroupRoot');
  settings.needs('exit-on-lock-contention', 'lock-file');
  settings.needs('enableSystemLogQuery', 'enableSystemLogHandler');
  settings.needs('image-credential-provider-config', 'image-credential-provider-bin-dir');
  settings.atMost('shutdownGracePeriodCriticalPods', 'shutdownGracePeriod');
  settings.excludes(
    'shutdownGracePeriodByPodPriority',
    'shutdownGracePeriod',
    'shutdownGracePeriodCriticalPods',
  );
}

export function checkRuntimeCombinations(settings: SettingConstraints): void {
  checkHost(settings);
  checkFirstPods(settings);
  checkHttp2Suites(settings, 'tlsCipherSuites', 'tlsMinVersion');
  if (!settings.has('serverTLSBootstrap')) {
    settings.together('tlsCertFile', 'tlsPrivateKeyFile');
  }
}

function checkGates(settings: SettingConstraints): void {
  settings.needsGate(
    'GracefulNodeShutdown',
    'shutdownGracePeriod',
    'shutdownGracePeriodCriticalPods',
  );
  settings.needsGate('GracefulNodeShutdownBasedOnPodPriority', 'shutdownGracePeriodByPodPriority');
  settings.needsGate('ImageMaximumGCAge', 'imageMaximumGCAge');
  settings.needsGate('KubeletCrashLoopBackOffMax', 'crashLoopBackOff.maxContainerRestartPeriod');
  settings.needsGate(
    'KubeletEnsureSecretPulledImages',
    'imagePullCredentialsVerificationPolicy',
    'preloadedImagesVerificationAllowlist',
  );
  settings.needsGate('KubeletTracing', 'tracing');
  settings.needsGate('NodeLogQuery', 'enableSystemLogQuery');
  settings.needsGate('NodeSwap', 'memorySwap.swapBehavior');
  settings.needsGate('RotateKubeletServerCertificate', 'serverTLSBootstrap');
  if (settings.number('cpuCFSQuotaPeriod') !== 0.1) {
    settings.needsGate('CustomCPUCFSQuotaPeriod', 'cpuCFSQuotaPeriod');
  }
}

/** On a control plane: four static pods, kube-proxy, a CNI and two of CoreDNS. */
const SYSTEM_PODS = 8;

const NEEDED_ON = {
  'authentication.webhook.enabled':
    'the kubelet turns away metrics-server and whatever else has a token',
  enableDebuggingHandlers: 'logs, exec and port-forward fail',
  enableServer: 'logs, exec and metrics fail',
};

function checkFirstPods(settings: SettingConstraints): void {
  const { node, startedBy } = settings.program;
  const limit = settings.number('maxPods') ?? 0;
  if (node?.isInit && limit > 0 && limit < SYSTEM_PODS) {
    const consequence = `the first node has no room for the ${SYSTEM_PODS} pods that a cluster starts with`;
    settings.breaks('maxPods', `is ${limit}`, consequence, 'Raise it.', 'warning');
  }
  // A kubelet that only runs static pods, as on an etcd host, serves nobody.
  for (const [name, consequence] of startedBy === 'kubeadm' ? Object.entries(NEEDED_ON) : []) {
    if (goBoolean(settings.text(name)) === false) {
      settings.breaks(name, 'is false', consequence, 'Leave it out.', 'warning');
    }
  }
}

function checkHost(settings: SettingConstraints): void {
  const { node, hosts } = settings.program;
  if (node && !settings.has('registerNode')) {
    settings.breaks(
      'registerNode',
      'is false',
      'kubeadm waits for the node until it gives up',
      'Leave it out, unless something else creates the Node.',
      'warning',
    );
  }
  if (
    settings.text('memorySwap.swapBehavior') === 'LimitedSwap' &&
    goBoolean(settings.text('failSwapOn')) !== false
  ) {
    settings.breaks(
      'memorySwap.swapBehavior',
      'is LimitedSwap without failSwapOn: false',
      'the kubelet exits on a host that has swap',
      'Set failSwapOn to false.',
      'warning',
    );
  }
  const setsSysctls = (): boolean =>
    hosts.some(({ files }) =>
      [...files.values()].some(({ text }) => text.includes('overcommit_memory')),
    );
  if (!settings.has('protectKernelDefaults') || setsSysctls()) {
    return;
  }
  if (!hosts.some(({ record }) => record)) {
    settings.cluster.unchecked.add(
      'Whether the hosts have the sysctls that protectKernelDefaults demands is not in the input.',
    );
  } else {
    const sysctls = Object.entries(KUBELET_SYSCTLS).map((pair) => pair.join('='));
    const remedy = `Set ${listed(sysctls)} on each host.`;
    settings.breaks(
      'protectKernelDefaults',
      'is true',
      "the kubelet exits on a host with the kernel's own defaults",
      remedy,
      'warning',
    );
  }
}

function checkImages(settings: SettingConstraints): void {
  settings.below('imageGCLowThresholdPercent', 'imageGCHighThresholdPercent');
  settings.compare(
    'imageMaximumGCAge',
    'more than',
    'imageMinimumGCAge',
    (most, least) => most <= 0 || most > least,
  );
  if ((settings.number('maxParallelImagePulls') ?? 1) > 1 && settings.has('serializeImagePulls')) {
    const problem = `maxParallelImagePulls is above 1, while ${settings.label('serializeImagePulls')} is true`;
    settings.conflict(['maxParallelImagePulls'], problem, 'Set serializeImagePulls to false.');
  }
  const [allowlist, policy] = [
    'preloadedImagesVerificationAllowlist',
    'imagePullCredentialsVerificationPolicy',
  ];
  if (settings.has(allowlist) && settings.text(policy) !== 'NeverVerifyAllowlistedImages') {
    settings.conflict(
      [allowlist],
      `${allowlist} is set for a policy that has no list`,
      `Set ${policy} to NeverVerifyAllowlistedImages.`,
    );
  }
}
