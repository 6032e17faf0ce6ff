import { APPLY } from '../lab/commands';
import {
  BLANK_MACHINE,
  ControlPlane,
  describeCluster,
  Guest,
  untilServiceAnswersOn,
  VM_PATIENCE,
  VmLab,
  vmSuite,
} from '../support/vm';

let worker: Guest;

const step = vmSuite('apply', async (lab) => {
  await new ControlPlane(lab).restore();
  worker = new Guest(lab, BLANK_MACHINE);
  await worker.create('#cloud-config\n');
  worker.powerOn();
  await worker.untilConsole(/Cloud-init .* finished/);
  describeCluster(lab, [BLANK_MACHINE]);
});

function apply(lab: VmLab, flags = ''): Promise<string> {
  const command = `${APPLY} --timeout ${VM_PATIENCE / 1000} ${flags}`;
  return lab.operator.sh(command, { timeout: VM_PATIENCE });
}

step('apply joins a machine that has only ssh', async (lab) => {
  expect(await worker.sh('type -p containerd kubelet kubeadm || true')).toBe('');
  // A control plane that booted from user data does not keep the cluster's folder yet.
  await apply(lab, '--from previous');
  await untilServiceAnswersOn(lab, worker.name);
});

step('a second apply changes nothing', async (lab) => {
  expect(await apply(lab)).toMatch(/^No changes\.$/m);
});
