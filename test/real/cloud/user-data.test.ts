import { CLOUD_INIT } from '../../../src/synth/host/cloud-init';
import { cloudInitRoot, writeFiles } from '../../support/cloud-init';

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
  const message = CLOUD_INIT.fitted(files, 1);
  expect(message).toMatch(/^MIME-Version/);

  const root = cloudInitRoot();
  try {
    root.write('/root/message', message);
    await writeFiles(root, await root.sh(`/usr/bin/python3 -c '${UNPACK}' </root/message`));
    expect(await root.sh('cat /etc/own/plain /etc/own/wide')).toBe('plain\nü日本\n');
  } finally {
    root.remove();
  }
}, 300_000);
