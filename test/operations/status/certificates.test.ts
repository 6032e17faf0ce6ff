import { certificateProblems } from '../../../src/operations/status/certificates';
import { folderOf, hostOf } from '../remote/support';

test.each([
  [undefined, 'apiserver', 31, 0],
  [undefined, 'apiserver', 29, 1],
  ['48h', 'apiserver', 0.5, 0],
  ['48h', 'apiserver', 0.3, 1],
  ['48h', 'ca', 29, 1],
])(
  'with a validity of %s, %s.crt with %d days left makes %i problems',
  (validity, stem, daysLeft, problems) => {
    const folder = folderOf({ clusterConfig: { certificateValidityPeriod: validity } });
    const certificates = [{ path: `/etc/kubernetes/pki/${stem}.crt`, daysLeft }];
    expect([
      ...certificateProblems(folder.model, hostOf(folder, 'cp-1'), certificates),
    ]).toHaveLength(problems);
  },
);
