// What the API server takes in the kinds of object that the library writes.
import { Document } from '../../../model/read/value';
import {
  all,
  Check,
  CheckContext,
  distinct,
  each,
  fields,
  format,
  oneOf,
  orEmpty,
  pairs,
  secret,
  when,
} from '../check';
import {
  ANYTHING,
  DNS_LABEL,
  DNS_NAME,
  isIp,
  matching,
  PORT_NUMBER,
  PORT_OR_OFF,
  TEXT,
  TEXTS,
} from '../formats';
import { DATA_KEY, PORT_OR_NAME, PROTOCOL } from './container';
import { atMostKiB, LABELS, METADATA, untilGate } from './metadata';
import { POD, WHOLE_POD } from './pod';
import { DAEMON_SET, DEPLOYMENT, DISRUPTION_BUDGET, WORKLOAD } from './workloads';

const RBAC = 'rbac.authorization.k8s.io';
const RBAC_NAME = matching(/^(?!\.\.?$)[^/%]*$/, 'a name with no "/" or "%"');
const SERVICE_NAME = untilGate(
  'RelaxedServiceNameValidation',
  34,
  matching(
    /^[a-z]([a-z\d-]{0,61}[a-z\d])?$/,
    'up to 63 lower-case letters, digits and "-", with a letter first',
  ),
  DNS_LABEL,
);

const SERVICE = fields({
  type: oneOf('', 'ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'),
  clusterIP: orEmpty(format('an IP address or None', (text) => text === 'None' || isIp(text))),
  selector: LABELS,
  ports: all(
    each(
      fields({
        name: orEmpty(DNS_LABEL),
        'port!': PORT_NUMBER,
        targetPort: when((_, port) => port.raw, PORT_OR_NAME),
        nodePort: PORT_OR_OFF,
        protocol: PROTOCOL,
      }),
    ),
    distinct('name'),
  ),
});

const DATA = all(pairs(DATA_KEY, secret(TEXT)), atMostKiB(1024, 'values'));

const ROLE = fields({
  rules: each(
    fields(
      { 'verbs!': TEXTS },
      when(
        (_, rule) => rule.get('nonResourceURLs').items.length === 0,
        fields({ 'apiGroups!': TEXTS, 'resources!': TEXTS }),
      ),
    ),
  ),
});

function binding(...roleKinds: string[]): Check {
  return fields({
    roleRef: fields({ 'kind!': oneOf(...roleKinds), 'name!': RBAC_NAME }),
    subjects: each(
      fields(
        { 'kind!': oneOf('ServiceAccount', 'User', 'Group'), 'name!': TEXT },
        when(
          (_, subject) => subject.get('kind').raw === 'ServiceAccount',
          fields({ name: DNS_NAME }),
        ),
      ),
    ),
  });
}

/** By group and kind: the form of its name, and the rest of the object. */
const KINDS: Record<string, [name: Check, body: Check]> = {
  '/ConfigMap': [DNS_NAME, fields({ data: DATA })],
  '/Namespace': [DNS_LABEL, ANYTHING],
  '/Pod': [DNS_NAME, fields({ 'spec!': all(POD, WHOLE_POD) })],
  '/Secret': [DNS_NAME, fields({ data: pairs(DATA_KEY, secret(TEXT)), stringData: DATA })],
  '/Service': [SERVICE_NAME, fields({ spec: SERVICE })],
  '/ServiceAccount': [DNS_NAME, ANYTHING],
  'apps/DaemonSet': [DNS_NAME, fields({ spec: DAEMON_SET })],
  'apps/Deployment': [DNS_NAME, fields({ spec: DEPLOYMENT })],
  'apps/StatefulSet': [DNS_NAME, fields({ spec: WORKLOAD })],
  'argoproj.io/Application': [DNS_NAME, ANYTHING],
  'argoproj.io/ApplicationSet': [DNS_NAME, ANYTHING],
  'policy/PodDisruptionBudget': [ANYTHING, fields({ spec: DISRUPTION_BUDGET })],
  [`${RBAC}/ClusterRole`]: [RBAC_NAME, ROLE],
  [`${RBAC}/ClusterRoleBinding`]: [RBAC_NAME, binding('ClusterRole')],
  [`${RBAC}/Role`]: [RBAC_NAME, ROLE],
  [`${RBAC}/RoleBinding`]: [RBAC_NAME, binding('Role', 'ClusterRole')],
};

/** Of any other kind, only the namespace, labels and annotations are judged. */
export function checkObject(object: Document, scope: CheckContext): void {
  const [name, body] = KINDS[`${object.group}/${object.kind}`] ?? [ANYTHING, ANYTHING];
  fields({ 'metadata!': fields({ 'name!': name }, METADATA) })(object, scope);
  body(object, scope);
}
