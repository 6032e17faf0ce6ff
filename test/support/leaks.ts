import { Workspace } from './workspace';

/** What must never be seen outside the secrets file and the rendered files, by a name for it. */
function secretsOf(file: any): [name: string, text: string][] {
  const { bootstrapToken, certificateKey, encryptionKeys, values, certificates } = file;
  const named: Record<string, string> = {
    // The first half of a token is its public name.
    bootstrapToken: bootstrapToken.split('.')[1],
    certificateKey,
    seed: certificates.seed,
    ...encryptionKeys,
    ...values,
  };
  return Object.entries(named).flatMap(([name, text]) => [
    // A log would put its own prefix before every line.
    [name, text.split('\n')[0]],
    [`${name} in base64`, Buffer.from(text).toString('base64').replace(/.?=+$/, '')],
  ]);
}

/** The names of the workspace's secrets that a text shows. Never the secrets themselves. */
export function leaksIn(text: string, workspace: Workspace): string[] {
  const names = workspace.renderedSecrets
    .flatMap(secretsOf)
    .flatMap(([name, secret]) => (text.includes(secret) ? name : []));
  // Plain, or in base64 as a kubeconfig or a Secret has it.
  const privateKey = /PRIVATE KEY-----|LS0tLS1CRUdJTiB(QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF)/;
  return privateKey.test(text) ? [...names, 'a private key'] : names;
}
