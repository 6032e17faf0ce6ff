import { load } from 'js-yaml';
import { HOST_PATH } from '../../../src/model/host-paths';
import { filesOf, planFiles } from '../../operations/plan/support';
import { clusterWith, outputOf } from '../../support/synth';

test("a host's cloud-config is merged over the cluster's, and its lists come before ours", () => {
  const own = { timezone: 'Asia/Tokyo', runcmd: ['date'], write_files: [{ path: '/a' }] };
  const { files } = outputOf(
    clusterWith({
      hosts: { cloudConfig: { timezone: 'Etc/UTC', ssh_pwauth: false } },
      workers: [{ name: 'w', host: { cloudConfig: own } }],
    }),
  );
  const { write_files, ...others }: any = load(files['cloud-init/w.yaml']);

  expect(others).toEqual({
    timezone: 'Asia/Tokyo',
    ssh_pwauth: false,
    runcmd: ['date', [HOST_PATH.bootstrapScript]],
  });
  expect(write_files[0]).toEqual({ path: '/a' });
  expect(write_files.map(({ path }: any) => path)).toContain(HOST_PATH.kubeadmConfig);
  expect(write_files.map(({ path }: any) => path)).not.toContain(HOST_PATH.cloudConfig);
});

test.each([
  [{ cloudConfig: '#cloud-config' }, /host.cloudConfig.*Use a map/],
  [{ cloudConfig: { runcmd: 'date' } }, /hosts.cloudConfig.runcmd.*Use a list/],
  [{ cloudConfig: {}, cloudInit: false }, /cloudInit turns off/],
])('%j is refused', (host: any, message) => {
  expect(() => clusterWith({ workers: [{ name: 'w', host }] })).toThrow(message);
});

test('adding, changing or removing it touches no running host', () => {
  const [none, one, other] = [undefined, { timezone: 'Etc/UTC' }, { timezone: 'Asia/Tokyo' }].map(
    (cloudConfig) => filesOf({ hosts: { cloudConfig } }),
  );
  for (const [before, after] of [
    [none, one],
    [one, other],
    [other, none],
  ]) {
    expect(planFiles(before, after)).toMatchObject({ steps: [], notUnderstood: [], refusals: [] });
  }
});
