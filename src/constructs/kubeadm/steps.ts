import { Endpoint, hostPort, parseEndpoint } from '../../core/address';
import { memoize } from '../../core/memoize';
import { shellWord } from '../../core/shell';
import { HOST_PATH } from '../../model/host-paths';
import { HostDraft } from '../../synth/host/draft';
import { BootstrapStep } from '../../synth/host/script';
import { DEFAULT_PATH, PORT } from '../../upstream/defaults';

const CONFIG = `--config ${HOST_PATH.kubeadmConfig}`;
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

/**
 * Runs `checks` once and then `attempt` until it succeeds, unless the host is a member already.
 * A host that is done and has no kubelet.conf has been reset since, and starts over.
 */
function kubeadmStep(
  name: string,
  leftovers: string[],
  checks: string,
  attempt: string,
): BootstrapStep {
  const body = `
local leftovers=${shellWord(leftovers.join(','))}
if [[ -e $STATE/kubeadm.done ]]; then
  [[ ! -e ${DEFAULT_PATH.kubeletKubeconfig} ]] || return 0
  rm -f "$STATE/kubeadm.done" "$STATE/kubeadm.started" "$STATE/manifests.sha256"
fi
if [[ ! -e $STATE/kubeadm.started ]]; then
  if [[ -e ${DEFAULT_PATH.kubeletKubeconfig} ]]; then
    log "this host is in a cluster already, and is left as it is"
    return 0
  fi
  ${checks.trim().replaceAll('\n', '\n  ')}
  touch "$STATE/kubeadm.started"
fi
systemctl enable --quiet kubelet
${attempt.trim()}
touch "$STATE/kubeadm.done"`;
  return { phase: 'kubeadm', name, body, firstBootOnly: true };
}

export function addInitStep(host: HostDraft, endpoint: Endpoint, othersJoin: boolean): void {
  const { node } = host.finished;
  const port = node?.bindPort ?? endpoint.port;
  const stated = parseEndpoint(host.cluster.config('controlPlaneEndpoint').string, port);
  const api = stated
    ? hostPort(stated.host, stated.port)
    : hostPort(node?.advertised?.ip.text ?? endpoint.host, port);
  const checks = `
command -v curl >/dev/null || fail "curl is missing. Install it and run $0 again."
if curl --silent --insecure --globoff --noproxy '*' --max-time 5 --output /dev/null 'https://${api}/livez'; then
  fail "a cluster already answers at ${api}. Set initialized: true, so that this host joins it."
fi
retry "pass kubeadm's checks" kubeadm init phase preflight ${CONFIG}`;
  const attempt = `
retry "found the cluster" kubeadm init ${CONFIG}${othersJoin ? ' --upload-certs' : ''} \\
  --skip-token-print --skip-certificate-key-print --ignore-preflight-errors="$leftovers"`;
  host.addStep(kubeadmStep('found_cluster', leftoversOn(host), checks, attempt));
}

export function addJoinStep(host: HostDraft): void {
  const { role, kubelet } = host.finished;
  const isControlPlane = role === 'control-plane';
  const certDir = kubelet?.flags.value('cert-dir') ?? DEFAULT_PATH.kubeletCertificates;
  host.addStep(joinStep({ isControlPlane, certDir, leftovers: leftoversOn(host) }));
}

/** Most nodes join alike. */
const joinStep = memoize(
  ({
    isControlPlane,
    certDir,
    leftovers,
  }: {
    isControlPlane: boolean;
    certDir: string;
    leftovers: string[];
  }): BootstrapStep => {
    const checks = `
retry "pass kubeadm's checks" kubeadm join phase preflight ${CONFIG} \\
  --ignore-preflight-errors=${STATIC_PODS}`;
    const finish = isControlPlane
      ? `\n  else\n    kubeadm join phase control-plane-join all ${CONFIG}`
      : '';
    // kubeadm refuses to start over once the kubelet has registered.
    const attempt = `
attempt_join() {
  if [[ ! -e ${shellWord(`${certDir}/kubelet-client-current.pem`)} ]]; then
    kubeadm join ${CONFIG} --ignore-preflight-errors="$leftovers"${finish}
  fi
}
retry "join the cluster" attempt_join`;
    return kubeadmStep('join_cluster', leftovers, checks, attempt);
  },
  JSON.stringify,
);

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
