import { Data } from '../../src/core/data';
import { SECRET } from '../../src/model/placeholder';
import { dist, env, KUBEADM_FILE, object, workload } from './manifests';
import { args, cluster, init, join, kubelet, proxy, testRules, TOKEN } from './support';

const applying = (...objects: Data[]) => dist({ 'manifests/a.yaml': objects });
const configMap = (text: string) => applying(object('ConfigMap', 'a', { data: { file: text } }));
const app = (variables: Record<string, string>) =>
  applying(workload('Deployment', 'app', { env: env(variables) }));
const secret = (content: Data) => object('Secret', 'a', content);
const joinWith = (bootstrapToken: Data) => [join({ discovery: { bootstrapToken } })];
const hardened = (documents: object[], securityProfile = 'cis') =>
  dist({ [`hosts/cp-1/${KUBEADM_FILE}`]: [init(), ...documents] }, { securityProfile });
const OPEN_SCHEDULER = [cluster({ scheduler: { extraArgs: args({ 'bind-address': '0.0.0.0' }) } })];

testRules({
  'secret-in-manifest': {
    fails: [
      [
        applying(secret({ stringData: { token: 'hunter2' } })),
        /^error(?!.*hunter2).*stringData.token/,
      ],
      [[secret({ data: { token: 'aHVudGVyMg==' } })], /^warning/],
      [configMap(`-----BEGIN EC PRIVATE KEY-----\n${'A'.repeat(64)}`), /a private key/],
      [configMap(`kubeadm join --token ${TOKEN}`), /a bootstrap token/],
      [configMap('users:\n- user:\n    token: abcdefghij'), /kubeconfig's credential/],
      [app({ HCLOUD_TOKEN: 'hunter2' }), /^error.*HCLOUD_TOKEN/],
      [app({ DB_PASSWORD: 'hunter2' }), /^warning/],
    ],
    passes: [
      applying(secret({ type: 'kubernetes.io/service-account-token' })),
      configMap('users:\n- user:\n    tokenFile: /var/run/token'),
      configMap('server: docker.registrymirrored'),
      app({ HCLOUD_TOKEN_FILE: '/run/token', API_TOKEN: '$(OTHER)' }),
    ],
  },
  'secret-in-dist': {
    fails: [
      [configMap('db: postgres://app:hunter2@db'), /^warning(?!.*hunter2).*password in a URL/],
    ],
    passes: [configMap('db: postgres://app@db')],
  },
  'placeholder-in-manifest': {
    fails: [
      [applying(secret({ stringData: { token: SECRET.value('a') } })), /stringData.token/],
      [
        applying(secret({ data: { token: btoa(SECRET.value('a')) } })),
        /data.token/,
        'secret-in-manifest',
      ],
      [configMap(`a: 1\ntoken: ${SECRET.bootstrapToken}\n`), /data.file/],
      [app({ HEADER: `Bearer ${SECRET.value('a')}` }), /HEADER/],
      ...['a', 'ab', 'abc'].map((start): [ReturnType<typeof applying>, RegExp, string] => [
        applying(secret({ data: { url: btoa(`${start}${SECRET.value('a')}@b`) } })),
        /data.url/,
        'secret-in-manifest',
      ]),
      [dist({ 'helm/app.values.yaml': [{ password: SECRET.value('a') }] }), /password/],
    ],
    passes: [
      configMap('Write <secret:name> for a secret.'),
      dist({
        'hosts/cp-1/etc/kubernetes/bootstrap/secrets/a.yaml': [
          secret({ stringData: { token: SECRET.value('a') } }),
        ],
      }),
    ],
  },
  'unfilled-variable': {
    fails: [
      [joinWith({ caCertHashes: ['sha256:<hash>'] }), /^error .*caCertHashes\[0\]/],
      [joinWith({ token: '${TOKEN}' }), /^error .*token/],
      [[cluster({ clusterName: '{{ name }}' })], /^warning .*clusterName/],
    ],
    passes: [joinWith({ token: SECRET.bootstrapToken, caCertHashes: [SECRET.caCertHash] })],
  },
  'cis-departure': {
    fails: [
      [hardened(OPEN_SCHEDULER), /bind-address of kube-scheduler is 0.0.0.0, but CIS 1.4.2/],
      [hardened([cluster(), proxy({ metricsBindAddress: '0.0.0.0:10249' })]), /CIS 4.3.1/],
      [
        hardened([cluster(), kubelet({ authentication: { anonymous: { enabled: true } } })]),
        /CIS 4.2.1 /,
      ],
      [
        hardened([cluster({ apiServer: { extraArgs: args({ 'audit-log-maxage': '7' }) } })]),
        /30 or more/,
      ],
    ],
    passes: [
      hardened(OPEN_SCHEDULER, 'baseline'),
      hardened([cluster(), proxy({ metricsBindAddress: '127.0.0.1:10249' })]),
    ],
  },
});
