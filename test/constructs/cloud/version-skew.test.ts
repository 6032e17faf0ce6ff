import { RELEASED_MINORS } from '../../../src/upstream/minors';
import { clusterWith, findingsOf } from '../../support/synth';
import { PROVIDERS } from './support';

const skewOf = (name: string, kubernetesVersion: string, version?: string) =>
  findingsOf(
    clusterWith({ kubernetesVersion, cloud: PROVIDERS[name], cloudControllerManager: { version } }),
  )
    .filter(({ rule }) => rule === 'version-skew')
    .map(({ severity }) => severity);

describe.each(['aws', 'azure', 'gce', 'openstack', 'vsphere'])('the controller of %s', (name) => {
  test('is refused when it is newer than the API server', () => {
    expect(skewOf(name, '1.34.3', '1.36.3')).toContain('error');
  });

  test('gets a warning when it lags too far', () => {
    expect(skewOf(name, '1.34.3', '1.29.4')).toContain('warning');
  });

  test.each(RELEASED_MINORS)('has no finding at its default for 1.%i', (minor) => {
    expect(skewOf(name, `1.${minor}.0`)).toEqual([]);
  });
});
