import { markdownCode, markdownText } from '../core/markdown';
import { SECRET } from '../core/placeholder';
import { shellWords } from '../core/shell';
import { Bundle } from '../output/bundle';
import { SYSTEM_NAMESPACE } from '../output/objects';
import { CloudSecret } from './provider';

/** Has the first control plane create the Secret, from values that only the user has. */
export function addBootstrapSecret(bundle: Bundle, { name, entries }: CloudSecret): void {
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace: SYSTEM_NAMESPACE },
    stringData: Object.fromEntries(entries.map((e) => [e.key, SECRET.value(e.valueName)])),
  };
  bundle.bootstrapSecrets.push(secret);
  for (const { valueName, purpose } of entries) {
    bundle.values[valueName] = purpose;
  }
}

/** Tells the user to create the Secret. The values come from files, to stay off the command line. */
export function askForSecret(bundle: Bundle, { name, entries }: CloudSecret): void {
  const keys = entries.map(({ key, purpose }) => `${markdownCode(key)}: ${markdownText(purpose)}`);
  const create = ['kubectl', '-n', SYSTEM_NAMESPACE, 'create', 'secret', 'generic', name];
  bundle.instructions.push({
    stage: 'after-boot',
    text:
      `If the cloud controller's Secret ${markdownCode(name)} is missing, create it from files ` +
      `that are named after its keys and have no final newline. ${keys.join(' ')}`,
    commands: [shellWords([...create, ...entries.map(({ key }) => `--from-file=${key}`)])],
  });
}
