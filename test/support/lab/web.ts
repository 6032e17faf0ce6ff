import { BUSYBOX_IMAGE } from './host';
import { Shell } from './shell';
import { Site } from './site';
import { until } from './until';

const SERVICE_ADDRESS = '10.96.0.80';
export const GREETING = 'hello from the lab';

/** Starts a pod named `web` behind a Service. It meets the restricted Pod Security level. */
export async function startWeb(lab: Site): Promise<void> {
  const serve = `echo ${GREETING} | tee /tmp/index.html; exec httpd -f -p 8080 -h /tmp`;
  const metadata = { name: 'web', labels: { app: 'web' } };
  const container = {
    name: 'web',
    image: BUSYBOX_IMAGE,
    command: ['sh', '-c', serve],
    securityContext: {
      runAsNonRoot: true,
      runAsUser: 65534,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    },
  };
  const tolerations = [{ key: 'node-role.kubernetes.io/control-plane' }];
  const pod = { containers: [container], tolerations, terminationGracePeriodSeconds: 0 };
  const ports = [{ port: 80, targetPort: 8080 }];
  const service = { clusterIP: SERVICE_ADDRESS, selector: metadata.labels, ports };
  // A pod is refused until the controller-manager has made the namespace's service account.
  await until('the web pod is accepted', () =>
    lab.apply(
      { apiVersion: 'v1', kind: 'Pod', metadata, spec: pod },
      { apiVersion: 'v1', kind: 'Service', metadata, spec: service },
    ),
  );
}

export async function untilWebAnswers(from: Pick<Shell, 'name' | 'sh'>): Promise<void> {
  await until(
    `the Service answers on ${from.name}`,
    async () => (await from.sh(`curl -sSf -m 3 http://${SERVICE_ADDRESS}`)) === GREETING,
  );
}
