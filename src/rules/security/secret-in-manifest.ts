import { BOOTSTRAP_TOKEN, isSecretName, PRIVATE_KEY } from '../../core/redact';
import { containersOf, objectsOf } from '../../model/addons';
import { goBoolean } from '../../model/flags';
import { Rule } from '../rule';
import { appliedTexts } from './applied-files';

const CLOUD_CREDENTIAL = /^(HCLOUD_TOKEN|ROBOT_PASSWORD|DO_ACCESS_TOKEN|AWS_SECRET_ACCESS_KEY)$/;
const KUBECONFIG_SECRET = /^ +(token|client-key-data|password): +["']?[\w+/.=-]{8}/m;

function secretIn(text: string): string | undefined {
  if (PRIVATE_KEY.test(text)) {
    return 'a private key';
  }
  if (BOOTSTRAP_TOKEN.test(text)) {
    return 'a bootstrap token';
  }
  return /^users:/m.test(text) && KUBECONFIG_SECRET.test(text)
    ? "a kubeconfig's credential"
    : undefined;
}

export const SECRET_IN_MANIFEST: Rule = {
  id: 'secret-in-manifest',
  severity: 'error',
  breaks:
    'A manifest contains a Secret with data, a private key, a token or a password, which would be committed to git. It is a warning outside a `Cluster`, and for a variable that is only named like a secret.',
  fix: 'Create the Secret outside git, and refer to it by name.',
  check(cluster, report) {
    const severity = cluster.isComplete ? 'error' : 'warning';
    for (const secret of objectsOf(cluster, 'Secret').filter(({ group }) => group === '')) {
      const [at] = ['data', 'stringData']
        .flatMap((key) => secret.get(key).entries)
        .filter(({ text }) => text);
      if (at) {
        report(at, `The Secret ${secret.name} has its data in a manifest.`, { severity });
      }
    }
    for (const at of appliedTexts(cluster, /PRIVATE KEY|users:|\.[a-z0-9]{16}\b/)) {
      const what = secretIn(at.raw as string);
      if (what && at.parent?.key !== 'stringData') {
        report(at, `${at.field} holds ${what}.`, { severity });
      }
    }
    for (const container of containersOf(cluster).filter(({ workload }) => !workload.isStatic)) {
      for (const variable of container.at.get('env').items) {
        const [name, value] = [variable.get('name').string ?? '', variable.get('value').string];
        if (
          value &&
          isSecretName(name) &&
          !/^(\/|\$\()/.test(value) &&
          goBoolean(value) === undefined
        ) {
          report(variable.get('value'), `The variable ${name} has its value in a manifest.`, {
            remedy: 'Take it from a Secret, with valueFrom.secretKeyRef.',
            severity: CLOUD_CREDENTIAL.test(name) ? severity : 'warning',
          });
        }
      }
    }
  },
};
