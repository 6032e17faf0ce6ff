import { Calico, ClusterProps, SecurityOptions } from '../../../src';
import { clusterWith, errorsOf, flagMap, machines, outputOf } from '../../support/synth';

function hardened(security: SecurityOptions, props: Partial<ClusterProps> = {}) {
  const cluster = clusterWith({ security, controlPlane: machines('cp', 2, 11), ...props });
  const output = outputOf(cluster);
  const { Cluster, Kubelet } = output.kubeadm('cp-1');
  const args = Cluster.apiServer?.extraArgs;
  const flags: Record<string, string> = Array.isArray(args) ? flagMap(args) : args;
  expect(errorsOf(cluster)).toEqual([]);
  return {
    output,
    Cluster,
    Kubelet,
    flags,
    fileOf: (flag: string) => output.hostYaml('cp-2', flags[flag]),
  };
}

const OIDC = {
  issuerUrl: 'https://id.example.com',
  clientId: 'k8s',
  groupsClaim: 'groups',
  requiredClaims: { hd: 'example.com' },
};

test('by default there is no profiling, and only ciphers with forward secrecy and AEAD', () => {
  const { Cluster, Kubelet } = hardened({});
  for (const component of ['apiServer', 'controllerManager', 'scheduler']) {
    expect(flagMap(Cluster[component].extraArgs)).toEqual({
      profiling: 'false',
      'tls-cipher-suites': Kubelet.tlsCipherSuites.join(','),
    });
  }
  expect(Kubelet.tlsCipherSuites).toEqual(
    Array(6).fill(expect.stringMatching(/^TLS_ECDHE_.*(GCM_SHA\d+|POLY1305)$/)),
  );
});

test("the profile none leaves kubeadm's defaults", () => {
  const { Cluster, Kubelet } = hardened({ profile: 'none' });
  expect([Cluster.apiServer, Cluster.controllerManager, Cluster.scheduler]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(Object.keys(Kubelet)).toEqual(['apiVersion', 'kind', 'cgroupDriver']);
});

test('the cis profile', () => {
  const { Cluster, Kubelet, fileOf, output } = hardened({ profile: 'cis' });
  const files = [
    'audit-policy-file',
    'encryption-provider-config',
    'authentication-config',
    'admission-control-config-file',
  ];
  expect({ apiServer: Cluster.apiServer, Kubelet, files: files.map(fileOf) }).toMatchSnapshot();
  expect(
    Object.keys(output.record.hosts['worker-1'].files).filter((path) =>
      /audit|encryption|approve/.test(path),
    ),
  ).toEqual([]);
});

test.each(['1.27.16', '1.30.3', '1.31.4', '1.37.2'])(
  'the cis profile fits %s',
  (kubernetesVersion) => {
    const { flags } = hardened({ profile: 'cis' }, { kubernetesVersion });
    expect('authentication-config' in flags).toBe(kubernetesVersion === '1.37.2');
  },
);

test('your own admission plugins add to those of the profile', () => {
  const apiServer = { extraArgs: { 'enable-admission-plugins': 'PodNodeSelector' } };
  const { flags } = hardened({ profile: 'cis', alwaysPullImages: false }, { apiServer });
  expect(flags['enable-admission-plugins']).toBe(
    'NodeRestriction,DenyServiceExternalIPs,EventRateLimit,PodNodeSelector',
  );
});

test('the audit policy logs no body of a Secret', () => {
  const { rules } = hardened({ audit: {} }).fileOf('audit-policy-file');
  const forSecrets = rules.findIndex(({ resources }: any) =>
    resources?.[0].resources.includes('secrets'),
  );
  expect(rules.slice(0, forSecrets + 1).map(({ level }: any) => level)).toEqual([
    'None',
    'None',
    'None',
    'Metadata',
  ]);
});

test('the first key encrypts, unless the keys only decrypt', () => {
  const providers = (decryptOnly: boolean) =>
    hardened({ encryption: { keys: ['new', 'old'], decryptOnly } }).fileOf(
      'encryption-provider-config',
    ).resources[0].providers;
  const keys = ['new', 'old'].map((name) => ({ name, secret: `<secret:encryptionKey.${name}>` }));
  expect(providers(false)).toEqual([{ secretbox: { keys } }, { identity: {} }]);
  expect(providers(true)).toEqual([{ identity: {} }, { secretbox: { keys } }]);
});

test('a resource that is only decrypted has a rule of its own, before the others', () => {
  const rulesFor = (decryptOnlyResources: string[]) =>
    hardened({ encryption: { decryptOnlyResources } })
      .fileOf('encryption-provider-config')
      .resources.map(({ resources, providers }: any) => [resources, Object.keys(providers[0])]);
  expect(rulesFor(['configmaps'])).toEqual([
    [['configmaps'], ['identity']],
    [['secrets'], ['secretbox']],
  ]);
  expect(() => rulesFor(['secrets'])).toThrow('It is in resources too');
});

test('OIDC is flags up to 1.29, and a file from 1.30', () => {
  expect(
    hardened({ oidc: { ...OIDC, usernamePrefix: '' } }, { kubernetesVersion: '1.29.4' }).flags,
  ).toMatchObject({
    'oidc-issuer-url': 'https://id.example.com',
    'oidc-username-prefix': '-',
    'oidc-groups-prefix': 'oidc:',
    'oidc-required-claim': 'hd=example.com',
  });
  expect(
    hardened({ oidc: OIDC }, { kubernetesVersion: '1.30.3' }).fileOf('authentication-config'),
  ).toEqual({
    apiVersion: 'apiserver.config.k8s.io/v1beta1',
    kind: 'AuthenticationConfiguration',
    jwt: [
      {
        issuer: { url: 'https://id.example.com', audiences: ['k8s'] },
        claimValidationRules: [{ claim: 'hd', requiredValue: 'example.com' }],
        claimMappings: {
          username: { claim: 'sub', prefix: 'oidc:' },
          groups: { claim: 'groups', prefix: 'oidc:' },
        },
      },
    ],
  });
});

test("Pod Security spares the CNI's operator", () => {
  const { fileOf } = hardened(
    { podSecurity: { exemptNamespaces: ['storage'] } },
    { cni: new Calico() },
  );
  const { exemptions } = fileOf('admission-control-config-file').plugins[0].configuration;
  expect(exemptions.namespaces).toEqual(['kube-system', 'tigera-operator', 'storage']);
});

test("no kubelet may serve the API's names, but a control plane may serve its own address", () => {
  const { output } = hardened(
    { kubeletServingCertificates: true },
    { apiServer: { certSans: ['k8s.example.com', '10.0.0.11'] } },
  );
  const reserved = /RESERVED=\((.*)\)/
    .exec(output.hostText('cp-2', '/usr/local/sbin/approve-kubelet-certificates.sh'))![1]
    .split(' ');
  expect(reserved).toEqual(
    expect.arrayContaining([
      'kubernetes.default.svc',
      '10.96.0.1',
      'api.example.com',
      'k8s.example.com',
    ]),
  );
  expect(reserved).not.toContain('10.0.0.11');
});
