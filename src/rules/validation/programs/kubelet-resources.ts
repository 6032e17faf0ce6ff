// The kubelet checks most of these only after it has reached the container runtime.
import { FlagValue } from '../../../model/flags';
import { parseNumber, parseQuantity } from '../../../upstream/go';
import { all, Check, distinct, each, fields, format, oneOf, orEmpty, pairs, since } from '../check';
import { SettingConstraints } from '../constraints';
import { AMOUNT, ANYTHING, BOOLEAN_TEXT, DELAY, matching } from '../formats';

const SIGNAL = oneOf(
  'memory.available',
  'nodefs.available',
  'nodefs.inodesFree',
  'imagefs.available',
  'imagefs.inodesFree',
  'containerfs.available',
  'containerfs.inodesFree',
  'pid.available',
  'allocatableMemory.available',
);

function percentOf(text: string): number {
  return text.endsWith('%') ? (parseNumber(text.replace(/%+$/, '')) ?? NaN) : NaN;
}

const THRESHOLDS = pairs(
  SIGNAL,
  format(
    'a quantity above 0 such as 200Mi, or a percentage from 0% to 100%',
    (text) => (percentOf(text) >= 0 && percentOf(text) <= 100) || (parseQuantity(text) ?? 0) > 0,
  ),
);
const RECLAIM = format(
  'a quantity such as 500Mi, or a percentage above 0%',
  (text) => percentOf(text) > 0 || (parseQuantity(text) ?? -1) >= 0,
);
const RESERVED = pairs(oneOf('cpu', 'memory', 'ephemeral-storage', 'pid'), AMOUNT);
const MEMORY_KIND = matching(
  /^(memory$|hugepages-)/,
  'memory, or a size of huge pages such as hugepages-1Gi',
);
const NOT_ZERO = format('a quantity above 0, such as 1Gi', (text) => parseQuantity(text));

const ENFORCEMENTS = ['none', 'pods', 'system-reserved', 'kube-reserved'];
const ENFORCEMENT: Check = (item, scope) =>
  oneOf(
    ...ENFORCEMENTS,
    ...(scope.before(32) ? [] : ['system-reserved-compressible', 'kube-reserved-compressible']),
  )(item, scope);

/** The CPU manager's options: the minor that brought each, and the one from which it needs no gate. */
const CPU_OPTIONS: Record<string, [number, number]> = {
  'full-pcpus-only': [0, 0],
  'distribute-cpus-across-numa': [0, 33],
  'align-by-socket': [0, 37],
  'distribute-cpus-across-cores': [31, 37],
  'strict-cpu-reservation': [32, 33],
  'prefer-align-cpus-by-uncorecache': [32, 34],
};

const CPU_OPTION: Check = (key, scope) =>
  oneOf(...Object.keys(CPU_OPTIONS).filter((name) => !scope.before(CPU_OPTIONS[name][0])))(
    key,
    scope,
  );

const TOPOLOGY_OPTIONS: Check = all(
  pairs(oneOf('prefer-closest-numa-nodes', 'max-allowable-numa-nodes'), ANYTHING),
  (options, scope) => {
    const nodes = format(
      'a number of 8 or more',
      (text) => /^\d+$/.test(text) && Number(text) >= 8,
    );
    options.entries.forEach((entry) =>
      (entry.key === 'max-allowable-numa-nodes' ? nodes : BOOLEAN_TEXT)(entry, scope),
    );
  },
);

export const RESERVED_MEMORY_FLAG = orEmpty(
  format('NUMA nodes and their limits, such as 0:memory=1Gi;1:memory=1Gi', (text) =>
    text.split(';').every((node) => {
      const limits = /^\d+:(.+)$/.exec(node.trim())?.[1].split(',') ?? [''];
      return limits.every((limit) =>
        parseQuantity(/^(?:memory|hugepages-\w+)=(.*)$/.exec(limit)?.[1] ?? ''),
      );
    }),
  ),
);

export const RESOURCE_VALUES: Record<string, Check> = {
  cpuManagerPolicy: oneOf('none', 'static'),
  cpuManagerPolicyOptions: pairs(CPU_OPTION, BOOLEAN_TEXT),
  enforceNodeAllocatable: all(each(ENFORCEMENT), since(31, distinct())),
  evictionHard: THRESHOLDS,
  evictionMinimumReclaim: pairs(SIGNAL, RECLAIM),
  evictionSoft: THRESHOLDS,
  evictionSoftGracePeriod: pairs(SIGNAL, DELAY),
  kubeReserved: RESERVED,
  memoryManagerPolicy: oneOf('None', 'Static'),
  qosReserved: pairs(
    oneOf('memory'),
    format('a percentage from 0% to 100%', (text) => /^\d+%$/.test(text) && percentOf(text) <= 100),
  ),
  reservedMemory: each(fields({ limits: pairs(MEMORY_KIND, NOT_ZERO) })),
  reservedSystemCPUs: orEmpty(
    format('a list of CPU numbers, such as 0,1 or 0-3', (text) =>
      text.split(',').every((range) => {
        const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
        return Number(first) <= Number(last);
      }),
    ),
  ),
  systemReserved: RESERVED,
  topologyManagerPolicy: oneOf('none', 'best-effort', 'restricted', 'single-numa-node'),
  topologyManagerPolicyOptions: TOPOLOGY_OPTIONS,
  topologyManagerScope: oneOf('container', 'pod'),
};

export function checkResources(settings: SettingConstraints): void {
  checkEnforcement(settings);
  checkCpuManager(settings);
  checkMemoryManager(settings);
  settings.excludes('reservedSystemCPUs', 'systemReservedCgroup', 'kubeReservedCgroup');
  settings.needsGate('TopologyManagerPolicyOptions', 'topologyManagerPolicyOptions');
  for (const { key } of settings.get('evictionSoft')?.entries ?? []) {
    if (entryOf(settings, 'evictionSoftGracePeriod', String(key)) === undefined) {
      const problem = `${settings.label('evictionSoft')} has ${key}, but ${settings.label('evictionSoftGracePeriod')} does not`;
      settings.conflict(
        ['evictionSoft', 'evictionSoftGracePeriod'],
        problem,
        `Give ${key} a grace period, such as 1m30s.`,
      );
    }
  }
}

function entryOf(settings: SettingConstraints, name: string, key: string): string | undefined {
  return settings.get(name)?.entries.find((entry) => entry.key === key)?.text;
}

function reserved(settings: SettingConstraints, resource: string): number {
  const [kube, system] = ['kubeReserved', 'systemReserved'].map(
    (name) => parseQuantity(entryOf(settings, name, resource) ?? '0') ?? NaN,
  );
  return kube + system;
}

function checkEnforcement(settings: SettingConstraints): void {
  const name = 'enforceNodeAllocatable';
  const { cluster, program } = settings;
  // kubeadm drops an empty list as it rewrites the config, and the default comes back.
  const isRewritten =
    cluster.clusterConfig &&
    program.config === cluster.kubeletConfig &&
    !(settings.get(name) instanceof FlagValue);
  const enforced = isRewritten && !settings.has(name) ? ['pods'] : settings.list(name);
  const label = settings.label(name);
  for (const owner of ['system', 'kube']) {
    const kinds = new Set(enforced.filter((item) => item.startsWith(`${owner}-reserved`)));
    const cgroup = `${owner}ReservedCgroup`;
    if (kinds.size > 1) {
      settings.conflict(
        [name],
        `${label} has both ${[...kinds].join(' and ')}`,
        'Keep one of them.',
      );
    } else if (kinds.size === 1 && !settings.has(cgroup)) {
      settings.conflict(
        [name, cgroup],
        `${label} has ${[...kinds]} without ${cgroup}`,
        `Set ${cgroup} to a cgroup that exists, such as /${owner}.slice.`,
      );
    } else if (kinds.size === 1 && isUnitUnderSystemd(settings, cgroup)) {
      settings.conflict(
        [cgroup],
        `${settings.label(cgroup)} names a unit, which the systemd driver takes for a slice that does not exist`,
        `Name a slice, such as /${owner}.slice, and run the unit in it.`,
      );
    }
  }
  // Until 1.30 even "none" counts as an enforcement.
  const isBeforeNone = settings.scope.before(31);
  if (enforced.includes('none') && enforced.length > 1) {
    settings.conflict([name], `${label} has none beside other items`, 'Use none alone.');
  } else if (
    !settings.has('cgroupsPerQOS') &&
    enforced.some((item) => item !== 'none' || isBeforeNone)
  ) {
    const problem = `${settings.label('cgroupsPerQOS')} is false, while ${label} comes to ${enforced.join(',')}`;
    settings.conflict(
      ['cgroupsPerQOS', name],
      problem,
      isBeforeNone
        ? 'Give the kubelet an empty --enforce-node-allocatable, or leave cgroupsPerQOS on.'
        : `Set ${name} to [none], or leave cgroupsPerQOS on.`,
    );
  }
}

/** The driver puts ".slice" after the last part of the path. */
function isUnitUnderSystemd(settings: SettingConstraints, cgroup: string): boolean {
  const byDefault = settings.program.startedBy === 'kubeadm' ? 'systemd' : 'cgroupfs';
  const driver = settings.get('cgroupDriver') ? settings.text('cgroupDriver') : byDefault;
  return driver === 'systemd' && /\.(service|scope)\/?$/.test(settings.text(cgroup) ?? '');
}

function checkCpuManager(settings: SettingConstraints): void {
  const [policy, options] = ['cpuManagerPolicy', 'cpuManagerPolicyOptions'];
  if (settings.text(policy) !== 'static') {
    if (settings.has(options)) {
      settings.conflict(
        [options, policy],
        `${settings.label(options)} is set, but ${policy} is not static`,
        `Set ${policy} to static, or leave the options out.`,
      );
    }
    return;
  }
  if (reserved(settings, 'cpu') === 0 && !settings.has('reservedSystemCPUs')) {
    const remedy =
      'Reserve CPU in kubeReserved or systemReserved, such as "cpu: 500m", or set reservedSystemCPUs.';
    settings.conflict(
      [policy, 'kubeReserved'],
      `${settings.label(policy)} is static, but no CPU is reserved`,
      remedy,
    );
  }
  for (const { key } of settings.get(options)?.entries ?? []) {
    const gate = 'CPUManagerPolicyAlphaOptions';
    if (
      Object.hasOwn(CPU_OPTIONS, key) &&
      settings.scope.before(CPU_OPTIONS[key][1]) &&
      settings.gateIsOff(gate)
    ) {
      settings.conflict(
        [options, 'featureGates'],
        `${key} in ${settings.label(options)} needs the feature gate ${gate}, which is off`,
        `Turn ${gate} on.`,
      );
    }
  }
}

function checkMemoryManager(settings: SettingConstraints): void {
  const [policy, name] = ['memoryManagerPolicy', 'reservedMemory'];
  if (settings.text(policy) !== 'Static') {
    return;
  }
  const given = settings.get(name);
  const limits =
    given instanceof FlagValue
      ? (given.text?.match(/(?<=\bmemory=)[^,;]*/g) ?? [])
      : (given?.items ?? []).map((item) => item.get('limits', 'memory').text ?? '0');
  const total = limits.reduce((sum, limit) => sum + (parseQuantity(limit) ?? NaN), 0);
  const threshold = settings.get('evictionHard')
    ? entryOf(settings, 'evictionHard', 'memory.available')
    : '100Mi';
  // A threshold in percent depends on the machine, and makes this NaN.
  const wanted = reserved(settings, 'memory') + (parseQuantity(threshold ?? '0') ?? NaN);
  if (
    total === 0 ||
    (Math.abs(total - wanted) >= 1 && !settings.has('mergeDefaultEvictionSettings'))
  ) {
    const size = Number.isNaN(wanted) ? '' : `, ${wanted / 2 ** 20}Mi`;
    const remedy = `Make its memory limits add up to the reserved memory plus the hard eviction threshold${size}.`;
    settings.conflict(
      [name, policy, 'kubeReserved'],
      `${settings.label(policy)} is Static, but ${settings.label(name)} is not what the node holds back`,
      remedy,
    );
  }
}
