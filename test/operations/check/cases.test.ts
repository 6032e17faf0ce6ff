import * as path from 'node:path';
import { Finding, Unchecked } from '../../../src/core/finding';
import { apartFromSupport } from '../../support/findings';
import { cli } from '../../support/project';
import { synthesized } from '../import/apps';
import { importFiles } from '../../../src/operations/import/import';
import { terminalIo } from '../../../src/cli/command';

const pathOf = (name: string) => path.join(__dirname, '../../fixtures/cases', name);
const imported = async (name: string) => {
  const { source, notes } = await importFiles([pathOf(name)], {}, terminalIo());
  return {
    source,
    notes: notes.filter((note) => !note.includes('unsupported-version')).join('\n'),
  };
};

describe('check', () => {
  test.each<[string, number, string[], RegExp?]>([
    ['upper-case-node-name.yaml', 0, []],
    ['cilium-values-alone', 0, [], /No ClusterConfiguration/],
    ['capi-with-secret.yaml', 1, ['error unknown-flag 18']],
    ['capi-control-plane.yaml', 1, ['error unknown-flag 11']],
    ['kind-config.yaml', 1, ['error unknown-flag 8']],
    ['cloud-init.yaml', 1, ['error unknown-field 15']],
    ['template-variables.yaml', 1, [4, 5, 12].map((line) => `error unfilled-variable ${line}`)],
    [
      'kubelet-flag-set-elsewhere.yaml',
      0,
      ['warning external-cloud-provider 1'],
      /Unless the host does, as in \/etc\/default\/kubelet/,
    ],
    ['protect-kernel-defaults.yaml', 0, [], /sysctls .* not in the input/],
    ['empty-list-entry.yaml', 1, ['error kubeadm-value 7']],
    ['import-v1beta2-no-version.yaml', 0, ['warning api-version 1']],
    ['patch-replaces-etcd-command', 1, ['error patch-breaks-pod 4'], /replaces the command/],
    ['patch-replaces-etcd-command.ok', 0, []],
  ])('%s exits with %d, and finds %j', async (name, exit, expected, said = /^/) => {
    const { code, output } = await cli(['check', pathOf(name), '--format=json']);
    const { findings, unchecked }: { findings: Finding[]; unchecked: Unchecked[] } =
      JSON.parse(output);
    const found = apartFromSupport(findings).map(
      (each) => `${each.severity} ${each.rule} ${each.line}`,
    );
    expect([code, found]).toEqual([exit, expected]);
    expect([...findings, ...unchecked].map(({ message }) => message).join()).toMatch(said);
  });

  test.each(['check', 'import'])('%s asks for terraform.tf to be rendered', async (command) => {
    expect(await cli([command, pathOf('terraform.tf')])).toEqual({
      code: 2,
      output: expect.stringContaining('A template must be rendered'),
    });
  });
});

describe('import', () => {
  test('a name in upper case becomes the one that kubeadm registers', async () => {
    const output = synthesized((await imported('upper-case-node-name.yaml')).source);
    expect(output.the('InitConfiguration').nodeRegistration.name).toBe('cp-one');
  });

  test.each([
    ['import-endpoint-in-service-range.yaml', 'range-contains-node'],
    ['capi-control-plane.yaml', 'unknown-flag'],
    ['kind-config.yaml', 'unknown-flag'],
  ])('%s breaks only %s', async (name, rule) => {
    const { notes } = await imported(name);
    expect(notes.match(/^error: .*/gm)).toEqual([expect.stringContaining(` ${rule}: `)]);
  });

  test('a running kube-proxy does not get a guessed image', async () => {
    const file = pathOf('import-proxy-dump-no-version.yaml');
    expect(await cli(['import', file])).toEqual({
      code: 2,
      output: expect.stringMatching(/would change the images .* --kubernetes-version/),
    });
    expect((await cli(['import', file, '--kubernetes-version', '1.34.3'])).code).toBe(0);
  });

  test.each([
    ['import-wrong-group.yaml', /not carried over: \S+:12 .* kubeadm ignores this KubeProxyConf/],
    ['import-v1beta2-no-version.yaml', /assumed: .* The app has 1.21.0/],
    ['import-unknown-false-field.yaml', /not carried over: \S+:4 \(noSuchSwitch\)/],
    ['cloud-init.yaml', /not carried over: \S+cloud-init.yaml:15 \(podSubnet\)/],
  ])('%s gives an app that synthesizes, and a note', async (name, note) => {
    const { source, notes } = await imported(name);
    expect(notes).toMatch(note);
    expect(Object.keys(synthesized(source).files)).not.toEqual([]);
    expect(source).not.toContain('ipvs');
  });
});
