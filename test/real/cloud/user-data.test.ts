import fc from 'fast-check';
import { HOST_PATH } from '../../../src/model/host-paths';
import { toHostYaml } from '../../../src/core/yaml';
import { CLOUD_INIT, compressedMessage } from '../../../src/synth/host/cloud-init';
import { packedUserData } from '../../../src/synth/host/packed-user-data';
import { UserDataFile } from '../../../src/synth/host/user-data';
import { SEEDED } from '../../support/arbitraries';
import { cloudInitRoot, writeFiles } from '../../support/cloud-init';
import { HOSTILE_TEXT } from '../../support/hostile-text';
import { filesUnder } from '../../support/private-root';

/** The step of cloud-init that turns any form of user data into its parts. */
const UNPACK = `
import sys
from cloudinit import user_data, util
for part in user_data.UserDataProcessor(None).process(sys.stdin.buffer.read()).walk():
    if part.get_content_type() == "text/cloud-config":
        print(util.fully_decoded_payload(part), end="")
`;

test('cloud-init writes the files of user data that was compressed as a whole', async () => {
  const files = [
    { path: '/etc/own/plain', mode: '0600', text: 'plain\n' },
    { path: '/etc/own/wide', mode: '0644', text: 'ü日本\n' },
  ];
  const message = compressedMessage(files);

  const root = cloudInitRoot();
  try {
    root.write('/root/message', message);
    await writeFiles(root, await root.sh(`/usr/bin/python3 -c '${UNPACK}' </root/message`));
    expect(await root.sh('cat /etc/own/plain /etc/own/wide')).toBe('plain\nü日本\n');
  } finally {
    root.remove();
  }
}, 300_000);

test.each(['zlib', 'lzma'] as const)(
  'cloud-init takes user data that %s packed, which writes any text and runs the script',
  async (compressor) => {
    const awkward = fc.constantFrom(
      "'",
      '\\',
      '\r',
      '\n',
      '\0',
      '1',
      '"',
      '\f',
      '\u2028',
      '日',
      '😀',
    );
    const texts = [
      HOSTILE_TEXT,
      ...fc.sample(fc.string({ unit: awkward }), { ...SEEDED, numRuns: 300 }),
    ];
    const files = [
      ...texts.map((text, index) => ({ path: `/etc/own/${index}`, mode: '0600', text })),
      { path: '/etc/owned', mode: '0640', owner: 'root:adm', text: '' },
      {
        path: HOST_PATH.bootstrapScript,
        mode: '0755',
        text: '#!/bin/sh\nstat -c "%a %G" /etc/owned\n',
      },
    ];
    const root = cloudInitRoot();
    try {
      root.write('/root/user-data', packedUserData(files, compressor));
      const printed = await root.sh(`cloud-init schema --config-file /root/user-data >&2
        cloud-init --file /root/user-data single --name runcmd --frequency always >&2
        /var/lib/cloud/instances/*/scripts/runcmd`);

      expect(printed).toBe('640 adm\n');
      const written = filesUnder(root.path('/etc/own'));
      expect(texts.map((_, index) => written.get(`/${index}`))).toEqual(
        texts.map((text) => ({ content: Buffer.from(text), mode: 0o600 })),
      );
    } finally {
      root.remove();
    }
  },
  300_000,
);

test.each<[string, (files: UserDataFile[]) => string, string]>([
  ['readable', (files) => CLOUD_INIT.fitted(files, undefined), 'ü日本'],
  ['compressed', compressedMessage, 'on'],
  ['not compressed after all', compressedMessage, 'ü日本'],
  ['packed', (files) => packedUserData(files, 'zlib'), 'ü日本'],
])(
  "cloud-init carries out the user's own cloud-config, and then ours, in the %s form",
  async (_, formOf, word) => {
    const own = {
      bootcmd: ['echo boot >/etc/order'],
      write_files: [{ path: '/etc/theirs', content: `${word}\n\n` }],
      runcmd: ['echo command >>/etc/order\n\n'],
    };
    const script = '#!/bin/sh\ncat /etc/order /etc/theirs\n';
    const root = cloudInitRoot();
    try {
      const userData = formOf([
        { path: HOST_PATH.cloudConfig, mode: '0644', text: toHostYaml(own) },
        { path: HOST_PATH.bootstrapScript, mode: '0755', text: script },
      ]);
      root.write('/root/message', userData);
      const printed = await root.sh(`/usr/bin/python3 -c '${UNPACK}' </root/message >/root/user-data
        cloud-init schema --config-file /root/user-data >&2
        for name in bootcmd write_files runcmd; do
          cloud-init --file /root/user-data single --name $name --frequency always >&2
        done
        /var/lib/cloud/instances/*/scripts/runcmd`);
      expect(printed).toBe(`boot\ncommand\n${word}\n\n`);
    } finally {
      root.remove();
    }
  },
  300_000,
);
