import { all, atMostOne, Check, distinct, each, fields, oneOf, orEmpty } from '../check';
import {
  BOOLEAN,
  COUNT,
  DNS_LABEL,
  DNS_NAME,
  matching,
  PORT_NUMBER,
  PORT_OR_OFF,
  TEXT,
  TEXTS,
  VARIABLE_NAME,
} from '../formats';
import { untilGate } from './metadata';
import { RESOURCES } from './resources';

export const PROTOCOL = oneOf('', 'TCP', 'UDP', 'SCTP');
/** A key of a ConfigMap or a Secret. */
export const DATA_KEY = matching(
  /^(?!\.$|\.\.)[\w.-]{1,253}$/,
  'up to 253 letters, digits, "-", "_" and "."',
);

const PORT_NAME = matching(
  /^(?=.{1,15}$)(?=.*[a-z])[a-z\d]+(-[a-z\d]+)*$/,
  'up to 15 lower-case letters, digits and single "-", with at least one letter',
);
export const PORT_OR_NAME: Check = (port, scope) =>
  (port.number === undefined ? PORT_NAME : PORT_NUMBER)(port, scope);

const ENV_NAME = untilGate(
  'RelaxedEnvironmentVariableValidation',
  30,
  matching(
    /^(?!\.$|\.\.)[A-Za-z_.-][\w.-]*$/,
    'letters, digits, "_", "-" and ".", and no digit first',
  ),
  VARIABLE_NAME,
);
const KEY_REFERENCE = fields({ 'name!': DNS_NAME, 'key!': DATA_KEY });
const VARIABLE = fields(
  {
    'name!': ENV_NAME,
    value: TEXT,
    valueFrom: fields({ configMapKeyRef: KEY_REFERENCE, secretKeyRef: KEY_REFERENCE }),
  },
  atMostOne('value', 'valueFrom'),
);

const PROBE = fields(
  {
    httpGet: fields({ 'port!': PORT_OR_NAME, scheme: oneOf('', 'HTTP', 'HTTPS') }),
    tcpSocket: fields({ 'port!': PORT_OR_NAME }),
    grpc: fields({ 'port!': PORT_NUMBER }),
    initialDelaySeconds: COUNT,
    timeoutSeconds: COUNT,
    periodSeconds: COUNT,
    successThreshold: COUNT,
    failureThreshold: COUNT,
  },
  atMostOne('exec', 'httpGet', 'tcpSocket', 'grpc'),
);
/** Only a readiness probe may need several successes. */
const DECISIVE_PROBE = all(PROBE, (probe, scope) => {
  const threshold = probe.get('successThreshold');
  if ((threshold.number ?? 0) > 1) {
    scope.refuse(threshold, '1');
  }
});

const SECURITY_CONTEXT = fields(
  { privileged: BOOLEAN, allowPrivilegeEscalation: BOOLEAN, runAsUser: COUNT, runAsGroup: COUNT },
  (context, scope) => {
    const escalation = context.get('allowPrivilegeEscalation');
    if (escalation.raw === false && context.get('privileged').raw === true) {
      scope.fail(escalation, `${escalation.field} is false beside privileged`, 'Keep one of them.');
    }
  },
);

const MOUNT = fields({
  'name!': TEXT,
  'mountPath!': TEXT,
  readOnly: BOOLEAN,
  subPath: matching(/^(?!\/|(.*\/)?\.\.(\/|$))/, 'a relative path with no ".."'),
  mountPropagation: oneOf('None', 'HostToContainer', 'Bidirectional'),
});

export const CONTAINER = fields({
  'name!': DNS_LABEL,
  image: TEXT,
  imagePullPolicy: oneOf('', 'Always', 'IfNotPresent', 'Never'),
  command: TEXTS,
  args: TEXTS,
  env: each(VARIABLE),
  ports: all(
    each(
      fields({
        name: orEmpty(PORT_NAME),
        'containerPort!': PORT_NUMBER,
        hostPort: PORT_OR_OFF,
        protocol: PROTOCOL,
      }),
    ),
    distinct('name'),
  ),
  resources: RESOURCES,
  livenessProbe: DECISIVE_PROBE,
  startupProbe: DECISIVE_PROBE,
  readinessProbe: PROBE,
  securityContext: SECURITY_CONTEXT,
  volumeMounts: each(MOUNT),
});
