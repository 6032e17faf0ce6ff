import { ControlPlane, vmSuite } from '../support/vm';

let controlPlane: ControlPlane;

const step = vmSuite('first-boot', async (lab) => {
  controlPlane = new ControlPlane(lab);
});

step('cloud-init starts the package step, and the power is cut in the middle of dpkg', async () => {
  await controlPlane.cutDuringPackages();
  expect(controlPlane.console).not.toContain('Setting up kubeadm');
});

step(
  'the next boot finishes the packages, and the power is cut in the middle of init',
  async () => {
    await controlPlane.cutDuringInit();
    // dpkg found the package half installed.
    expect(controlPlane.console).toMatch(/Unpacking kubeadm \S+ over /);
    expect(controlPlane.console).not.toContain('initialized successfully');
  },
);

step('the boot after that finishes init, and a Service answers by name', async () => {
  await controlPlane.finishFirstBoot();
  const [beforeDone] = controlPlane.console.split('bootstrap: done');
  expect(beforeDone).toContain('initialized successfully');
  expect(beforeDone).not.toMatch(/Setting up kubeadm|Accepted publickey/);
  expect(controlPlane.console).toContain('Accepted publickey');
});
