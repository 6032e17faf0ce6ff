import * as fs from 'node:fs';
import { stringUnions, UNIONS_BASELINE } from '../projenrc/api-unions';

test('no union of strings in the API has lost a member that was released', () => {
  const released: Record<string, string[]> = JSON.parse(fs.readFileSync(UNIONS_BASELINE, 'utf8'));
  const current = stringUnions();
  expect(released['KubeProxyOptions.mode']).toContain('ipvs');
  const lost = Object.entries(released).flatMap(([name, members]) =>
    members
      .filter((member) => !current[name]?.includes(member))
      .map((member) => `${name}: ${member}`),
  );
  expect(lost).toEqual([]);
}, 120_000);
