#!/bin/bash
# image.sh KIND SOURCE OUT: packs a stand-in image of one layer, named lab.invalid/<name of OUT>:lab.
# SOURCE is the folder that holds the programs. For coredns it has BusyBox, and a fourth word names CoreDNS's.
set -euo pipefail
kind=$1 source=$2 out=$3
root=$out/root
entrypoint=null

add_libraries() {
  { ldd "$@" 2>/dev/null || true; } | { grep -oP '(?<=\s)/\S+' || true; } | sort -u |
    xargs -r cp --dereference --parents --target-directory "$root"
}

add_programs() {
  cp --dereference "$@" "$root/usr/local/bin"
  add_libraries "$@"
}

add_busybox() {
  cp "$source/busybox" "$root/usr/bin"
  "$source/busybox" --list | grep -vx busybox | xargs -I{} ln -s busybox "$root/usr/bin/{}"
}

mkdir -p "$root"/{etc,run,tmp,var,usr/{bin,sbin,lib,lib64,local/bin}}
chmod 1777 "$root/tmp"
ln -s usr/{bin,sbin,lib,lib64} "$root"
ln -s /run "$root/var/run"
# Position-independent Go programs need the loader, although ldd calls them static.
add_libraries /bin/true

case $kind in
  busybox) add_busybox ;;
  pause)
    add_busybox
    # The health check of `kubeadm upgrade` runs this image with -v.
    cat >"$root/pause" <<'END'
#!/bin/sh
[ "$1" != -v ] || exit 0
trap 'exit 0' INT TERM
while :; do sleep 86400 & wait; done
END
    chmod 755 "$root/pause"
    entrypoint='["/pause"]'
    ;;
  coredns)
    add_busybox
    add_programs "$4/coredns"
    # conda-forge's CoreDNS is older than the "disable" lines of kubeadm's Corefile, so a shell drops them.
    cat >"$root/coredns" <<'END'
#!/bin/sh
sed '/disable /d' "$2" >/dev/shm/Corefile
exec coredns -conf /dev/shm/Corefile
END
    chmod 755 "$root/coredns"
    entrypoint='["/coredns"]'
    ;;
  etcd) add_programs "$source"/{etcd,etcdctl,etcdutl} ;;
  kube-proxy)
    add_programs "$source/kube-proxy" /usr/sbin/{nft,conntrack,xtables-nft-multi}
    for name in ip{,6}tables{,-save,-restore}; do
      ln -s xtables-nft-multi "$root/usr/local/bin/$name"
    done
    cp -a --parents /etc/protocols /usr/lib/*/xtables "$root"
    add_libraries /usr/lib/*/xtables/*.so
    ;;
  *) add_programs "$source/$kind" ;;
esac

cd "$out"
tar -C root -cf layer.tar .
cat >config.json <<END
{
  "architecture": "$(dpkg --print-architecture)",
  "os": "linux",
  "config": { "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin"], "Entrypoint": $entrypoint },
  "rootfs": { "type": "layers", "diff_ids": ["sha256:$(sha256sum <layer.tar | cut -c 1-64)"] }
}
END
cat >manifest.json <<END
[{ "Config": "config.json", "Layers": ["layer.tar"], "RepoTags": ["lab.invalid/${out##*/}:lab"] }]
END
tar --remove-files -cf image.tar manifest.json config.json layer.tar
rm -r root
