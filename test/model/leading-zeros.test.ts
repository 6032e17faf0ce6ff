import { args, cluster, findingsOf, init, kubelet } from '../rules/support';

const advertising = (advertiseAddress: string) => init({ localAPIEndpoint: { advertiseAddress } });

test.each<[string, (octet: string) => object[]]>([
  [
    'pod-service-overlap',
    (n) => [init(), cluster({ networking: { podSubnet: `10.${n}.0.0/16` } })],
  ],
  ['range-start', (n) => [init(), cluster({ networking: { serviceSubnet: `10.${n}.0.5/16` } })]],
  ['range-contains-node', (n) => [advertising(`10.${n}.0.5`), cluster()]],
  [
    'range-contains-node',
    (n) => [
      init({ nodeRegistration: { kubeletExtraArgs: args({ 'node-ip': `10.${n}.0.5` }) } }),
      cluster(),
    ],
  ],
  ['cluster-dns', (n) => [init(), cluster(), kubelet({ clusterDNS: [`10.${n}.0.53`] })]],
])('%s reads a leading zero as Kubernetes does: %#', (rule, documentsWith) => {
  const [plain, padded] = ['96', '096'].map((octet) =>
    findingsOf(documentsWith(octet)).map((finding) => finding.rule),
  );
  expect(plain).toContain(rule);
  expect(padded).toEqual(plain);
});
