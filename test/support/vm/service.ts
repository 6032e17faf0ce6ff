import { BUSYBOX_IMAGE, GREETING } from '../lab';
import { untilSlowly } from './until';
import { VmLab } from './vm-lab';

/** Starts a pod on a node, and waits until it reaches the Service on the control plane. */
export async function untilServiceAnswersOn(lab: VmLab, nodeName: string): Promise<void> {
  const name = `client-${nodeName}`;
  const containers = [{ name, image: BUSYBOX_IMAGE, command: ['sleep', '86400'] }];
  const spec = { nodeName, containers };
  await lab.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });
  await untilServiceAnswers(lab, name);
}

/** Waits until a pod reaches the Service `web` by name: through kube-proxy, and through CoreDNS. */
export async function untilServiceAnswers(lab: VmLab, pod = 'web'): Promise<void> {
  // The wget of Debian 12's BusyBox crashes on its own timeout option.
  const wget = ['timeout', '20', 'wget', '-qO', '-', 'http://web.default.svc.cluster.local.'];
  await untilSlowly(
    `the Service answers ${pod} by name`,
    async () => (await lab.kubectl(['exec', pod, '--', ...wget])) === GREETING,
  );
}
