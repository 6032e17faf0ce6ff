// Whatever a secret holds, the program that reads its file gets it back as it is.
import * as fs from 'node:fs';
import * as path from 'node:path';
import fc from 'fast-check';
import { installDebian, unpackedDebian } from '../../../projenrc/programs/install';
import { runIsolated, scratchFolder } from '../../../projenrc/programs/isolated';
import { toToml } from '../../../src/constructs/host/toml';
import { filled } from '../../../src/model/fill/fill';
import { Fill } from '../../../src/model/record';
import { awkwardText, SEEDED } from '../../support/arbitraries';
import { HOSTILE_TEXT } from '../../support/hostile-text';

const P = '<secret:value.p>';
const PEM = '-----BEGIN KEY-----\nTUlJ+/==\n-----END KEY-----\n';
const VALUES = [
  ...[HOSTILE_TEXT, PEM, P, 'a\nEND\nb', '\ta', ' a ', '*', '~', '!a', '\\', '$&', '"""', '\u001b'],
  ...fc.sample(awkwardText, SEEDED).filter((value) => value !== ''),
];

/** A first Bash whose input is a socket takes itself for a remote login. */
const NO_BASHRC = { SHLVL: '2' };

const folder = scratchFolder();
beforeAll(() => installDebian(['systemd', 'python3', 'dash', 'libseccomp2']));
afterAll(() => fs.rmSync(folder, { recursive: true }));

/** One file for each value. */
function filesOf(fill: Fill, template: string, values = VALUES): string[] {
  return values.map((value, index) => {
    const file = path.join(folder, String(index));
    fs.writeFileSync(
      file,
      filled('test', fill, template, () => value),
    );
    return file;
  });
}

function outputOf(program: string, args: string[]): string {
  const { status, stdout, stderr } = runIsolated(program, args, { cwd: folder, env: NO_BASHRC });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

/** What each file prints when a shell runs `command` on it. */
function printedBy(shell: string, command: string, files: string[]): string[] {
  const loop = `for file; do (${command}); printf '\\0'; done`;
  return outputOf(shell, ['-euc', loop, 'sh', ...files])
    .split('\0')
    .slice(0, -1);
}

const withValue = (text: string, values = VALUES): string[] =>
  values.map((value) => text.replaceAll(P, () => value));

const POSIX: [string, string][] = [
  [`printf '[%s]' ${P} a${P}b ${P}${P}`, `[${P}][a${P}b][${P}${P}]`],
  [`printf '[%s]' "it's ${P}" 'a "${P}" \\' '\\${P}'`, `[it's ${P}][a "${P}" \\][\\${P}]`],
  [`printf '[%s]' \\' \\"${P} "\\"${P}\\\\" $${P} "$${P}"`, `[']["${P}]["${P}\\][$${P}][$${P}]`],
  [`# don't ${P}\na=${P}; printf %s "$a" a#'${P}' \${#}${P} # "`, `${P}a#${P}0${P}`],
  [`a="$(printf '[%s]' ${P} "${P}" '${P}')${P}"; printf %s "$a"`, `[${P}][${P}][${P}]${P}`],
  [`a="$(case a in b) ;; a) printf '[%s]' ${P};; esac)"; printf %s "$a" ${P}`, `[${P}]${P}`],
  [`printf %s $((1 << (1 + 1))) "\${no:-"}"}" \`echo a\` ${P}`, `4}a${P}`],
  [`cat <<END\n"'${P} \\$ $(printf '[%s]' ${P})\nEND\nprintf %s ${P}`, `"'${P} $ [${P}]\n${P}`],
  [`cat <<'END' | cat\n$a \`b\` \\${P}\\\n${P}\nEND`, `$a \`b\` \\${P}\\\n${P}\n`],
  [`cat <<-"A"; cat <<B\n\t$${P}\n\tA\nit's\nB\nprintf %s ${P}`, `$${P}\nit's\n${P}`],
  [`f() { (printf %s ${P}); }\nf`, P],
];
const BASH: [string, string][] = [
  [`printf %s $'\\'${P}\\t' $"${P}"`, `'${P}\t${P}`],
  [`cat <<<${P}; cat <<< "${P}"; cat <(printf %s ${P})`, `${P}\n${P}\n${P}`],
  [`a=(${P} b); ((1 << 1)); [[ \${a[0]} == ${P} ]] && printf %s \${#a[@]}`, '2'],
];

describe.each([
  ['bash', [...POSIX, ...BASH]],
  ['dash', POSIX],
])('%s', (shell, scripts) => {
  test.each(scripts)('runs %j', (script, expected) => {
    const files = filesOf('shell', `#!/bin/sh\n${script}\n`);
    expect(printedBy(shell, 'f=$file; set --; . "$f"', files)).toEqual(withValue(expected));
  });
});

describe.each([
  [`A=${P}`, P],
  [`A=--user a --token=${P} -v  `, `--user a --token=${P} -v`],
  [`A="it's \\"${P}\\\\${P}"`, `it's "${P}\\${P}`],
  [`A='"${P}\\${P}'`, `"${P}\\${P}`],
  [`# it's ${P}\nB="a\nC=b"\nA="one\n${P}"`, `one\n${P}`],
])('the environment file %j', (lines, expected) => {
  const template = `${lines}\nZ=last\n`;
  test('is read by systemd', () => {
    const reader = path.join(__dirname, 'systemd-environment.py');
    const read = JSON.parse(outputOf('python3', [reader, ...filesOf('env', template)]));
    const wanted = withValue(expected).map((A) => ({ A, Z: 'last' }));
    expect(read).toMatchObject(wanted);
  });

  test('is read by Bash', () => {
    const read = printedBy('bash', '. "$file"; printf %s "$A$Z"', filesOf('env', template));
    expect(read).toEqual(withValue(`${expected}last`));
  });
});

const TOML_TO_JSON = `import json, sys, tomllib
print(json.dumps([tomllib.load(open(file, 'rb')) for file in sys.argv[1:]]))`;

test("Python's TOML parser reads each kind of string", () => {
  const template = `# it's "${P}\na = ${P}\nb = ["\\"${P}", '\\"${P}'] # '\nc = """\n"${P}""""\n`;
  const read = JSON.parse(outputOf('python3', ['-c', TOML_TO_JSON, ...filesOf('toml', template)]));
  expect(read).toEqual(VALUES.map((a) => ({ a, b: [`"${a}`, `\\"${a}`], c: `"${a}"` })));
});

test.each(['bookworm', 'trixie', 'sid'])("the containerd of Debian's %s reads them", (suite) => {
  const containerd = path.join(unpackedDebian(['containerd', 'runc'], suite), 'usr/bin/containerd');
  const keys = VALUES.map((_, index) => `key${index}`);
  const headers = Object.fromEntries(keys.map((key) => [key, [`a <secret:value.${key}>`]]));
  const plugins = { 'io.containerd.grpc.v1.cri': { registry: { headers } } };
  const [config, dump] = ['config.toml', 'dump.toml'].map((name) => path.join(folder, name));
  const valueOf = (name: string): string => VALUES[keys.indexOf(name.replace('value.', ''))];
  fs.writeFileSync(
    config,
    filled('test', 'toml', toToml('test', { version: 2, plugins }), valueOf),
  );
  const { stdout } = runIsolated(containerd, ['--config', config, 'config', 'dump']);
  // containerd 1.x prints a DEL as it is, which TOML forbids.
  fs.writeFileSync(dump, stdout.replaceAll('\u007f', '\\u007f'));

  const [{ plugins: read }] = JSON.parse(outputOf('python3', ['-c', TOML_TO_JSON, dump]));
  const { registry } = read['io.containerd.cri.v1.images'] ?? read['io.containerd.grpc.v1.cri'];
  expect(keys.map((key) => registry.headers[key][0])).toEqual(withValue(`a ${P}`));
});
