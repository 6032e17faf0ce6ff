import { ETCD_MANIFEST, STOPPED_ETCD_MANIFEST } from '../../model/host-paths';
import { CONTAINERD_SOCKET } from '../../upstream/defaults';

/**
 * The body of `etcd-care`. The variables that it reads come before it. User data has no room for
 * comments, so they are here.
 *
 * - `run`: etcd's image has its tools but no shell, so each runs in a container of its own. Only
 *   crictl pulls with containerd's proxy, mirrors and logins, and a host may lack it.
 * - `offline`: some images of 3.5 lack etcdutl, and from 3.6 on etcdctl cannot read a snapshot.
 * - `verify`: etcd ends a snapshot with the SHA-256 of all that comes before.
 * - `snapshot`: each name is rotated on its own, so the timer never deletes one taken before a
 *   change. The glob spells the date out, or `before` would also match `before-change`.
 * - `defragment`: a member answers nothing meanwhile, so all must be healthy and they take turns.
 * - `restore`: clients remember revisions from after the snapshot, and the bump makes them start over.
 */
export const etcdCareCommands = (
  afterSnapshot: readonly string[],
): string => `MANIFEST=${ETCD_MANIFEST}
STOPPED=${STOPPED_ETCD_MANIFEST}

run() {
  local manifest=$MANIFEST image path options=()
  [[ -e $manifest ]] || manifest=$STOPPED
  image=$(awk '/^[ -]*image:/ { gsub(/"/, ""); print $NF; exit }' "$manifest")
  [[ $(ctr -n k8s.io images list -q "name==\\"$image\\"") ]] ||
    crictl -r ${CONTAINERD_SOCKET} pull "$image" >&2 || ctr -n k8s.io images pull "$image" >&2
  for path in "$DATA" "$SNAPSHOTS"; do
    [[ -d $path ]] || install -d -m 0700 "$path"
  done
  for path in "$DATA" "$SNAPSHOTS" "$CA" "$CERT" "$KEY"; do
    options+=(--mount "type=bind,src=$path,dst=$path,options=rbind")
  done
  ctr -n k8s.io run --rm --net-host "\${options[@]}" --env "ETCDCTL_ENDPOINTS=$URL" --env "ETCDCTL_CACERT=$CA" \\
    --env "ETCDCTL_CERT=$CERT" --env "ETCDCTL_KEY=$KEY" "$image" "etcd-care-$BASHPID-$RANDOM" "$@" </dev/null
}

offline() {
  if run etcdutl version &>/dev/null; then run etcdutl "$@"; else run etcdctl "$@"; fi
}

verify() {
  [[ $(head -c -32 "$1" | sha256sum) == "$(tail -c 32 "$1" | od -An -v -tx1 | tr -d ' \\n')  -" ]] ||
    { echo "$1 is damaged, or is no snapshot of etcd" >&2; exit 1; }
  offline snapshot status "$1" >&2
}

case \${1:-} in
  etcdctl)
    run "$@" ;;
  snapshot)
    name=\${2:-etcd}
    [[ $name != *[^[:alnum:]_-]* ]] || { echo "use only letters, digits, - and _ in a name" >&2; exit 2; }
    file=$SNAPSHOTS/$name-$(date -u +%Y%m%dT%H%M%SZ).db
    trap 'rm -f "$file.new" "$file.new.part"' EXIT
    run etcdctl snapshot save "$file.new" >&2
    verify "$file.new"
    mv "$file.new" "$file"
    printf '%s\\n' "$SNAPSHOTS/$name"-????????T??????Z.db | head -n "-$KEEP" | xargs -r rm
    ${[...afterSnapshot, 'echo "$file"'].join('\n    ')} ;;
  verify)
    verify "$2" ;;
  defragment)
    run etcdctl lock --ttl 900 /cdk8s-kubeadm/defragment -- etcdctl endpoint health --cluster
    run etcdctl lock --ttl 900 /cdk8s-kubeadm/defragment -- etcdctl defrag --command-timeout 10m ;;
  stop)
    [[ ! -e $MANIFEST ]] || mv "$MANIFEST" "$STOPPED"
    timeout 180 bash -c 'sleep 2; while pgrep -x etcd >/dev/null; do sleep 1; done' ;;
  restore)
    [[ ! -e $MANIFEST ]] || { echo "stop every member first: etcd-care stop" >&2; exit 1; }
    verify "$2"
    bump=()
    [[ $(offline snapshot restore --help) != *--bump-revision* ]] || bump=(--bump-revision 1000000000 --mark-compacted)
    rm -rf "\${DATA:?}/restored"
    offline snapshot restore "$2" --data-dir "$DATA/restored" "\${bump[@]}" "\${@:3}"
    [[ ! -e $DATA/member ]] || mv "$DATA/member" "$DATA/member.before-$(date -u +%Y%m%dT%H%M%SZ)"
    mv "$DATA/restored/member" "$DATA/member"
    rmdir "$DATA/restored" ;;
  start)
    [[ -e $MANIFEST ]] || mv "$STOPPED" "$MANIFEST" ;;
  wait)
    until run etcdctl endpoint health --cluster; do
      ((SECONDS < 300)) || exit 1
      sleep 2
    done ;;
  *)
    echo "usage: etcd-care etcdctl ARG... | snapshot [NAME] | verify FILE | defragment | stop | restore FILE FLAG... | start | wait" >&2
    exit 2 ;;
esac`;
