#!/bin/bash
# private-root.sh FOLDER SCRIPT [LAYER]: in new namespaces, runs a Bash script with FOLDER/root as its
# root. It sees the machine's /usr, below LAYER's if given, and what it writes there stays in FOLDER.
set -euo pipefail
folder=$1 script=$2 layer=${3:-}

mkdir -p "$folder"/{upper,work,root/{dev,etc/alternatives,proc,root,run,tmp,usr,var/{lib,log}}}
cd "$folder/root"
[[ -L bin ]] || ln -s usr/{bin,sbin,lib,lib64} .
mount -t overlay -o "lowerdir=${layer:+$layer/usr:}/usr,upperdir=$folder/upper,workdir=$folder/work" usr usr
mkdir -p "$folder/local"
mount --bind "$folder/local" usr/local
mount --bind -o ro /etc/alternatives etc/alternatives
mount --bind -o ro /proc proc
for device in null urandom; do
  touch "dev/$device"
  mount --bind "/dev/$device" "dev/$device"
done
ln -sfn /proc/self/fd dev/fd
ln -sfn fd/0 dev/stdin
cp -Ln /etc/{passwd,group,os-release,protocols,services} etc/ || true

exec chroot . env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin HOME=/root LANG=C.UTF-8 \
  bash --norc -euo pipefail -c "$script"
