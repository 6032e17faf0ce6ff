#!/bin/bash
# hub.sh FOLDER LOGS: runs a lab's hub until standard input closes, then removes the whole lab.
# The test holds the other end of that pipe, so this cleans up even when the test is killed.
set -euo pipefail
folder=$1 logs=$2

# PID 1 of the namespace in which all hosts nest. Its only link is the bridge: there is no way out.
# shellcheck disable=SC2317
hub() {
  set -e
  mount -t tmpfs run /run
  ip link set lo up
  ip link add br0 address 02:77:00:00:00:01 type bridge
  ip address add 10.77.0.1/24 dev br0
  ip link set br0 up
  # The bridge key exists only where br_netfilter is loaded.
  sysctl -qw --ignore net.bridge.bridge-nf-call-iptables=0 net.ipv4.ip_forward=1 \
    net.ipv4.conf.{all,br0}.send_redirects=0
  echo ready
  cat >/dev/null
}

keep_logs() {
  local host target
  mkdir -p "$logs"
  for host in "$folder"/hosts/*; do
    [[ -d $host ]] || continue
    target=$logs/${host##*/}
    mkdir -p "$target"
    journalctl --directory "$host/log/journal" --output short-precise >"$target/journal.log"
    tar -C "$host/log" --exclude ./journal --exclude ./containers -c . | tar -C "$target" -x
  done
  cp "$folder"/*.log "$logs"
}

remove_cgroups() {
  for _ in {1..100}; do
    compgen -G "$1" >/dev/null || return 0
    compgen -G "$1" | xargs -I@ find @ -depth -type d -exec rmdir {} + 2>/dev/null || sleep 0.1
  done
  echo "could not remove the cgroups $1" >&2
  return 1
}

export -f hub
set +e
# Once the test is gone, nobody reads our output.
trap '' PIPE
unshare --net --mount --pid --fork --mount-proc --kill-child bash -c hub

[[ -e $folder/passed ]] || keep_logs
status=0
while IFS=: read -r _ controllers path; do
  hierarchy=${controllers#name=}
  remove_cgroups "/sys/fs/cgroup/${hierarchy:-unified}${path%/}/${folder##*/}-*" || status=1
done </proc/self/cgroup
rm -rf --one-file-system "$folder" || status=1
exit $status
