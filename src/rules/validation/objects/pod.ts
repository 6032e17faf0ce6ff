import { addIfNew } from '../../../core/collections';
import { Value } from '../../../model/read/value';
import { PATH_TYPES } from '../../../upstream/mount';
import { Check, distinct, each, fields, oneOf, orEmpty } from '../check';
import { ANYTHING, BOOLEAN, DNS_LABEL, DNS_NAME, INTEGER, matching, TEXT } from '../formats';
import { CONTAINER } from './container';
import { LABELS } from './metadata';
import { AFFINITY, SPREAD_CONSTRAINT, TOLERATION } from './scheduling';

function containersIn(pod: Value): Value[] {
  return [...pod.get('containers').items, ...pod.get('initContainers').items];
}

const VOLUME = fields(
  {
    'name!': DNS_LABEL,
    hostPath: fields({
      'path!': matching(/^(?!(.*\/)?\.\.(\/|$))/, 'a path with no ".."'),
      type: orEmpty(oneOf(...PATH_TYPES)),
    }),
    configMap: fields({ 'name!': TEXT }),
    secret: fields({ 'secretName!': TEXT }),
  },
  (volume, scope) => {
    const [first, second] = volume.entries.filter(({ key, exists }) => exists && key !== 'name');
    if (second) {
      scope.fail(second, `${first.field} and ${second.key} are both set`, 'Keep one of them.');
    }
  },
);

const CONTAINER_NAMES: Check = (pod, scope) => {
  const seen = new Set<unknown>();
  for (const name of containersIn(pod).map((container) => container.get('name'))) {
    if (name.exists && !addIfNew(seen, name.raw)) {
      scope.fail(name, `two containers have the name ${name.text}`, 'Give each its own.');
    }
  }
};

const HOST_PORTS: Check = (pod, scope) => {
  const containers = pod.get('hostNetwork').raw === true ? containersIn(pod) : [];
  for (const port of containers.flatMap((container) => container.get('ports').items)) {
    const onHost = port.get('hostPort');
    if (onHost.raw && onHost.raw !== port.get('containerPort').raw) {
      scope.refuse(onHost, 'the same as containerPort, since the pod has hostNetwork');
    }
  }
};

const OWN_DNS: Check = (pod, scope) => {
  const policy = pod.get('dnsPolicy');
  if (policy.raw === 'None' && pod.get('dnsConfig', 'nameservers').items.length === 0) {
    const remedy = 'Set dnsConfig.nameservers, or use another policy.';
    scope.fail(policy, `${policy.field} is None with no name server`, remedy);
  }
};

/** What holds for each part of a pod's spec that is there. */
export const POD = fields(
  {
    containers: each(CONTAINER),
    initContainers: each(CONTAINER),
    volumes: each(VOLUME),
    nodeSelector: LABELS,
    tolerations: each(TOLERATION),
    affinity: AFFINITY,
    topologySpreadConstraints: each(SPREAD_CONSTRAINT),
    dnsPolicy: oneOf('', 'ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'),
    restartPolicy: oneOf('', 'Always', 'OnFailure', 'Never'),
    hostNetwork: BOOLEAN,
    hostPID: BOOLEAN,
    priorityClassName: orEmpty(DNS_NAME),
    runtimeClassName: DNS_NAME,
    serviceAccountName: orEmpty(DNS_NAME),
    terminationGracePeriodSeconds: INTEGER,
  },
  CONTAINER_NAMES,
  HOST_PORTS,
);

/** What holds only for a spec that is complete, and not one to be merged into another. */
export const WHOLE_POD = fields({ 'containers!': each(fields({ 'image!': ANYTHING })) }, OWN_DNS);

/** `claims` are the names of a StatefulSet's own volumes. */
export function mountsWith(claims: unknown[]): Check {
  return (pod, scope) => {
    const volumes = pod.get('volumes');
    const names = [...claims, ...volumes.items.map((volume) => volume.get('name').raw)];
    distinct('name')(volumes, scope);
    for (const mounts of containersIn(pod).map((container) => container.get('volumeMounts'))) {
      distinct('mountPath')(mounts, scope);
      for (const name of mounts.items.map((mount) => mount.get('name'))) {
        if (name.raw && !names.includes(name.raw)) {
          scope.fail(name, `the pod has no volume ${name.text}`, 'Add it to volumes.');
        }
      }
    }
  };
}
