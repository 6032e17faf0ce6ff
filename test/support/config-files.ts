const KEY = Buffer.alloc(32, 7).toString('base64');

/** Valid examples of the files that the API server's flags name, by flag. Each call makes new ones. */
export function apiServerFiles(): Record<string, any> {
  return {
    'audit-policy-file': {
      apiVersion: 'audit.k8s.io/v1',
      kind: 'Policy',
      omitStages: ['RequestReceived'],
      rules: [
        { level: 'None', nonResourceURLs: ['/healthz*'], userGroups: ['system:authenticated'] },
        {
          level: 'Request',
          verbs: ['update'],
          namespaces: ['kube-system'],
          resources: [{ group: 'apps', resources: ['deployments'], resourceNames: ['coredns'] }],
        },
        { level: 'Metadata', omitManagedFields: true },
      ],
    },
    'encryption-provider-config': {
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'EncryptionConfiguration',
      resources: [
        {
          resources: ['secrets', 'widgets.example.com'],
          providers: [
            { secretbox: { keys: [{ name: 'key2', secret: KEY }] } },
            { aescbc: { keys: [{ name: 'key1', secret: KEY }] } },
            { identity: {} },
          ],
        },
      ],
    },
    'authentication-config': {
      apiVersion: 'apiserver.config.k8s.io/v1beta1',
      kind: 'AuthenticationConfiguration',
      jwt: [
        {
          issuer: {
            url: 'https://id.example.com',
            discoveryURL: 'https://keys.example.com/.well-known/openid-configuration',
            audiences: ['kubernetes', 'dashboard'],
            audienceMatchPolicy: 'MatchAny',
          },
          claimValidationRules: [{ claim: 'hd', requiredValue: 'example.com' }],
          claimMappings: {
            username: { claim: 'sub', prefix: 'id:' },
            groups: { claim: 'groups', prefix: '' },
            uid: { claim: 'sub' },
            extra: [{ key: 'example.com/team', valueExpression: 'claims.team' }],
          },
        },
      ],
    },
    'authorization-config': {
      apiVersion: 'apiserver.config.k8s.io/v1beta1',
      kind: 'AuthorizationConfiguration',
      authorizers: [
        { type: 'Node', name: 'node' },
        { type: 'RBAC', name: 'rbac' },
      ],
    },
    'admission-control-config-file': {
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'AdmissionConfiguration',
      plugins: [
        {
          name: 'PodSecurity',
          configuration: {
            apiVersion: 'pod-security.admission.config.k8s.io/v1',
            kind: 'PodSecurityConfiguration',
            defaults: { enforce: 'baseline', 'enforce-version': 'latest', warn: 'restricted' },
            exemptions: { namespaces: ['kube-system'], usernames: ['installer'] },
          },
        },
        {
          name: 'EventRateLimit',
          configuration: {
            apiVersion: 'eventratelimit.admission.k8s.io/v1alpha1',
            kind: 'Configuration',
            limits: [{ type: 'Namespace', qps: 50, burst: 100, cacheSize: 2000 }],
          },
        },
      ],
    },
  };
}

export function schedulerFile(): any {
  const scoringStrategy = { type: 'MostAllocated', resources: [{ name: 'cpu', weight: 1 }] };
  return {
    apiVersion: 'kubescheduler.config.k8s.io/v1',
    kind: 'KubeSchedulerConfiguration',
    clientConnection: { kubeconfig: '/etc/kubernetes/scheduler.conf', qps: 50, burst: 100 },
    leaderElection: { leaseDuration: '30s', renewDeadline: '20s', retryPeriod: '4s' },
    parallelism: 16,
    percentageOfNodesToScore: 50,
    podInitialBackoffSeconds: 2,
    podMaxBackoffSeconds: 20,
    profiles: [
      {
        schedulerName: 'default-scheduler',
        pluginConfig: [{ name: 'NodeResourcesFit', args: { scoringStrategy } }],
      },
    ],
  };
}
