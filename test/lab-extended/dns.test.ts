// CoreDNS goes from kubeadm to the manifests, through an upgrade, and back.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { condaBin } from '../../projenrc/programs/install';
import { DnsOptions } from '../../src';
import { parseVersion } from '../../src/core/version';
import { coreDnsImage } from '../../src/upstream/coredns';
import { DEFAULT_PATH } from '../../src/upstream/defaults';
import { apply, expectInSync, logs } from '../lab/commands';
import { installFromLab, QUICK_STOP } from '../lab/operations';
import { companyCorefile } from '../support/dns';
import { Deployment, Lab, labSuite, onHost, until } from '../support/lab';
import { labPackages } from '../support/lab/machine';

const [OLD, NEW] = ['1.32.3', '1.33.4'];
const NODE = { name: 'cp-1', address: '10.77.0.11' };
/** The operator's address. Its server on port 53 is the node's, and knows no name. */
const HUB = '10.77.0.1';
const DNS: DnsOptions = {
  forward: { 'corp.example.com': [`${HUB}:5353`] },
  extraPlugins: 'rewrite name suffix .prod.internal. .cluster.local. answer auto',
};
const SERVICE = { 'web.default.svc.cluster.local': '10.96.0.80' };
const OURS = {
  ...SERVICE,
  'web.default.svc.prod.internal': '10.96.0.80',
  'db.corp.example.com': '192.0.2.1',
};

let deployment: Deployment;
let uids: string[];

const imageOf = (version: string) => coreDnsImage(parseVersion(version)!, {});

function describe(kubernetesVersion: string, dns?: DnsOptions): void {
  const props = { controlPlane: [NODE], apiServer: { extraArgs: QUICK_STOP } };
  deployment.describe(
    { ...props, kubernetesVersion, dns, kubeadm: { skipInitPhases: [] } },
    installFromLab,
  );
}

async function live(lab: Lab) {
  const names = ['deployment/coredns', 'service/kube-dns', 'configmap/coredns'];
  const [workload, service, configMap] = (await lab.get('-n', 'kube-system', ...names)).items;
  return {
    uids: [workload.metadata.uid, service.metadata.uid],
    image: workload.spec.template.spec.containers[0].image,
    annotations: workload.spec.template.metadata.annotations ?? {},
    corefile: configMap.data.Corefile,
  };
}

/** Asks at the address that the kubelet gives pods. From the node, since between two pods of one bridge it needs br_netfilter. */
async function expectAnswers(lab: Lab, addresses: Record<string, string>): Promise<void> {
  const host = lab.host(NODE.name);
  const server = await host.sh(`sed -n '/^clusterDNS:/{n;s/- //p}' ${DEFAULT_PATH.kubeletConfig}`);
  const nslookup = `${onHost(labPackages())}/bin/busybox nslookup -type=a`;
  await until('CoreDNS has rolled out', () =>
    lab.kubectl(['-n', 'kube-system', 'rollout', 'status', 'deployment/coredns', '--timeout=20s']),
  );
  for (const [name, address] of Object.entries(addresses)) {
    await until(`${name} resolves`, async () => {
      const answer = await host.sh(`${nslookup} ${name}. ${server}`);
      expect(answer.split(/\s+/)).toContain(address);
    });
  }
}

const step = labSuite('dns', async (lab) => {
  const corefile = path.join(lab.operator.home, 'Corefile');
  const refusing = `.:53 {\n  bind ${HUB}\n  template ANY ANY {\n    rcode NXDOMAIN\n  }\n}\n`;
  fs.writeFileSync(corefile, companyCorefile(HUB, 5353) + refusing);
  lab.operator.start(
    `${condaBin('coredns')}/coredns -conf ${corefile} &>${lab.folder}/coredns.log`,
  );

  const [host] = await lab.addHosts([{ ...NODE, role: 'control-plane', version: OLD }]);
  // CoreDNS exits where resolv.conf names no server.
  await host.sh(`echo 'nameserver ${HUB}' >/etc/resolv.conf`);
  for (const version of [OLD, NEW]) {
    await host.loadImage('coredns', imageOf(version));
  }
  await host.pullImages(NEW);

  deployment = new Deployment(lab);
  describe(OLD);
  await deployment.cli('secrets', deployment.dist, '--out', deployment.secretsFile);
  await apply(lab);
  await lab.fetchKubeconfig(NODE.name);
  await lab.operator.sh('kubectl create service clusterip web --tcp 80 --clusterip 10.96.0.80');
});

step("apply takes kubeadm's CoreDNS over in place", async (lab) => {
  await expectAnswers(lab, SERVICE);
  ({ uids } = await live(lab));

  describe(OLD, DNS);
  expect(await apply(lab)).toContain('The manifests take CoreDNS over');
  await expectAnswers(lab, OURS);
  expect(await live(lab)).toMatchObject({ uids, image: imageOf(OLD) });
  await expectInSync(lab);
});

step('it stays ours through a minor upgrade, whose drain the budget allows', async (lab) => {
  const { corefile, annotations } = await live(lab);
  describe(NEW, DNS);
  await apply(lab);

  await expectAnswers(lab, OURS);
  expect(await live(lab)).toEqual({ uids, corefile, annotations, image: imageOf(NEW) });
  // Had kubeadm written the Deployment, the manifests would have covered that up afterwards.
  expect(logs(lab).join()).toMatch(/Skipping the addon\/coredns phase.*disabled/);
  await expectInSync(lab);
});

step('without the option, kubeadm has it back', async (lab) => {
  describe(NEW);
  await apply(lab);

  await expectAnswers(lab, SERVICE);
  const handedBack = await live(lab);
  expect(handedBack.uids).toEqual(uids);
  expect(handedBack.annotations).toEqual({});
  expect(handedBack.corefile).not.toContain('rewrite');
  expect((await lab.get('-n', 'kube-system', 'poddisruptionbudgets')).items).toEqual([]);
  await expectInSync(lab);
});
