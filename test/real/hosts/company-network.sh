#!/bin/bash
# Sets up a company's two CAs and its registry, in which the project "k8s" has the images pause and
# app. Run it only in a private root that has /srv/image.tar and /srv/registry-password.
set -euo pipefail
cd /srv

certificate() {
  openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc \
    -keyout "$1.key" -out "$1.crt" -subj "/CN=$1" "${@:2}"
}
for name in files.test harbor.test; do
  certificate $name-ca -addext basicConstraints=critical,CA:TRUE
  certificate $name -CA $name-ca.crt -CAkey $name-ca.key -addext subjectAltName=DNS:$name
done

# shellcheck disable=SC2016
perl -0777 -ne 'print "robot\$k8s:", crypt($_, q($2b$04$) . "a" x 22), "\n"' registry-password >htpasswd
storage='storage: { filesystem: { rootdirectory: /srv/registry } }'
printf '%s\n' 'version: 0.1' "$storage" 'http: { addr: "127.0.0.1:5001" }' >open.yaml
printf '%s\n' 'version: 0.1' "$storage" 'auth: { htpasswd: { realm: company, path: /srv/htpasswd } }' \
  'http: { addr: "127.0.0.1:5000", tls: { certificate: /srv/harbor.test.crt, key: /srv/harbor.test.key } }' >registry.yaml
sed '/^auth/d; s/:5000/:5002/' registry.yaml >public.yaml

docker-registry serve open.yaml &>/dev/null &
containerd --root /tmp/pushing &>/dev/null &
until ctr version &>/dev/null && (: </dev/tcp/127.0.0.1/5001) 2>/dev/null; do sleep 0.1; done
ctr images import --no-unpack image.tar
for image in pause:3.10 app:1; do
  ctr images push --plain-http 127.0.0.1:5001/k8s/$image "$(ctr images list --quiet | head -n 1)"
done
