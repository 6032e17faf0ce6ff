import * as path from 'node:path';
import { Log } from '../../../src/operations/apply/log';
import { Project } from '../../support/project';
import { SECRETS } from '../remote/support';

const values = {
  short: 'hunter',
  long: 'hunter-two',
  odd: 'a.*$&',
  lines: ' one1\r\n\ntwo2\n',
  empty: '',
};
const secrets = { ...SECRETS, values: new Map(Object.entries(values)) };

test.each([
  ['a value, each time', 'hunter, hunter', '********, ********'],
  ['a value that begins with another', 'is hunter-two.', 'is ********.'],
  ['a value that looks like a pattern', 'abc a.*$&', 'abc ********'],
  ['each line of a value', 'two2 one1', '******** ********'],
  ['the token', `--token ${SECRETS.bootstrapToken}`, '--token tester.********'],
  ['the certificate key', `key: ${SECRETS.certificateKey}`, 'key: ********'],
  ['an encryption key', `secret: ${SECRETS.encryptionKeys.get('key1')}`, 'secret: ********'],
  ['nothing else', 'node/w-1 cordoned', 'node/w-1 cordoned'],
])('the log masks %s', (_, text, expected) => {
  expect(new Log(secrets).masked(text)).toBe(expected);
});

test('its file is made with the first line, masked and private', () => {
  const project = new Project();
  const env = jest.replaceProperty(process, 'env', { XDG_STATE_HOME: project.root });
  try {
    const log = new Log(secrets);
    expect(project.tree()).toEqual({});
    log.write('w-1', 'got hunter');
    const file = path.relative(project.root, log.path);
    expect(project.read(file)).toMatch(/^\S+ w-1 got \*{8}\n$/);
    expect([project.mode('cdk8s-kubeadm'), project.mode(file)]).toEqual(['700', '600']);
  } finally {
    env.restore();
    project.remove();
  }
});
