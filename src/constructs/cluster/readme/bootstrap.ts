import { hostPort } from '../../../core/address';
import { markdownCode, markdownText } from '../../../core/markdown';
import { listed } from '../../../core/wording';
import { ADD_ONS_UNIT } from '../../../model/helm';
import { HOST_PATH } from '../../../model/host-paths';
import { APPLICATION_FILE } from '../../../model/layout';
import { Instruction } from '../../../synth/assembly';
import { DeclaredHost } from '../../../synth/host/host';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { factsOf } from '../../../upstream/minors';
import { commandsOf, pathsOf } from './commands';
import { Description, hostsOf, ssh, Task } from './description';

const MAX_HOSTS = 12;
const UNPACK = 'tar -C / -xf - --no-same-owner --no-overwrite-dir --keep-directory-symlink';
const ARGO_CD = 'https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml';

/** The steps from nothing to Argo CD or, for a cluster that runs, to one more host. */
export function bootstrapTasks(cluster: Description): Task[] {
  return cluster.props.initialized ? addingAHost(cluster) : fromNothing(cluster);
}

/** What takes the place of `apply` in those steps. */
export function bootstrapTasksByHand(cluster: Description): Task[] {
  return cluster.props.initialized ? addingAHostByHand(cluster) : fromNothingByHand(cluster);
}

function fromNothing(cluster: Description): Task[] {
  const { assembly, props } = cluster;
  const { dist, secrets } = pathsOf(cluster);
  const values = Object.entries(assembly.values).map(
    ([name, purpose]) => `\n- ${markdownCode(name)}: ${markdownText(purpose)}`,
  );
  const staged = (stage: Instruction['stage']): Task[] =>
    assembly.instructions.filter((each) => each.stage === stage);
  const { apply, status, kubeconfig } = commandsOf(cluster);
  // kubeadm made this group in the release that brought super-admin.conf.
  const admins = factsOf(cluster.version).superAdminKubeconfig
    ? 'kubeadm:cluster-admins'
    : 'system:masters';
  const pools =
    hostsOf(cluster, 'pool').length > 0 ? " Start a pool's machines by hand, as below." : '';
  return [
    ...endpointTask(cluster),
    ...staged('before-boot'),
    {
      text: `Create the secrets. The file holds the CAs: store it safely, outside git or encrypted.${values.length > 0 ? ` Then fill in its \`values\`:${values.join('')}` : ''}`,
      commands: [
        `printf '%s\\n' '*.secrets.yaml' '*.kubeconfig' rendered snapshot.db >>.gitignore`,
        `npx cdk8s-kubeadm secrets ${dist} --out ${secrets}`,
      ],
    },
    ...(props.argoCd ? [{ text: 'Commit `dist` and push it, for Argo CD to find.' }] : []),
    { text: `Bring the hosts up, over ssh.${pools}`, commands: [apply] },
    kubeconfigTask(cluster, `${kubeconfig} --user admin --group ${admins}`),
    ...(assembly.facts.cni
      ? []
      : [{ text: 'Install a CNI for the pod range above. No node is Ready without one.' }]),
    ...staged('after-boot'),
    {
      text: 'Wait for the nodes.',
      commands: ['kubectl wait --for=condition=Ready node --all --timeout=10m', status],
    },
    ...addOnTask(cluster),
    ...(props.argoCd ? [] : [argoCdTask(cluster)]),
    {
      text: 'Set `initialized: true` on the cluster and synthesize. Apply that, which removes the files that create a cluster from the first control plane, and commit. Every later change goes the same way.',
      commands: [apply],
    },
  ];
}

function fromNothingByHand(cluster: Description): Task[] {
  const first = hostsOf(cluster, 'control-plane')[0];
  return [
    renderTask(cluster),
    startTask(cluster, hostsOf(cluster, 'etcd', 'control-plane', 'worker', 'pool')),
    {
      text: 'If the first control plane booted from user data, collect the service-account key and the front-proxy CA that kubeadm made. A restore on blank machines needs them.',
      commands: [commandsOf(cluster).fetchKeys],
    },
    kubeconfigTask(cluster, ssh(first, `cat ${DEFAULT_PATH.adminKubeconfig}`)),
    {
      text: 'For `initialized: true` and every later change, synthesize and run the steps of this plan before you commit.',
      commands: [`npx cdk8s-kubeadm plan HEAD ${pathsOf(cluster).dist}`],
    },
  ];
}

function addingAHost(cluster: Description): Task[] {
  const { apply, status } = commandsOf(cluster);
  return [
    {
      text: "Add the host to the description and synthesize. Start a pool's machines by hand, as below.",
    },
    { text: 'Apply the change, and commit.', commands: [apply, status] },
    ...cluster.assembly.instructions,
  ];
}

function addingAHostByHand(cluster: Description): Task[] {
  const { dist, secrets } = pathsOf(cluster);
  const first = hostsOf(cluster, 'control-plane')[0];
  const uploadAndRun = copyAndRun(
    cluster,
    first,
    `${HOST_PATH.kubeadmPhase} bootstrap-token --skip-token-print && ${HOST_PATH.kubeadmPhase} upload-certs --upload-certs --skip-certificate-key-print`,
  );
  return [
    {
      text: 'Add the host to the description and synthesize. For a named host, `cdk8s-kubeadm plan` gives the exact steps.',
    },
    {
      text: 'Renew the bootstrap token, which lasts a day.',
      commands: [`npx cdk8s-kubeadm secrets ${dist} --out ${secrets} --renew-token`],
    },
    renderTask(cluster),
    {
      text: 'On a control plane that runs, publish the token and, for two hours, the certificates that a new control plane needs.',
      commands: [uploadAndRun],
    },
    startTask(cluster, hostsOf(cluster, 'pool')),
  ];
}

function endpointTask({ props, endpoint }: Description): Task[] {
  const isOwnAddress = props.controlPlane.some(({ address }) => address === endpoint.host);
  if (props.kubeVip || props.controlPlaneEndpoint === undefined || isOwnAddress) {
    return [];
  }
  const address = markdownCode(hostPort(endpoint.host, endpoint.port));
  return [
    {
      text: `Make ${address} pass TCP through to the control planes' API port. It must exist before the first one boots.`,
    },
  ];
}

function kubeconfigTask({ assembly }: Description, print: string): Task {
  const file = `${assembly.name}.kubeconfig`;
  return {
    text: "Get an admin's kubeconfig.",
    commands: [`(umask 077 && ${print} >${file})`, `export KUBECONFIG=$PWD/${file}`],
  };
}

function renderTask(cluster: Description): Task {
  const { dist, secrets, rendered } = pathsOf(cluster);
  return {
    text: 'Fill the secrets in. Keep `rendered` out of git.',
    commands: [`npx cdk8s-kubeadm render ${dist} --secrets ${secrets} --out ${rendered}`],
  };
}

function startTask(cluster: Description, hosts: DeclaredHost[]): Task {
  const { rendered } = pathsOf(cluster);
  const userData = [...cluster.assembly.hosts.values()].some((host) => host.userData)
    ? ` Instead, you can create a machine with ${markdownCode(`${rendered}/cloud-init/<name>.yaml`)} as its user data. That suits workers: pods can often read user data, and that of other hosts holds the cluster's keys.`
    : '';
  const lines = hosts
    .slice(0, MAX_HOSTS)
    .map((host) => `${copyAndRun(cluster, host, HOST_PATH.bootstrapScript)} &`);
  const more =
    hosts.length > MAX_HOSTS ? [`# Likewise for the other ${hosts.length - MAX_HOSTS} hosts.`] : [];
  return {
    text: `Start the hosts, in any order. Copy each one's files and run ${markdownCode(HOST_PATH.bootstrapScript)}.${userData}`,
    commands: hosts.length > 0 ? [...lines, ...more, 'wait'] : undefined,
  };
}

function copyAndRun(cluster: Description, host: DeclaredHost, command: string): string {
  const folder = `${pathsOf(cluster).rendered}/hosts/${host.name}`;
  return `tar -C ${folder} -cf - . | ${ssh(host, `${UNPACK} && ${command}`)}`;
}

function addOnTask(cluster: Description): Task[] {
  const names = cluster.assembly.addOns.map(({ release }) => markdownCode(release.name));
  const first = hostsOf(cluster, 'control-plane')[0];
  const task = {
    text: `The first control plane installs ${listed(names)} by itself, and keeps trying while a chart waits for a worker. Go on once its log ends in "The add-ons are installed."`,
    commands: [ssh(first, `journalctl -u ${ADD_ONS_UNIT} -n 20 --no-pager`)],
  };
  return names.length > 0 ? [task] : [];
}

function argoCdTask(cluster: Description): Task {
  const { dist } = pathsOf(cluster);
  const hasApplication = cluster.assembly.files.has(APPLICATION_FILE);
  const point = hasApplication
    ? 'Commit `dist` and apply the Application.'
    : `Commit \`dist\` and point an Application at ${markdownCode(`${dist}/manifests`)}, with server-side apply.`;
  return {
    text: `Install Argo CD, unless one elsewhere serves this cluster. It needs a node without taints. ${point}`,
    commands: [
      'kubectl create namespace argocd',
      `kubectl apply --namespace argocd --server-side --filename ${ARGO_CD}`,
      ...(hasApplication ? [`kubectl apply --filename ${dist}/argocd`] : []),
    ],
  };
}
