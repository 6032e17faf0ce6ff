import { RENEWAL } from '../../src/model/renewal';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { ControlPlane, untilSlowly, vmSuite } from '../support/vm';

const DAY_SECONDS = 86_400;
/** etcd's peer port, etcd and the API server. */
const PORTS = [2380, 2379, 6443];

let controlPlane: ControlPlane;

const step = vmSuite('certificates', async (lab) => {
  controlPlane = new ControlPlane(lab);
  await controlPlane.restore();
});

/** Of the certificates that are being served, by the guest's clock. */
async function daysLeft(): Promise<number[]> {
  const seconds = await controlPlane.sh(`for port in ${PORTS.join(' ')}; do
      served=$(openssl s_client -connect ${controlPlane.address}:$port </dev/null 2>/dev/null || true)
      end=$(openssl x509 -noout -enddate <<<"$served")
      echo $(($(date -d "\${end#*=}" +%s) - $(date +%s)))
    done`);
  return seconds.split('\n').map((each) => Number(each) / DAY_SECONDS);
}

step('with the clock 11 months ahead, the timer renews the certificates', async () => {
  await controlPlane.sh(`systemctl is-active ${RENEWAL.timer}; date --set '+11 months'`);
  expect(Math.max(...(await daysLeft()))).toBeLessThan(35);

  // Its next turn is up to an hour away, and it does not count that by the clock.
  const since = controlPlane.console.length;
  await controlPlane.sh(`cd /run/systemd/system
    mkdir ${RENEWAL.timer}.d
    printf '[Timer]\\nOnActiveSec=1\\nAccuracySec=1\\n' >${RENEWAL.timer}.d/now.conf
    systemctl daemon-reload
    systemctl restart ${RENEWAL.timer}`);
  await controlPlane.untilConsole(
    new RegExp(`(Finished|Failed to start) ${RENEWAL.service}`),
    since,
  );
  expect(controlPlane.console.slice(since)).toContain(`Finished ${RENEWAL.service}`);
  expect(Math.min(...(await daysLeft()))).toBeGreaterThan(360);
});

step('two months later, when the old ones have expired, the control plane works', async () => {
  await controlPlane.sh("date --set '+2 months'");
  // The operator's clock has not moved, so kubectl must run in the guest.
  const kubectl = `kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig}`;
  await controlPlane.sh(`${kubectl} create deployment later --image none`);
  await untilSlowly('the controller-manager has made a pod, and the scheduler has seen it', () =>
    controlPlane.sh(
      `${kubectl} get pod -l app=later -o jsonpath={..conditions} | grep PodScheduled`,
    ),
  );
});
