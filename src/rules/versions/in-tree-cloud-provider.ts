import { IN_TREE_UNTIL } from '../../upstream/cloud-controllers';
import { reportPerVersion } from '../per-version';
import { Rule } from '../rule';

export const IN_TREE_CLOUD_PROVIDER: Rule = {
  id: 'in-tree-cloud-provider',
  severity: 'error',
  breaks:
    'cloud-provider names an in-tree provider that this version does not include. The program exits.',
  fix: 'Set cloud-provider to "external", and run the cloud controller of that provider.',
  check(cluster, report) {
    for (const { name, flags } of cluster.programs) {
      const { value, at } = flags.get('cloud-provider') ?? {};
      if (at && value && value !== 'external') {
        const isGateOff = flags
          .items('feature-gates')
          .some(({ item }) => item === 'DisableCloudProviders=false');
        const minorsBehindGate = value === 'gce' ? 2 : 1;
        const until = (IN_TREE_UNTIL.get(value) ?? 0) + (isGateOff ? minorsBehindGate : 0);
        reportPerVersion(cluster, report, at, (minor) =>
          minor < until
            ? undefined
            : { message: `${name} 1.${minor} has no built-in cloud-provider "${value}".` },
        );
      }
    }
  },
};
