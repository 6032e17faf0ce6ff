// A chart's hooks may need a worker, and under `apply` the workers join only once the init node's
// bootstrap script has ended. So a unit installs the add-ons beside that script, for as long as it
// takes. The script waits only for the pod network.
import { shellWord } from '../core/shell';
import { ADD_ONS_UNIT, helmArchiveUrl, helmCommands, HelmRelease } from '../model/helm';
import { HOST_PATH } from '../model/host-paths';
import { DEFAULT_PATH } from '../upstream/defaults';
import { APPLICATION_CRD, ARGO_CD_CHART, HELM_DOWNLOAD } from '../upstream/helm';
import type { AddOn, ClusterAssembly } from './assembly';
import { HostDraft } from './host/draft';
import { BootstrapStep, FLUSH, hostScript } from './host/script';
import { unitPath } from './host/systemd';

const {
  addOnInstaller: SCRIPT,
  addOnsPending: PENDING,
  addOnsDone: DONE,
  bootstrapFolder: FOLDER,
} = HOST_PATH;
const HANDOVER = `${FOLDER}/argocd.yaml`;

/** Not among the host's files, so that no plan has to remove it. */
const UNIT = `[Unit]
ConditionPathExists=${PENDING}
[Service]
ExecStart=/bin/bash ${SCRIPT}
[Install]
WantedBy=multi-user.target`;

/** It starts only on a host that created its cluster, and not again once that has its add-ons. */
const START = `if [[ \${1:-} == --start ]]; then
  [[ ${HOST_PATH.state}/kubeadm.done -nt ${DONE} ]] || exit 0
  echo '${UNIT}' >${unitPath(ADD_ONS_UNIT)}
  touch ${PENDING}
  systemctl daemon-reload
  systemctl enable --quiet ${ADD_ONS_UNIT}
  ${FLUSH}
  exec systemctl restart ${ADD_ONS_UNIT}
fi
`;

const START_STEP: BootstrapStep = {
  phase: 'after-kubeadm',
  name: 'start_add_ons',
  firstBootOnly: true,
  body: `[[ ! -e ${SCRIPT} ]] || bash ${SCRIPT} --start`,
};

export function addInstaller(host: HostDraft, assembly: ClusterAssembly): void {
  const effects = { firstBootOnly: true };
  const addOns = [...assembly.addOns].sort((a, b) => turnOf(a) - turnOf(b));
  for (const { release, values } of addOns) {
    const path = `${FOLDER}/${release.valuesFile}`;
    host.addFile({ path, content: () => [values.toJson()], format: 'verbatim', effects });
  }
  if (assembly.handover) {
    host.addFile({ path: HANDOVER, content: assembly.handover, effects });
  }
  const body = [
    START,
    ...(host.files.has(HOST_PATH.withProxy)
      ? [`# shellcheck source=/dev/null\nsource ${HOST_PATH.withProxy}`]
      : []),
    functions(assembly),
    ...addOns.map(({ release }) => install(release)),
    ...(assembly.handover ? [HAND_OVER] : []),
    `rm -rf "$HOME"\ntouch ${DONE}\nrm -f ${PENDING}\necho "The add-ons are installed."`,
  ];
  const content = hostScript('Installs the add-ons that are missing.', body.join('\n'));
  host.addFile({ path: SCRIPT, content, generatedScript: true, effects });
  host.addStep(START_STEP);
  if (addOns[0].isPodNetwork) {
    host.addStep(awaitPodNetwork(addOns[0].release));
  }
}

/** Argo CD's chart comes last, since its values may use the others' CRDs. */
function turnOf({ isPodNetwork, release }: AddOn): number {
  return isPodNetwork ? 0 : release.chart === ARGO_CD_CHART ? 2 : 1;
}

/**
 * - `pause` ends the script once its files have been taken off the host.
 * - `forget_attempts` deletes Helm's record of an install that failed or was cut off, at which Helm
 *   would stop. The objects stay, and the next install adopts them.
 */
function functions({ helmDownload = HELM_DOWNLOAD }: ClusterAssembly): string {
  const sums = Object.entries(helmDownload.checksums).map(([arch, sum]) => `[${arch}]=${sum}`);
  const [before, after] = helmArchiveUrl(helmDownload, '\0').split('\0').map(shellWord);
  return `export KUBECONFIG=${DEFAULT_PATH.adminKubeconfig} HOME=${HOST_PATH.state}/helm
PATH=$HOME/bin:$PATH
ARCH=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
declare -A SHA256=(${sums.join(' ')})
rm -rf "$HOME"

pause() {
  [[ -e $0 ]] || exit 1
  echo "could not $1 yet; trying again"
  sleep 5
}

fetch_helm() {
  [[ ! -x $HOME/bin/helm ]] || return 0
  mkdir -p "$HOME/bin"
  curl -gfsSL --max-time 900 -o "$HOME/helm.tgz" ${before}"$ARCH"${after} || return
  if [[ $(sha256sum <"$HOME/helm.tgz") != "\${SHA256[$ARCH]:-none} "* ]]; then
    echo "Helm's archive lacks the checksum that helm.checksums has for $ARCH"
    return 1
  fi
  tar -xzf "$HOME/helm.tgz" -C "$HOME" --no-same-owner && mv "$HOME/linux-$ARCH/helm" "$HOME/bin"
}

forget_attempts() {
  kubectl delete secrets -n "$1" -l "owner=helm,name=$2,status notin (deployed,superseded)" -o name
}
`;
}

function isDeployed({ name, namespace }: HelmRelease, kubectl: string = 'kubectl'): string {
  return `[[ $(${kubectl} get secrets -n ${namespace} -l owner=helm,name=${name},status=deployed -o name) ]]`;
}

/** The timeout is that of each hook, which may be waiting for the first worker. */
function install(release: HelmRelease): string {
  const { name, namespace } = release;
  return `until ${isDeployed(release)}; do
  fetch_helm && forget_attempts ${namespace} ${name} &&
    ${helmCommands(release, FOLDER).join(' &&\n    ')} --timeout 1h >/dev/null && break
  pause "install ${name}"
done
`;
}

const HAND_OVER = `until kubectl wait crd/${APPLICATION_CRD} --for condition=Established &&
  kubectl apply --server-side --force-conflicts -f ${HANDOVER}; do
  pause "apply Argo CD's Application"
done
`;

function awaitPodNetwork(release: HelmRelease): BootstrapStep {
  const kubectl = `kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig} --cache-dir "$STATE/kubectl"`;
  return {
    phase: 'manifests',
    name: 'await_pod_network',
    firstBootOnly: true,
    body: `
has_pod_network() {
  [[ ! -e ${PENDING} ]] || ${isDeployed(release, kubectl)} && return
  journalctl -u ${ADD_ONS_UNIT} -n 2 -o cat --no-pager
  return 1
}
retry "install ${release.name}" has_pod_network`,
  };
}
