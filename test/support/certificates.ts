import * as fs from 'node:fs';
import * as path from 'node:path';
import { load } from 'js-yaml';
import { FIXTURES } from './project';

const { ca } = load(fs.readFileSync(path.join(FIXTURES, 'secrets.yaml'), 'utf8')) as any;

/** Two CA certificates and a key, as PEM. */
export const [CA_PEM, OTHER_CA_PEM, KEY_PEM]: string[] = [
  ca.cluster.crt,
  ca.etcd.crt,
  ca.cluster.key,
];
