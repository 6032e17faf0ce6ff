import { spawn } from 'node:child_process';
import { Connections } from '../../../src/operations/remote/connections';

const ROOT_SHELL = 'id() { echo 0; }; eval "$(cat)"';

/** `login` is a local script that stands in for ssh and the host. */
function ask(login: string, commands: Record<string, string>) {
  const connections: Connections = Object.create(Connections.prototype);
  connections.start = () => {
    const child = spawn('sh', ['-c', login]);
    // As in the real one: a login may end before it has read its input.
    child.stdin.on('error', () => {});
    return child;
  };
  return connections.ask({ host: 'w-1', login: {} }, commands);
}

test('each answer is what its command printed, and nothing that the login did', async () => {
  const answers = await ask(`echo Welcome; ${ROOT_SHELL}; echo Goodbye`, {
    lines: "printf 'a\\r\\n\\n'",
    unended: "printf '日本'",
    binary: "printf '\\346'",
    failing: 'secret=1; echo half; echo oops >&2; exit 3',
    apart: 'printf %s "$secret"; cat # a comment',
  });
  expect(answers).toEqual({
    lines: 'a\r\n\n',
    unended: '日本',
    binary: '\ufffd',
    failing: 'half\n',
    apart: '',
  });
});

test.each([
  ['echo Please login as the user admin', 'runs something other than the command'],
  ['id() { echo 0; }; eval "$(sed \\$d)"', 'runs something other than the command'],
  ['id() { echo 1000; }; eval "$(cat)"', 'is not root there'],
])('a login that runs %j is refused', async (login, message) => {
  await expect(ask(login, { name: 'uname -n' })).rejects.toThrow(message);
});
