#!/bin/bash
# registry.sh OUT HOST NAME=ARCHIVE...: lays out the lab's stand-in images as
# OUT/manifests/NAME and OUT/blobs/DIGEST. It also makes a CA, and a certificate for HOST.
set -euo pipefail
out=$1 host=$2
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

for image in "${@:3}"; do
  name=${image%%=*}
  mkdir "work/$name"
  tar -C "work/$name" -xf "${image#*=}"
  publish "$name"
done
rm -r work

certificate() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 -keyout "$1.key" -out "$1.crt" "${@:2}"; }
certificate ca -subj '/CN=Company CA'
certificate server -subj "/CN=$host" -CA ca.crt -CAkey ca.key \
  -addext "subjectAltName=DNS:$host" -addext basicConstraints=CA:FALSE
