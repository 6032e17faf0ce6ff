import { compareVersions, parseVersion, Version } from '../../core/version';
import { goBoolean } from '../../model/flags';
import { imageVersion } from '../../model/images';
import { parseDuration } from '../../upstream/go';
import { Rule } from '../rule';
import { BALANCERS, hetznerControllersOf } from './controllers';

/** Older releases crash on the provider's API as it is today. */
const OLDEST_WORKING = parseVersion('1.30.1') as Version;
const BOOLEAN =
  /^(HCLOUD|ROBOT)_(.*_)?(ENABLED|DEBUG|DISABLE_\w+|USE_PRIVATE_IP|USES_PROXYPROTOCOL|FORWARD_INTERNAL_IPS)$/;
const DURATION = /^(HCLOUD|ROBOT)_.*_(INTERVAL|TIMEOUT|MAX_AGE|WAIT_TIME)$/;
const CHOICES = new Map([
  ['HCLOUD_INSTANCES_ADDRESS_FAMILY', ['ipv4', 'ipv6', 'dualstack']],
  [`${BALANCERS}ALGORITHM_TYPE`, ['round_robin', 'least_connections']],
]);

function wantedForm(name: string, value: string): string | undefined {
  const choices = CHOICES.get(name);
  if (BOOLEAN.test(name)) {
    return goBoolean(value) === undefined ? 'true or false' : undefined;
  }
  if (DURATION.test(name)) {
    return value === '' || parseDuration(value) !== undefined
      ? undefined
      : 'a duration with a unit, such as 10s';
  }
  return choices && value !== '' && !choices.includes(value)
    ? `one of ${choices.join(', ')}`
    : undefined;
}

export const HETZNER_SETTINGS: Rule = {
  id: 'hetzner-settings',
  severity: 'error',
  breaks:
    "Hetzner's controller exits because a variable has an invalid value, both a location and a network zone are set, or its release is older than v1.30.1. Setting 0 retries, which it ignores, is a warning.",
  fix: 'Correct the variable, or remove it.',
  check(cluster, report) {
    for (const controller of hetznerControllersOf(cluster)) {
      const version = imageVersion(controller.image);
      if (version && compareVersions(version, OLDEST_WORKING) < 0) {
        report(
          controller.at.get('image'),
          `Release ${version.text} of Hetzner's controller crashes on today's Hetzner API.`,
          { remedy: `Use v${OLDEST_WORKING.text} or newer.` },
        );
      }
      for (const variable of controller.at.get('env').items) {
        const [name, value] = [variable.get('name').string ?? '', variable.get('value').text];
        const wanted = value === undefined ? undefined : wantedForm(name, value);
        if (wanted) {
          report(variable, `${name} is "${value}", but must be ${wanted}.`);
        }
      }
      const retries = controller.env(`${BALANCERS}HEALTH_CHECK_RETRIES`);
      if (retries?.get('value').text === '0') {
        report(retries, `The controller takes ${BALANCERS}HEALTH_CHECK_RETRIES=0 as not set.`, {
          remedy: 'Use 1 or more.',
          severity: 'warning',
        });
      }
      const zone = controller.env(`${BALANCERS}NETWORK_ZONE`);
      if (zone?.get('value').text && controller.envValue(`${BALANCERS}LOCATION`)) {
        report(zone, `${BALANCERS}LOCATION and ${BALANCERS}NETWORK_ZONE exclude each other.`, {
          remedy: 'Keep one.',
        });
      }
    }
  },
};
