import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { Started } from '../../projenrc/programs/isolated';
import { Lab, labSuite, PATIENCE, until } from '../support/lab';

const HOST = { name: 'one', address: '10.77.0.11', role: 'etcd' } as const;

function leftovers(folder: string): string[] {
  const cgroups = `find /sys/fs/cgroup -name '${path.basename(folder)}-*' -prune 2>/dev/null; true`;
  const found = execSync(cgroups, { encoding: 'utf8' }).split('\n');
  return [...found, folder].filter((file) => fs.existsSync(file));
}

test(
  'a host changes nothing on the machine, and a lab that passed leaves nothing',
  async () => {
    const settings = 'cat /proc/sys/vm/overcommit_memory /proc/sys/net/ipv4/ip_default_ttl';
    const machine = () => execSync(`${settings}; hostname; ls /usr/share/lab /etc/lab 2>&1; true`);
    const before = `${machine()}`;
    const lab = await Lab.start('shield');
    try {
      const [host] = await lab.addHosts([HOST]);
      await host.sh('sysctl -w vm.overcommit_memory=1 net.ipv4.ip_default_ttl=77');
      await lab.operator.sh(`ssh root@${HOST.address} touch /usr/share/lab /etc/lab`);
      await host.updateTree(path.join(__dirname, '../support/lab/units'));
      await host.sh('ls /usr/share/lab /etc/lab /kubelet.service');

      expect(`${machine()}`).toBe(before);
      expect(await host.sh('findmnt -no OPTIONS /proc/sys')).toMatch(/^ro,/);
      expect(await lab.operator.sh('ip route show default; ip -6 route show default')).toBe('');
      expect(await lab.operator.sh('ip -br link | grep -o "^[a-z]*"')).toBe('lo\nbr\nhost');
      expect(leftovers(lab.folder).length).toBeGreaterThan(1);
    } finally {
      await lab.stop();
    }
    expect(leftovers(lab.folder)).toEqual([]);
    expect(fs.existsSync(lab.keptLogs)).toBe(false);
  },
  2 * PATIENCE,
);

test(
  'when the test process is killed, the lab goes and the logs stay',
  async () => {
    const program = `
      require('${path.join(__dirname, '../support/lab')}').Lab.start('killed').then(async (lab) => {
        const [host] = await lab.addHosts([${JSON.stringify(HOST)}]);
        await host.sh('echo last words | systemd-cat; until journalctl | grep last.words; do :; done');
        console.log(JSON.stringify([lab.folder, lab.keptLogs]));
        process.kill(process.pid, 'SIGKILL');
      });`;
    const command = [process.execPath, '--require', require.resolve('tsx/cjs'), '-e', program];
    const { output } = await new Started(command, { env: process.env as any }).ended;
    expect(output).toMatch(/^\["/);
    const [folder, logs] = JSON.parse(output);

    // A cgroup can be removed only once its processes have ended.
    await until('the lab is gone', () => leftovers(folder).length === 0);
    expect(fs.readFileSync(`${logs}/one.1/journal.log`, 'utf8')).toContain('last words');
    fs.rmSync(logs, { recursive: true });
  },
  2 * PATIENCE,
);

describe('a host', () => {
  const labTest = labSuite('host', async (lab) => {
    await lab.addHosts([HOST]);
  });

  labTest('lets root in, by name, on both ports and through a jump host', async ({ operator }) => {
    const jump = `Host behind\n HostName 127.0.0.1\n Port 2222\n User admin\n ProxyJump one\n`;
    fs.appendFileSync(operator.sshConfig, jump);
    const { output } = await operator.run(`ssh one 'echo $USER $0 \${PATH%%:*}'
      ssh -p 2222 ${HOST.address} hostname
      ssh behind id -un`);
    expect(output).toBe('root bash /usr/local/sbin\none\nadmin\n');
  });

  labTest('gives admin the sudo that its sudoers file grants', async (lab) => {
    const asAdmin = () =>
      lab.operator.run(`ssh admin@one 'echo $0; sudo -n id -un && sudo -n printenv PATH'`);
    expect((await asAdmin()).output).toMatch(/^sh\nroot\n\/usr\/local\/sbin:\S+\n$/);

    await lab.host('one').write('/etc/sudoers.d/admin', 'admin ALL=(ALL) ALL\n', '0440');
    expect((await asAdmin()).output).toContain('sudo: a password is required');
  });

  for (const how of ['systemctl reboot', 'a power cycle']) {
    labTest(`keeps its files and starts its enabled units after ${how}`, async (lab) => {
      const host = lab.host('one');
      const kept = `{/etc,/var,/usr,/usr/local,/root,/home,/opt}/'${how}'`;
      const unit = `[Service]\nExecStart=sleep infinity\n[Install]\nWantedBy=multi-user.target\n`;
      await host.write('/etc/systemd/system/enabled.service', unit);
      await host.sh(`touch ${kept} /run/lost
        systemctl enable enabled.service
        systemctl stop enabled.service
        systemd-run --unit transient sleep infinity
        sysctl -w net.ipv4.ip_forward=1`);
      const boot = await host.bootId();

      if (how === 'a power cycle') {
        await host.powerCycle();
      } else {
        await lab.operator.run('ssh one systemctl reboot');
        await host.untilUp(boot);
      }

      expect(await host.bootId()).not.toBe(boot);
      await lab.operator.sh(`ssh one "ls ${kept} && test ! -e /run/lost"`);
      await until('the enabled unit runs', () => host.sh('systemctl is-active enabled.service'));
      expect(await host.sh('pgrep --count -x sleep; sysctl -n net.ipv4.ip_forward')).toBe('1\n1');
      // Bit 22 is CAP_SYS_BOOT.
      const limit = await lab.operator.sh(`ssh one grep CapBnd /proc/self/status | cut -f 2`);
      expect(BigInt(`0x${limit}`).toString(2).at(-23)).toBe('0');
    });
  }
});
