// The bootstrap steps that run `kubeadm init` and `kubeadm join`. Both resume after a failed or
// interrupted attempt, and neither ever resets a host.
import { posix } from 'node:path';
import { Endpoint, hostPort, parseEndpoint } from '../../core/address';
import { memoize } from '../../core/memoize';
import { shellWord, shellWords } from '../../core/shell';
import { findsOwnAddress } from '../../model/host';
import { HOST_PATH } from '../../model/host-paths';
import { isInFolder } from '../../model/layout';
import { HostDraft } from '../../synth/host/draft';
import { BootstrapStep, FLUSH } from '../../synth/host/script';
import { DEFAULT_PATH, PORT } from '../../upstream/defaults';
import { KUBEADM } from '../../upstream/kubeadm';

/** kubeadm's config with the address from `addressFrom`. Each try writes it, since the token may change. */
const FILLED_CONFIG = '/run/kubeadm.yaml';
const FILL_CONFIG = `install -m 600 /dev/null ${FILLED_CONFIG}
fill_config() { ${HOST_PATH.nodeAddress} ${HOST_PATH.kubeadmConfig} >${FILLED_CONFIG}; }
run_kubeadm() { fill_config && ${KUBEADM} "$@"; }
retry "find this node's address" fill_config`;
const STATIC_PODS = 'DirAvailable--etc-kubernetes-manifests';

/** The preflight checks that trip over a failed attempt. Resuming over it is safe; `kubeadm reset` is not. */
function leftoversOn({ cluster, finished: { node, role } }: HostDraft): string[] {
  const checkOf = (kind: string, path: string): string =>
    `${kind}Available-${path.replaceAll('/', '-')}`;
  const files = (...paths: string[]): string[] => paths.map((path) => checkOf('File', path));
  const onAnyNode = [
    STATIC_PODS,
    `Port-${PORT.kubelet}`,
    ...files(
      DEFAULT_PATH.kubeletKubeconfig,
      `${DEFAULT_PATH.kubernetes}/bootstrap-kubelet.conf`,
      node?.caCertPath ?? DEFAULT_PATH.caCertificate,
    ),
  ];
  if (role !== 'control-plane') {
    return onAnyNode;
  }
  // kubeadm checks the usual ports of all but the API server, whatever their flags say.
  const ports = [
    node?.bindPort ?? PORT.apiServer,
    PORT.etcdClient,
    PORT.etcdPeer,
    PORT.controllerManager,
    PORT.scheduler,
  ];
  const pods = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];
  return [
    ...onAnyNode,
    ...ports.map((port) => `Port-${port}`),
    ...files(...pods.map((pod) => `${DEFAULT_PATH.staticPods}/${pod}.yaml`)),
    checkOf('Dir', cluster.config('etcd', 'local', 'dataDir').string || DEFAULT_PATH.etcdData),
  ];
}

/** All that a node's step depends on. */
interface StepInput {
  readonly isInit: boolean;
  readonly isControlPlane: boolean;
  readonly findsAddress: boolean;
  readonly leftovers: string[];
  /** Where kubeadm and the kubelet write. */
  readonly folders: string[];
  /** The kubelet has it once it has registered. */
  readonly clientCertificate: string;
}

function inputOf(host: HostDraft): StepInput {
  const { role, kubelet, node } = host.finished;
  const certDir = kubelet?.flags.value('cert-dir') ?? DEFAULT_PATH.kubeletCertificates;
  const defaults = [DEFAULT_PATH.kubernetes, posix.dirname(DEFAULT_PATH.kubeletConfig)];
  const moved = [host.cluster.certificatesDir, certDir].filter(
    (folder) => !defaults.some((parent) => isInFolder(folder, parent)),
  );
  return {
    isInit: node?.isInit ?? false,
    isControlPlane: role === 'control-plane',
    findsAddress: findsOwnAddress(host.finished),
    leftovers: leftoversOn(host),
    folders: [...defaults, ...moved],
    clientCertificate: shellWord(`${certDir}/kubelet-client-current.pem`),
  };
}

function commandOf({ findsAddress }: StepInput): { kubeadm: string; config: string } {
  return findsAddress
    ? { kubeadm: 'run_kubeadm', config: `--config ${FILLED_CONFIG}` }
    : { kubeadm: KUBEADM, config: `--config ${HOST_PATH.kubeadmConfig}` };
}

/**
 * Runs `checks` once and then `attempt` until it succeeds, unless the host is a member already.
 * A host that is done and has no kubelet.conf has been reset since, and starts over.
 *
 * kubeadm does not flush what it writes, so a power cut leaves empty files, at which it stops.
 * Those go, each with the other half of its key pair, and the kubelet then registers again. It stops
 * first, or it would create a missing kubeconfig again, empty, to mount it into a pod.
 */
function kubeadmStep(
  name: string,
  input: StepInput,
  checks: string,
  attempt: string,
): BootstrapStep {
  const { isInit, findsAddress, leftovers, folders, clientCertificate } = input;
  // In place of a missing CA, init would make one that no other node trusts.
  const empty = `-type f -empty${isInit ? " ! -name 'ca.*'" : ''} -newer "$STATE/kubeadm.started"`;
  const body = [
    `local file leftovers=${shellWord(leftovers.join(','))}
if [[ -e $STATE/kubeadm.done ]]; then
  [[ ! -e ${DEFAULT_PATH.kubeletKubeconfig} ]] || return 0
  rm -f "$STATE/kubeadm.done" "$STATE/kubeadm.started" "$STATE/manifests.sha256"
fi
if [[ ! -e $STATE/kubeadm.started && -e ${DEFAULT_PATH.kubeletKubeconfig} ]]; then
  log "this host is in a cluster already, and is left as it is"
  return 0
fi`,
    ...(findsAddress ? [FILL_CONFIG] : []),
    `if [[ ! -e $STATE/kubeadm.started ]]; then
  ${checks.trim().replaceAll('\n', '\n  ')}
  ${FLUSH}
  touch "$STATE/kubeadm.started"
fi
systemctl enable --quiet kubelet
attempt() {
  while read -r file; do
    systemctl stop kubelet
    rm -f "$file" "\${file%.*}".{crt,key,pub} ${clientCertificate}
  done < <(find ${shellWords(folders)} -maxdepth 3 ${empty} 2>/dev/null | grep -E '\\.(conf|crt|env|key|pem|pub|yaml)$')
  ${attempt.trim().replaceAll('\n', '\n  ')}
}
retry "${isInit ? 'found' : 'join'} the cluster" attempt
${FLUSH}
touch "$STATE/kubeadm.done"`,
  ].join('\n');
  return { phase: 'kubeadm', name, body, firstBootOnly: true };
}

export function addInitStep(host: HostDraft, endpoint: Endpoint, othersJoin: boolean): void {
  const { node } = host.finished;
  const input = inputOf(host);
  const { kubeadm, config } = commandOf(input);
  const port = node?.bindPort ?? endpoint.port;
  const stated = parseEndpoint(host.cluster.config('controlPlaneEndpoint').string, port);
  const api = stated
    ? hostPort(stated.host, stated.port)
    : hostPort(node?.advertised?.ip.text ?? endpoint.host, port);
  // At a later boot that cluster might be down, so this refusal is final.
  const checks = `
command -v curl >/dev/null || fail "curl is missing. Install it and run $0 again."
if curl --silent --insecure --globoff --noproxy '*' --max-time 5 --output /dev/null 'https://${api}/livez'; then
  rm -f ${HOST_PATH.unfinished}
  fail "a cluster already answers at ${api}. Set initialized: true, so that this host joins it."
fi
retry "pass kubeadm's checks" ${kubeadm} init phase preflight ${config}`;
  // With systemd-resolved, init stores this host's resolvConf for every node. The phase alone does not.
  const uploadAgain = node?.skips('upload-config/kubelet')
    ? ''
    : ` &&\n${kubeadm} init phase upload-config kubelet ${config}`;
  const attempt = `
${kubeadm} init ${config}${othersJoin ? ' --upload-certs' : ''} \\
  --skip-token-print --skip-certificate-key-print --ignore-preflight-errors="$leftovers"${uploadAgain}`;
  host.addStep(kubeadmStep('found_cluster', input, checks, attempt));
}

export function addJoinStep(host: HostDraft): void {
  host.addStep(joinStep(inputOf(host)));
}

/** Most nodes join alike. */
const joinStep = memoize((input: StepInput): BootstrapStep => {
  const { kubeadm, config } = commandOf(input);
  const checks = `
retry "pass kubeadm's checks" ${kubeadm} join phase preflight ${config} \\
  --ignore-preflight-errors=${STATIC_PODS}`;
  const finish = input.isControlPlane
    ? `\nelse\n  ${kubeadm} join phase control-plane-join all ${config}`
    : '';
  // kubeadm refuses to start over once the kubelet has registered.
  const attempt = `
if [[ ! -e ${input.clientCertificate} ]]; then
  ${kubeadm} join ${config} --ignore-preflight-errors="$leftovers"${finish}
fi`;
  return kubeadmStep('join_cluster', input, checks, attempt);
}, JSON.stringify);

/** Applies what Argo CD later syncs, under its field manager, so that it can also remove fields. */
export const APPLY_MANIFESTS: BootstrapStep = {
  phase: 'manifests',
  name: 'apply_manifests',
  firstBootOnly: true,
  body: `
local folders=(${HOST_PATH.bootstrapSecrets} ${HOST_PATH.bootstrapManifests})
apply_folders() {
  local folder status=0
  for folder in "\${folders[@]}"; do
    [[ ! -d $folder ]] ||
      kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig} --cache-dir "$STATE/kubectl" apply \\
        --server-side --force-conflicts --field-manager argocd-controller --filename "$folder" || status=1
  done
  return "$status"
}
on_change manifests "\${folders[@]}" -- retry "apply the manifests" apply_folders`,
};
