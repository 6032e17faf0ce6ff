import { markdownCode, markdownText } from '../../core/markdown';
import { shellWords } from '../../core/shell';
import { SECRET } from '../../model/placeholder';
import { ClusterAssembly } from '../../synth/assembly';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { CloudSecret } from './provider';

/** Has the first control plane create the Secret, from values that only the user has. */
export function addBootstrapSecret(
  assembly: ClusterAssembly,
  { name, entries }: CloudSecret,
): void {
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace: SYSTEM_NAMESPACE },
    stringData: Object.fromEntries(entries.map((e) => [e.key, SECRET.value(e.valueName)])),
  };
  assembly.bootstrapSecrets.push(secret);
  for (const { valueName, purpose } of entries) {
    assembly.values[valueName] = purpose;
  }
}

/** Tells the user to create the Secret. The values come from files, to stay off the command line. */
export function askForSecret(assembly: ClusterAssembly, { name, entries }: CloudSecret): void {
  const keys = entries.map(({ key, purpose }) => `${markdownCode(key)}: ${markdownText(purpose)}`);
  const create = ['kubectl', '-n', SYSTEM_NAMESPACE, 'create', 'secret', 'generic', name];
  assembly.instructions.push({
    stage: 'after-boot',
    text:
      `If the cloud controller's Secret ${markdownCode(name)} is missing, create it from files ` +
      `that are named after its keys and have no final newline. ${keys.join(' ')}`,
    commands: [shellWords([...create, ...entries.map(({ key }) => `--from-file=${key}`)])],
  });
}
