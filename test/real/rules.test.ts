import * as fs from 'node:fs';
import * as path from 'node:path';
import { NEWEST_PACKAGED_VERSION, TESTED_VERSIONS } from '../../projenrc/programs/install';
import { runIsolated, scratchFolder } from '../../projenrc/programs/isolated';
import { inspectEncoding } from '../../src/model/read/file-form';
import { checkClusters } from '../../src/rules';
import { FORMS } from '../model/read/forms';
import { SAMPLES } from '../rules/samples';
import { summary } from '../rules/support';
import { apartFromSupport } from '../support/findings';
import { programOf } from '../support/oracles';

const folder = scratchFolder();
afterAll(() => fs.rmSync(folder, { recursive: true }));

function findingsIn(content: string | Buffer): string[] {
  const files = [inspectEncoding('kubeadm.yaml', Buffer.from(content))];
  return apartFromSupport(checkClusters([{ folder: '.', files }])).map(summary);
}

describe.each(TESTED_VERSIONS)('what kubeadm %s prints gets no finding', (version) => {
  test.each([
    'init-defaults',
    'init-defaults --component-configs KubeletConfiguration,KubeProxyConfiguration',
    'join-defaults',
  ])('%s', (command) => {
    const { stdout } = runIsolated(programOf(version, 'kubeadm'), [
      'config',
      'print',
      ...command.split(' '),
    ]);
    expect(stdout).toContain('apiVersion: kubeadm.k8s.io/');
    expect(findingsIn(stdout)).toEqual([]);
  });
});

test.each(Object.keys(FORMS))(
  'file-form is reported exactly when kubeadm loses something: %s',
  (name) => {
    const { twin } = SAMPLES.find((sample) => sample.name.startsWith('kubelet-ca'))!;
    const content = FORMS[name].write(twin);
    const file = path.join(folder, 'kubeadm.yaml');
    fs.writeFileSync(file, content);
    const migrate = ['config', 'migrate', '--old-config', file];
    const { stdout } = runIsolated(programOf(NEWEST_PACKAGED_VERSION, 'kubeadm'), migrate);
    const readAll = stdout.includes('192.0.2.10') && stdout.includes('10.244.0.0/16');
    expect(findingsIn(content)).toEqual(readAll ? [] : [expect.stringContaining('file-form')]);
  },
);
