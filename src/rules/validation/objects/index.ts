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

function object(name: Check, body: Check = ANYTHING): Check {
  return all(fields({ 'metadata!': fields({ 'name!': name }, METADATA) }), body);
}

/** By group and kind. */
const KINDS: Record<string, Check> = {
  '/ConfigMap': object(DNS_NAME, fields({ data: DATA })),
  '/Namespace': object(DNS_LABEL),
  '/Pod': object(DNS_NAME, fields({ 'spec!': all(POD, WHOLE_POD) })),
  '/Secret': object(DNS_NAME, fields({ data: pairs(DATA_KEY, secret(TEXT)), stringData: DATA })),
  '/Service': object(SERVICE_NAME, fields({ spec: SERVICE })),
  '/ServiceAccount': object(DNS_NAME),
  'apps/DaemonSet': object(DNS_NAME, fields({ spec: DAEMON_SET })),
  'apps/Deployment': object(DNS_NAME, fields({ spec: DEPLOYMENT })),
  'apps/StatefulSet': object(DNS_NAME, fields({ spec: WORKLOAD })),
  'argoproj.io/Application': object(DNS_NAME),
  'argoproj.io/ApplicationSet': object(DNS_NAME),
  'policy/PodDisruptionBudget': object(ANYTHING, fields({ spec: DISRUPTION_BUDGET })),
  [`${RBAC}/ClusterRole`]: object(RBAC_NAME, ROLE),
  [`${RBAC}/ClusterRoleBinding`]: object(RBAC_NAME, binding('ClusterRole')),
  [`${RBAC}/Role`]: object(RBAC_NAME, ROLE),
  [`${RBAC}/RoleBinding`]: object(RBAC_NAME, binding('Role', 'ClusterRole')),
};

const OTHER_KIND = object(ANYTHING);

/** Of any other kind, only the namespace, labels and annotations are judged. */
export function checkObject(document: Document, scope: CheckContext): void {
  const check = KINDS[`${document.group}/${document.kind}`] ?? OTHER_KIND;
  check(document, scope);
}
