import { hostPort } from '../../../core/address';
import { markdownCode, markdownText } from '../../../core/markdown';
import { HOST_PATH } from '../../../model/host-paths';
import { APPLICATION_FILE } from '../../../model/layout';
import { Instruction } from '../../../synth/assembly';
import { DeclaredHost } from '../../../synth/host/host';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { Description, hostsOf, ssh, Task } from './description';

const MOST_HOSTS = 12;
const UNPACK = 'tar -C / -xf - --no-same-owner --no-overwrite-dir --keep-directory-symlink';
const ARGO_CD = 'https://raw.githubusercontent.com/argoproj/argo-cd/stable/manifests/install.yaml';

/** The steps from nothing to Argo CD or, for a cluster that runs, to one more host. */
export function bootstrapTasks(cluster: Description): Task[] {
  return cluster.props.initialized ? addingAHost(cluster) : fromNothing(cluster);
}

function fromNothing(cluster: Description): Task[] {
  const { assembly, props } = cluster;
  const { dist, secrets } = pathsOf(cluster);
  const values = Object.entries(assembly.values).map(
    ([name, purpose]) => `\n- ${markdownCode(name)}: ${markdownText(purpose)}`,
  );
  const staged = (stage: Instruction['stage']): Task[] =>
    assembly.instructions.filter((each) => each.stage === stage);
  const first = hostsOf(cluster, 'control-plane')[0];
  const hosts = hostsOf(cluster, 'etcd', 'control-plane', 'worker', 'pool');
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
    renderTask(cluster),
    startTask(cluster, hosts),
    {
      text: "Fetch the admin's kubeconfig.",
      commands: [
        `(umask 077 && ${ssh(first, `cat ${DEFAULT_PATH.adminKubeconfig}`)} >${assembly.name}.kubeconfig)`,
        `export KUBECONFIG=$PWD/${assembly.name}.kubeconfig`,
      ],
    },
    ...(props.cni
      ? []
      : [{ text: 'Install a CNI for the pod range above. No node is Ready without one.' }]),
    ...staged('after-boot'),
    {
      text: 'Wait for the nodes.',
      commands: ['kubectl wait --for=condition=Ready node --all --timeout=10m'],
    },
    argoCdTask(cluster),
    {
      text: 'Set `initialized: true` on the cluster and synthesize. Run the steps of this plan, which take the founding files off the first control plane, and commit.',
      commands: [`npx cdk8s-kubeadm plan HEAD ${dist}`],
    },
  ];
}

function addingAHost(cluster: Description): Task[] {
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
    ...cluster.assembly.instructions,
  ];
}

function pathsOf({ assembly }: Description): { dist: string; secrets: string; rendered: string } {
  return {
    dist: `dist/${assembly.name}`,
    secrets: `${assembly.name}.secrets.yaml`,
    rendered: `rendered/${assembly.name}`,
  };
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
    .slice(0, MOST_HOSTS)
    .map((host) => `${copyAndRun(cluster, host, HOST_PATH.bootstrapScript)} &`);
  const more =
    hosts.length > MOST_HOSTS
      ? [`# Likewise for the other ${hosts.length - MOST_HOSTS} hosts.`]
      : [];
  return {
    text: `Start the hosts, in any order. Copy each one's files and run ${markdownCode(HOST_PATH.bootstrapScript)}.${userData}`,
    commands: hosts.length > 0 ? [...lines, ...more, 'wait'] : undefined,
  };
}

function copyAndRun(cluster: Description, host: DeclaredHost, command: string): string {
  const folder = `${pathsOf(cluster).rendered}/hosts/${host.name}`;
  return `tar -C ${folder} -cf - . | ${ssh(host, `${UNPACK} && ${command}`)}`;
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
