#!/bin/bash
# registry.sh OUT HOST COREDNS_BIN NAME=ARCHIVE...: lays out the lab's stand-in images, and one of
# CoreDNS, as OUT/manifests/NAME and OUT/blobs/DIGEST. It also makes a CA, and a certificate for HOST.
set -euo pipefail
out=$1 host=$2 coredns=$3
lab=$(dirname "$0")/../lab
cd "$out"
mkdir blobs manifests work

digest() { echo "sha256:$(sha256sum <"$1" | cut -c 1-64)"; }

# blob TYPE FILE: stores the file and prints its descriptor.
blob() {
  local name
  name=$(digest "$2")
  ln -f "$2" "blobs/$name"
  echo "{\"mediaType\":\"application/vnd.oci.image.$1\",\"digest\":\"$name\",\"size\":$(wc -c <"$2")}"
}

# publish NAME: of the config.json and layer.tar in work/NAME.
publish() {
  cat >"manifests/$1" <<END
{
  "schemaVersion": 2,
  "config": $(blob config.v1+json "work/$1/config.json"),
  "layers": [$(blob layer.v1.tar "work/$1/layer.tar")]
}
END
}

for image in "${@:4}"; do
  name=${image%%=*}
  mkdir "work/$name"
  tar -C "work/$name" -xf "${image#*=}"
  publish "$name"
done

# conda-forge's CoreDNS is older than the "disable" lines of kubeadm's Corefile, so a shell drops them.
bash "$lab/image.sh" coredns "$coredns" "$out/work/coredns"
tar -C work/coredns -xf work/coredns/image.tar
tar --concatenate -f work/coredns/layer.tar work/busybox/layer.tar
cat >work/coredns/config.json <<END
{
  "architecture": "amd64",
  "os": "linux",
  "config": {
    "Env": ["PATH=/usr/local/bin:/usr/bin"],
    "Entrypoint": ["sh", "-c", "sed '/disable /d' \$1 >/dev/shm/Corefile; exec coredns -conf /dev/shm/Corefile"]
  },
  "rootfs": { "type": "layers", "diff_ids": ["$(digest work/coredns/layer.tar)"] }
}
END
publish coredns
rm -r work

certificate() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 -keyout "$1.key" -out "$1.crt" "${@:2}"; }
certificate ca -subj '/CN=Company CA'
certificate server -subj "/CN=$host" -CA ca.crt -CAkey ca.key \
  -addext "subjectAltName=DNS:$host" -addext basicConstraints=CA:FALSE
