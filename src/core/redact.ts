export const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----\s*[A-Za-z0-9+/]{16}/;
/** Two words of these lengths, such as a host name's labels, are told apart by having no digit. */
export const BOOTSTRAP_TOKEN = /(?<![\w./-])[a-z0-9]{6}\.(?=[a-z]*\d)[a-z0-9]{16}(?![\w./-])/;

const SECRET_NAME =
  /(token|passw(or)?d|secret|credentials?|(certificate|api|access|secret|private)[-_]?key|key-data)$/i;
/** These end like the name of a secret, but name one or switch one on. */
const HARMLESS_NAME =
  /existing|pull|automount|^use[-_]|initial-cluster|auth-token$|^(secret|bootstrapToken)$/;

/** Whether a field, flag or variable of this name holds a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !HARMLESS_NAME.test(name);
}
