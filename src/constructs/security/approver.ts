import { shellWords } from '../../core/shell';
import { HOST_PATH } from '../../model/host-paths';
import { HostDraft } from '../../synth/host/draft';
import { scriptFile } from '../../synth/host/script';
import { addUnit, AT_BOOT } from '../../synth/host/systemd';
import { DEFAULT_PATH } from '../../upstream/defaults';

const SCRIPT = `${HOST_PATH.scripts}/approve-kubelet-certificates.sh`;

/**
 * Approves kubelets' requests for serving certificates from a control plane, which needs no image
 * and no credentials beyond the host's own. `reserved` are names that no node may serve: with a
 * certificate from the cluster's CA for one of them, it could pass for the API server.
 */
export function addApprover(host: HostDraft, reserved: readonly string[]): void {
  const purpose =
    "Approves a kubelet's serving certificate if the requester and every name match its node.";
  host.addFile(scriptFile(SCRIPT, purpose, approver(reserved)));
  addUnit(host, {
    name: 'kubelet-certificate-approver.service',
    phase: 'after-kubeadm',
    reads: [SCRIPT],
    sections: {
      Unit: {
        Description: 'Approve the serving certificates of kubelets',
        StartLimitIntervalSec: '0',
      },
      Service: {
        Environment: `KUBECONFIG=${DEFAULT_PATH.adminKubeconfig}`,
        RuntimeDirectory: 'kubelet-certificate-approver',
        WorkingDirectory: '/run/kubelet-certificate-approver',
        ExecStart: SCRIPT,
        Restart: 'always',
        RestartSec: '5',
      },
      ...AT_BOOT,
    },
  });
}

function approver(reserved: readonly string[]): string {
  return String.raw`
RESERVED=(${shellWords(reserved)})
PENDING='{{range .items}}{{if not .status.conditions}}{{.metadata.name | urlquery}} {{.spec.username | urlquery}} {{.spec.request}}{{"\n"}}{{end}}{{end}}'
# shellcheck disable=SC2016 # $node is the template's
ADDRESSES='{{range $node := .items}}{{range .status.addresses}}{{$node.metadata.name}} {{.address | urlquery}}{{"\n"}}{{end}}{{end}}'

# Names are compared as DER, in hex: in openssl's text, one name can be made to look like several.
encoded_names() {
  openssl asn1parse |
    awk '/:X509v3 Subject Alternative Name *$/ { seen++; want = 1; next }
      want && /OCTET STRING/ { sub(/.*:/, ""); hex = $0; want = 0 }
      END { if (seen == 1) print hex }' |
    sed -E 's/^30([0-7].|81..|82....)//'
}

encode() {
  local type=DNS
  [[ $1 =~ ^[0-9.]+$ || $1 == *:* ]] && type=IP
  openssl req -new -newkey ed25519 -nodes -keyout /dev/null -subj /CN=x -addext "subjectAltName=$type:$1" 2>/dev/null | encoded_names
}

# A node reports its own addresses, so it gets none that is reserved or that another node has too.
own_names() {
  awk -v node="$1" -v reserved="${'$'}{RESERVED[*]}" '
    BEGIN { split(tolower(reserved), names); for (i in names) taken[names[i]] }
    { gsub(/%3A/, ":", $2) }
    $1 == node { own[$2] }
    $1 != node { taken[$1]; taken[tolower($2)] }
    END { for (name in own) if (!(tolower(name) in taken) && name ~ /^[A-Za-z0-9:.-]*[A-Za-z0-9]$/) print name }' <<<"$addresses"
}

matches_node() {
  local user=${'$'}{1//%3A/:} request allowed='' name
  [[ $user =~ ^system:node:[a-z0-9.-]+$ ]] || return 1
  request=$(base64 -d <<<"$2" | openssl req 2>/dev/null) || return 1
  [[ $(openssl req -noout -subject -nameopt RFC2253 <<<"$request") == "subject=CN=$user,O=system:nodes" ]] || return 1
  for name in $(own_names "${'$'}{user#system:node:}"); do
    name=$(encode "$name") && [[ $name ]] && allowed+=${'$'}{allowed:+|}$name
  done
  [[ $allowed && $(encoded_names <<<"$request") =~ ^($allowed)+$ ]]
}

declare -A reported
while true; do
  pending=$(kubectl get csr --field-selector spec.signerName=kubernetes.io/kubelet-serving -o go-template="$PENDING")
  if [[ $pending ]]; then
    addresses=$(kubectl get nodes -o go-template="$ADDRESSES")
    while read -r name user request; do
      if [[ $name =~ ^[a-z0-9][a-z0-9.-]*$ ]] && matches_node "$user" "$request"; then
        kubectl certificate approve "$name" || true
      elif [[ ! ${'$'}{reported[$name]:-} ]]; then
        echo "leaving $name unapproved: its requester or one of its names does not match a node"
        reported[$name]=1
      fi
    done <<<"$pending"
  fi
  sleep 5
done`;
}
