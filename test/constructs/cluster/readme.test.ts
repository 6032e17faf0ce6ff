import { clusterWith, outputOf } from '../../support/synth';

const APPLY = 'npx cdk8s-kubeadm apply dist/prod --secrets prod.secrets.yaml';

test.each([false, true])(
  'with initialized %s, apply comes before the route by hand',
  (initialized) => {
    const readme = outputOf(clusterWith({ initialized })).files['README.md'];
    const [, byCommand, byHand] = readme.split(/^## (?:From nothing|Adding a host)|^### By hand/m);
    expect(byCommand).toContain(APPLY);
    expect(byCommand).not.toContain('tar -C');
    expect(byHand).toContain('tar -C');
  },
);

test('the restore command is outside the blocks, which are the route by hand', () => {
  const [, section] = outputOf(clusterWith()).files['README.md'].split('## Restoring etcd');
  const [lead, ...blocks] = section.split('```sh');
  expect(lead).toContain(
    '`npx cdk8s-kubeadm restore dist/prod --secrets prod.secrets.yaml --snapshot FILE`',
  );
  expect(blocks.join()).not.toContain('cdk8s-kubeadm');
});
