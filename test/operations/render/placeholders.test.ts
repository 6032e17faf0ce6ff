import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import fc from 'fast-check';
import { load } from 'js-yaml';
import { ClusterProps, HostFile, HostFileProps } from '../../../src';
import { filled } from '../../../src/model/fill/fill';
import { Fill } from '../../../src/model/record';
import { awkwardText, SEEDED } from '../../support/arbitraries';
import { cli } from '../../support/project';
import { clusterWith, errorsOf, outputOf } from '../../support/synth';
import { Workspace } from '../../support/workspace';
import { planOf } from '../plan/support';

const P = '<secret:value.pw>';

function withFile(file: HostFileProps, props: Partial<ClusterProps> = {}) {
  const cluster = clusterWith(props);
  new HostFile(cluster, 'own', file);
  return cluster;
}

describe('synthesis', () => {
  test.each<[HostFileProps, Fill | undefined]>([
    [{ path: '/etc/default/agent', content: `TOKEN=${P}\n` }, 'env'],
    [{ path: '/etc/agent.env', content: `TOKEN=${P}\n` }, 'env'],
    [{ path: '/etc/default/a', content: `\ufeff#!/usr/bin/env bash\r\necho ${P}\r\n` }, 'shell'],
    [{ path: '/A.TOML', content: `a = "${P}"` }, 'toml'],
    [{ path: '/a.json', content: `{"a":"${P}"}` }, 'yaml-text'],
    [{ path: '/a', documents: [{ a: `Bearer ${P}` }] }, 'yaml'],
    [{ path: '/a', content: `password ${P}\n` }, 'text'],
    [{ path: '/a', content: `A=${P}\n`, format: 'env' }, 'env'],
    [{ path: '/a', content: `${P}\n`, format: 'verbatim' }, undefined],
  ])('%j is filled as %s', (file, fill) => {
    const record = outputOf(withFile(file)).record.hosts['cp-1'].files[file.path];
    expect([record.fill, record.mode]).toEqual([fill, fill ? '0600' : '0644']);
  });

  test.each<[RegExp, string, string, Partial<HostFileProps>?]>([
    [/"<secret:value.a b>" in \/a cannot be filled/, '/a', 'A=<secret:value.a b>'],
    [/"<secret:value.a\|base64>" in/, '/a', `${P} <secret:value.a|base64>`],
    [/prod\/own: this release cannot fill <secret:pw>/, '/a', 'A=<secret:pw>'],
    [/mode cannot be "0644"/, '/a', `a ${P}`, { mode: '0644' }],
    [/mode cannot be "0755"/, '/a.sh', `echo ${P}`, { mode: '0755' }],
    [/format cannot be "ini"/, '/a', '', { format: 'ini' as any }],
    [/EnvironmentFile=/, '/etc/systemd/system/a.service.d/b.conf', `Environment=A=${P}`],
    [/only in a script for sh or Bash/, '/a', `#!/usr/bin/python3\na = '${P}'`],
    [/inside \$\{\.\.\.\}/, '/a.sh', `echo "\${a:-${P}}"`],
    [/inside arithmetic/, '/a.sh', `echo $((${P}))`],
    [/never closed/, '/a.sh', `echo "${P}`],
    [/a backslash stands before it/, '/a.sh', `echo \\${P}`],
    [/a backslash stands before it/, '/a.toml', `a = "\\${P}"`],
    [/no escapes between/, '/a.toml', `a = '''${P}'''`],
    [/not of the form NAME=value/, '/a.env', `A=b"${P}"`],
    [/not of the form NAME=value/, '/a.env', `A=${P} # mine`],
    [/stand in double quotes/, '/a.yaml', `a: Bearer ${P}`],
    [/stand in double quotes/, '/a.yaml', `a: |\n  ${P}\n`],
  ])('refuses: %s', (message, file, content, more = {}) => {
    expect(() => withFile({ path: file, content, ...more })).toThrow(message);
  });

  test('refuses one in a key', () => {
    expect(() => withFile({ path: '/a', documents: [{ [P]: 1 }] })).toThrow('it is in a key');
  });

  test('the rules take a flag with one inside for unknown', () => {
    const extraArgs = { 'request-timeout': `${P}s` };
    expect(errorsOf(clusterWith({ apiServer: { extraArgs } }))).toEqual([]);
  });

  test('the estimate of user data leaves room for each value', () => {
    const estimate = (format: HostFileProps['format']): number => {
      const content = [...'abcdefghij'].map((name) => `<secret:value.${name}>`).join('\n');
      const cluster = withFile({ path: '/a', content, format }, { hosts: { userDataLimit: 1 } });
      try {
        return outputOf(cluster) && NaN;
      } catch (error) {
        return Number(/about (\d+) bytes/.exec(String(error))![1]);
      }
    };
    expect(estimate('text') - estimate('verbatim')).toBeGreaterThan(1400);
  });

  test('a plan shows the placeholder of a changed line', () => {
    const withToken = (content: string) => ({
      extend: (cluster: any) => new HostFile(cluster, 'a', { path: '/a.env', content }),
    });
    const plan = planOf(withToken('A=1\n'), withToken(`TOKEN=${P}\n`));
    expect(JSON.stringify(plan.changes)).toContain(`+TOKEN=${P}`);
  });
});

describe('values', () => {
  const fill = (kind: Fill, template: string, value: string): string =>
    filled('file', kind, template, () => value);

  test('stay text in YAML, JSON and URLs', () => {
    const property = fc.property(awkwardText, (value) => {
      const yaml = fill('yaml-text', `# ${P}\na: ${P} # b\nc:\n- ${P}\n- "d ${P}"\n`, value);
      expect(load(yaml)).toEqual({ a: value, c: [value, `d ${value}`] });
      expect(JSON.parse(fill('yaml-text', `{"a": "${P}"}`, value))).toEqual({ a: value });
      expect(load(fill('yaml', `a: b ${P}\n`, value))).toEqual({ a: `b ${value}` });
      const url = new URL(fill('text', 'http://a:<secret:value.pw|url>@b', value));
      expect([url.host, decodeURIComponent(url.password)]).toEqual(['b', value]);
    });
    fc.assert(property, SEEDED);
  });

  test('may have lines in plain text where the placeholder stands alone', () => {
    expect(fill('text', `a\n${P}\nb`, '1\n2')).toBe('a\n1\n2\nb');
  });

  test.each<[Fill, string, string]>([
    ['text', `a ${P}`, 'hunter2\n'],
    ['env', `A=${P}`, 'hunter2\0'],
    ['env', `A=${P}`, 'hunter2\uffff'],
    ['shell', `echo ${P}`, 'hunter2\0'],
  ])('are refused, and not shown, where %s cannot hold them', (kind, template, value) => {
    expect(() => fill(kind, template, value)).toThrow(/^file: <secret:value.pw> cannot be filled/);
    expect(() => fill(kind, template, value)).not.toThrow(/hunter2/);
  });
});

describe('the commands', () => {
  const workspace = new Workspace(fs.mkdtempSync(path.join(os.tmpdir(), 'fill-')), 'prod');
  const rendered = (file: string): string => path.join(workspace.tree('worker-1'), file);
  beforeAll(() =>
    workspace.synth((app) => {
      const cluster = clusterWith({ hosts: { beforeKubeadm: ['login <secret:value.hook>'] } }, app);
      new HostFile(cluster, 'env', { path: '/a.env', content: `TOKEN=${P}\r\n` });
      new HostFile(cluster, 'text', { path: '/netrc', content: `password ${P}\n` });
      new HostFile(cluster, 'docs', { path: '/docs', content: `a ${P}`, format: 'verbatim' });
    }),
  );
  afterAll(() => fs.rmSync(workspace.root, { recursive: true }));

  test('secrets lists the values, and render wants them', async () => {
    await expect(workspace.render()).rejects.toThrow(/Status 1[^]*values.pw is missing/);
    expect(workspace.secrets().values).toEqual({ pw: '', hook: '' });
    expect((await cli(['check', workspace.dist])).code).toBe(0);
  });

  test('render writes nothing if a file cannot hold a value', async () => {
    const refusal = /Status 1[^]*nothing was written[^]*netrc: <secret:value.pw> cannot be filled/;
    await expect(workspace.render({ pw: 'a\nb', hook: 'c' })).rejects.toThrow(refusal);
    expect(fs.existsSync(workspace.rendered)).toBe(false);
  });

  test('render fills them, for root only', async () => {
    await workspace.render({ pw: 'a b' });
    expect(fs.readFileSync(rendered('/a.env'), 'utf8')).toBe('TOKEN="a b"\n');
    expect(fs.readFileSync(rendered('/docs'), 'utf8')).toBe(`a ${P}`);
    expect(fs.statSync(rendered('/usr/local/sbin/before-kubeadm.sh')).mode & 0o777).toBe(0o700);
  });

  test('render refuses what an earlier release left unfilled', async () => {
    const { record } = workspace;
    record.hosts['worker-1'].files['/a.env'] = { mode: '0644' };
    fs.writeFileSync(path.join(workspace.dist, 'cluster.json'), JSON.stringify(record));
    await expect(workspace.render()).rejects.toThrow(/Status 2[^]*would reach the host unfilled/);
  });
});
