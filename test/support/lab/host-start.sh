#!/bin/bash
# Runs in the hub: gives a host its link and its cgroups, and starts it. See host.ts for the variables.
set -euo pipefail

# The MAC follows the address, so that no neighbour has a stale entry for a replaced host.
ip netns add "$LINK"
ip link add "$LINK" master br0 up type veth \
  peer name eth0 netns "$LINK" address "$(printf '02:77:00:00:00:%02x' "${ADDRESS##*.}")"
ip -netns "$LINK" -batch - <<END
link set lo up
address add $ADDRESS/24 dev eth0
link set eth0 up
route add default via 10.77.0.1
END
ip route replace "$POD_SUBNET" via "$ADDRESS"

# Below the cgroups that we are in already, so that the machine's limits hold for the lab too.
while IFS=: read -r _ controllers path; do
  hierarchy=${controllers#name=}
  group=/sys/fs/cgroup/${hierarchy:-unified}${path%/}/$CGROUP
  mkdir "$group"
  if [[ $hierarchy == cpuset ]]; then
    cat "$group/../cpuset.cpus" >"$group/cpuset.cpus"
    cat "$group/../cpuset.mems" >"$group/cpuset.mems"
  fi
  echo 0 >"$group/cgroup.procs"
done <<<"$(</proc/self/cgroup)"

exec nsenter --net="/run/netns/$LINK" unshare --mount bash "${0%/*}/host-power.sh"
