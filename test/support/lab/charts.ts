import * as path from 'node:path';
import { HelmOptions } from '../../../src';
import { HELM_VERSION, helmProgram, packCharts } from '../argocd';
import { Lab } from './lab';
import { labPackages } from './machine';

export const SERVER = 'http://10.77.0.1:8880';

/** Serves the test charts and Helm's archive from the operator's machine. Gives the option `helm`. */
export async function serveCharts({ operator }: Lab): Promise<HelmOptions> {
  packCharts(path.join(operator.home, 'web'), SERVER);
  const checksum = await operator.sh(`platform=linux-$(dpkg --print-architecture)
    install -D ${helmProgram()} $platform/helm
    tar -c $platform | gzip -1 | tee web/helm-v${HELM_VERSION}-$platform.tar.gz | sha256sum | cut -c 1-64`);
  operator.start(`${labPackages()}/bin/busybox httpd -f -p ${new URL(SERVER).host} -h web`);
  return {
    baseUrl: SERVER,
    version: HELM_VERSION,
    checksums: { amd64: checksum, arm64: checksum },
  };
}
