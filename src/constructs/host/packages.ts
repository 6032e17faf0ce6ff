import { ErrorContext } from '../../core/errors';
import { HOST_PATH } from '../../model/host-paths';
import { HostSetup } from '../../synth/host/draft';
import { BootstrapStep, scriptFile } from '../../synth/host/script';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { DEBIAN } from './debian';
import { beforeInstalling } from './hooks';
import { PackageNeeds } from './os-family';

const INSTALL_PACKAGES: BootstrapStep = {
  phase: 'packages',
  name: 'install_packages',
  firstBootOnly: true,
  body: `
[[ ! -e $STATE/packages.done && ! -e ${DEFAULT_PATH.kubeletKubeconfig} ]] || return 0
retry "install the packages" ${HOST_PATH.installPackages}
touch "$STATE/packages.done"`,
};

/** Installs packages on a new host. On one that runs, only an upgrade plan may move them. */
export function packageSetup(place: ErrorContext, needs: PackageNeeds): HostSetup {
  const os = DEBIAN;
  const kubernetes = needs.isNode ? ['kubeadm', 'kubelet', 'kubectl'] : ['kubelet'];
  const packages = os.packages(place, needs);
  const purpose = `Installs and holds the named Kubernetes packages at ${needs.version.text}, or all that this host needs.`;
  const script = scriptFile(
    HOST_PATH.installPackages,
    purpose,
    beforeInstalling(needs.options) + os.installScript(place, needs, kubernetes, packages),
  );
  return { files: [script], steps: [INSTALL_PACKAGES], packages };
}
