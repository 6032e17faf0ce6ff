import { isReady } from '../support/lab';
import {
  containerd2Version,
  ControlPlane,
  Guest,
  POOL,
  POOL_MACHINE,
  REGISTRY,
  untilServiceAnswersOn,
  untilSlowly,
  userData,
  vmSuite,
} from '../support/vm';

let worker: Guest;

const step = vmSuite('company-worker', async (lab) => {
  await new ControlPlane(lab).restore();
  worker = new Guest(lab, POOL_MACHINE);
  await worker.create(await userData(lab, POOL));
  worker.powerOn();
  await worker.untilConsole(/bootstrap: done/);
});

step(
  'a machine of the pool is Ready, on containerd 2 and at the address that it found',
  async (lab) => {
    await untilSlowly('it is Ready', async () => isReady(await lab.get('node', worker.name)));
    const { status } = await lab.get('node', worker.name);
    expect(status.nodeInfo.containerRuntimeVersion).toContain(`//${containerd2Version()}`);
    expect(status.addresses).toEqual([
      { type: 'InternalIP', address: POOL_MACHINE.otherAddress },
      { type: 'Hostname', address: worker.name },
    ]);
    expect(await worker.sh('apt-mark showhold')).toContain('containerd.io');
  },
);

step('a pod there reaches a Service by name', async (lab) => {
  await untilServiceAnswersOn(lab, worker.name);
});

step('its packages and images came through the proxy, the images after a login', async (lab) => {
  expect(lab.log('proxy')).toMatch(/GET http:\S+\/kubeadm_/);
  expect(lab.log('proxy')).toMatch(/GET http:\S+\/containerd\.io_/);
  expect(lab.log('server')).toMatch(/^443 127\.0\.0\.1 200 GET \/v2\/kube-proxy\/blobs\//m);
  expect(lab.log('server')).not.toMatch(/^80 (?!10\.77\.0\.11 ).* \/v2\//m);
  // The API, for one, is reached directly.
  const tunnels = new Set(lab.log('proxy').match(/(?<=: CONNECT )\S+/g));
  expect([...tunnels]).toEqual([`${REGISTRY}:443`]);
});
