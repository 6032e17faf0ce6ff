import { commandsOn, outline, planOf } from './support';

/** Each name that begins with `vault` is a plugin. */
function keys(names: string, socket = '/run/kms/vault.sock') {
  const list = names.split(' ');
  const plugins = list.filter((name) => name.startsWith('vault')).map((name) => [name, { socket }]);
  return { security: { encryption: { keys: list, kms: Object.fromEntries(plugins) } } };
}
const CHECK = 'Check that each control plane has the socket of the new KMS plugin';

test.each([
  [
    'written with before all can read it',
    keys('key1'),
    keys('vault key1'),
    'encryption-key-unknown',
  ],
  ['in place of a key', keys('key1'), keys('vault'), 'encryption-key-dropped'],
  ['dropped while it writes', keys('vault key1'), keys('key1'), 'encryption-key-dropped'],
  ['dropped with all encryption', keys('vault'), { security: {} }, 'encryption-key-dropped'],
  ['renamed', keys('vault'), keys('vault2'), 'encryption-key-dropped'],
  ['moved', keys('vault'), keys('vault', '/run/kms/other.sock'), 'encryption-key-dropped'],
])('a plugin that is %s is refused', (_, before, after, id) => {
  expect(planOf(before, after).refusals).toMatchObject([{ id }]);
});

test('a new plugin must be there before any host changes, and needs no key', () => {
  const plan = planOf(keys('key1'), keys('key1 vault'));
  expect(outline(plan)[0]).toBe(CHECK);
  expect(commandsOn(plan, null).match(/-S \S*\/run\/kms\/vault\.sock/g)).toHaveLength(3);
  expect(commandsOn(plan, null)).not.toContain('--add-encryption-key');
  expect(plan.notes.join()).toContain("Back up the plugin's key");
  expect(plan.notUnderstood).toEqual([]);
});

test('the data moves after every API server writes with the plugin', () => {
  const steps = outline(planOf(keys('key1 vault'), keys('vault key1')));
  expect(steps).not.toContain(CHECK);
  expect(steps.at(-1)).toMatch(/^Re-encrypt secrets/);
});

test('the data moves before the plugin goes', () => {
  const plan = planOf(keys('key1 vault'), keys('key1'));
  expect(outline(plan).slice(0, 2)).toEqual([
    'cp-1: Take a snapshot of etcd',
    expect.stringMatching(/^Re-encrypt secrets/),
  ]);
  expect(plan.notes.join()).toContain('Keep its key');
});
