import { load } from 'js-yaml';
import {
  AwsCloud,
  AzureCloud,
  CloudProvider,
  DigitalOceanCloud,
  GcpCloud,
  GenericCloud,
  HetznerCloud,
  OpenStackCloud,
  VsphereCloud,
} from '../../../src';
import { AZURE_IDENTITY, clusterChart, controller, STARTUP_TAINTS, tolerates } from './support';

const DUAL_STACK = { podCidrs: ['fd00:244::/56', '10.244.0.0/16'] };
const fromSecret = (name: string, key: string, optional?: boolean) => ({
  secretKeyRef: { name, key, optional },
});

describe('HetznerCloud', () => {
  test('asks for no network while every node is public', () => {
    const { env, assembly } = controller(new HetznerCloud());
    expect(env.HCLOUD_NETWORK).toEqual(fromSecret('hcloud', 'network', true));
    expect(Object.keys(assembly.values)).toEqual(['hcloudToken']);
  });

  test('asks for the network when a node is private, since it would reject that node', () => {
    const { env, assembly } = controller(new HetznerCloud(), {}, clusterChart('10.0.0.11'));
    expect(env.HCLOUD_NETWORK).toEqual(fromSecret('hcloud', 'network'));
    expect(env.HCLOUD_NETWORK_ROUTES_ENABLED).toBe('false');
    expect(Object.keys(assembly.values)).toEqual(['hcloudToken', 'hcloudNetwork']);
  });

  test.each([
    [{ usePrivateIp: true }, true],
    [{ disablePublicNetwork: true }, true],
    [{ usePrivateIp: true, enabled: false }, false],
  ])('with the load balancers %j, needing the network is %s', (loadBalancers, needed) => {
    const { env, assembly } = controller(new HetznerCloud({ loadBalancers }));
    expect(env.HCLOUD_NETWORK).toEqual(fromSecret('hcloud', 'network', !needed || undefined));
    expect('hcloudNetwork' in assembly.values).toBe(needed);
  });

  test('routes only the IPv4 range, and records the network for the rules', () => {
    const network = {
      name: 'prod',
      cidr: '10.0.0.0/8',
      subnetCidrs: ['10.0.0.0/24'],
      routes: true,
    };
    const { env, flags, assembly } = controller(new HetznerCloud({ network }), DUAL_STACK);
    expect(env).toMatchObject({
      HCLOUD_NETWORK: 'prod',
      HCLOUD_NETWORK_ROUTES_ENABLED: 'true',
      HCLOUD_INSTANCES_ADDRESS_FAMILY: 'dualstack',
    });
    expect(flags).toMatchObject({
      'configure-cloud-routes': 'true',
      'cluster-cidr': '10.244.0.0/16',
    });
    expect(assembly.facts.cloud).toEqual({
      name: 'hcloud',
      networkCidr: '10.0.0.0/8',
      subnetCidrs: ['10.0.0.0/24'],
    });
    expect(Object.keys(assembly.values)).toEqual(['hcloudToken']);
  });

  test('Robot and every load balancer default', () => {
    const cloud = new HetznerCloud({
      secretName: 'hetzner',
      robot: true,
      metricsAddress: '[::]:9233',
      loadBalancers: {
        enabled: true,
        location: 'fsn1',
        loadBalancerType: 'lb21',
        algorithm: 'least_connections',
        usePrivateIp: true,
        disablePrivateIngress: true,
        disablePublicNetwork: false,
        disableIpv6: true,
        proxyProtocol: true,
        privateSubnetCidr: '10.0.1.0/24',
        healthCheckIntervalSeconds: 5,
        healthCheckTimeoutSeconds: 3,
        healthCheckRetries: 0,
      },
    });
    const { env, container, assembly } = controller(cloud);
    expect(env).toMatchSnapshot();
    expect(env.HCLOUD_LOAD_BALANCERS_HEALTH_CHECK_INTERVAL).toBe('5s');
    expect(container.ports).toContainEqual({ name: 'metrics', containerPort: 9233 });
    expect(Object.keys(assembly.values)).toEqual([
      'hcloudToken',
      'hcloudNetwork',
      'robotUser',
      'robotPassword',
    ]);
    expect(env.HCLOUD_NETWORK_DISABLE_ATTACHED_CHECK).toBe('true');
  });
});

describe('AwsCloud', () => {
  test('needs no file and no Secret by default', () => {
    const { config, flags, assembly } = controller(new AwsCloud());
    expect([config, flags['cloud-config'], assembly.values]).toEqual([undefined, undefined, {}]);
    expect(assembly.facts.userDataLimit).toBe(16384);
  });

  test('writes its options as quoted settings', () => {
    const cloud = new AwsCloud({
      clusterId: 'a "b" ;\\',
      secretName: 'aws',
      config: { VPC: 'vpc-1' },
    });
    const { config, env } = controller(cloud, DUAL_STACK);
    expect(config.split('\n')).toEqual([
      '[Global]',
      'KubernetesClusterID = "a \\"b\\" ;\\\\"',
      'NodeIPFamilies = "ipv6"',
      'NodeIPFamilies = "ipv4"',
      'VPC = "vpc-1"',
      '',
    ]);
    expect(env.AWS_SECRET_ACCESS_KEY).toEqual(fromSecret('aws', 'secret-access-key'));
  });
});

describe('AzureCloud', () => {
  test('leaves nodes to a node manager that starts on any of them', () => {
    const { ccm, flags } = controller(new AzureCloud());
    const pod = ccm.nodeManager!.toJson().spec.template.spec;
    expect(flags.controllers).toContain('-cloud-node');
    expect(STARTUP_TAINTS.every((taint) => tolerates(pod, taint))).toBe(true);
    expect(pod.hostNetwork).toBe(true);
  });

  test('gets no webhook flag, which it would refuse', () => {
    expect(controller(new AzureCloud()).flags).not.toHaveProperty('webhook-secure-port');
  });

  test('a managed identity needs no Secret', () => {
    const managedIdentity = {
      ...AZURE_IDENTITY,
      routeTableName: 'pods',
      config: { vmType: 'vmss' },
    };
    const { config, assembly, ccm } = controller(
      new AzureCloud({ managedIdentity, routes: true }),
      DUAL_STACK,
    );
    expect(JSON.parse(config)).toMatchObject({
      ...AZURE_IDENTITY,
      useManagedIdentityExtension: true,
      vmType: 'vmss',
    });
    expect(assembly.values).toEqual({});
    expect(ccm.nodeManager!.toJson().spec.template.spec.containers[0].args).toContain(
      '--wait-routes=true',
    );
  });

  test('a host file is mounted alone, and read as root', () => {
    const path = '/etc/kubernetes/azure.json';
    const { pod, flags } = controller(new AzureCloud({ hostConfigPath: path }));
    expect(pod.volumes).toEqual([{ name: 'host-file', hostPath: { path, type: 'File' } }]);
    expect(flags['cloud-config']).toBe(path);
    expect(pod.securityContext).not.toHaveProperty('runAsUser');
  });
});

describe('GcpCloud', () => {
  test('a key replaces the instance’s token', () => {
    const cloud = new GcpCloud({ projectId: 'p', nodeTags: ['a', 'b'], secretName: 'gcp' });
    const { config, env, container } = controller(cloud);
    expect(config).toBe(
      '[global]\nproject-id = "p"\nnode-tags = "a"\nnode-tags = "b"\nmultizone = "true"\ntoken-url = "nil"\n',
    );
    expect(env.GOOGLE_APPLICATION_CREDENTIALS).toBe(
      `${container.volumeMounts[1].mountPath}/key.json`,
    );
  });

  test.each([
    ['1.31.4', ['/cloud-controller-manager']],
    ['1.32.3', undefined],
  ])('the command on %s is %j', (kubernetesVersion, command) => {
    expect(controller(new GcpCloud(), { kubernetesVersion }).container.command).toEqual(command);
  });
});

test('OpenStackCloud mounts its Secret and nothing of the host', () => {
  const { pod, env, assembly } = controller(
    new OpenStackCloud({ privateCa: true, regionalProviderIds: true }),
  );
  expect(pod.volumes).toEqual([
    { name: 'cloud-config-volume', secret: { secretName: 'cloud-config' } },
  ]);
  expect(env.OS_CCM_REGIONAL).toBe('true');
  expect(Object.keys(assembly.values)).toEqual(['openStackCloudConfig', 'openStackCa']);
});

describe('VsphereCloud', () => {
  test('writes a config that checks TLS and names the Secret', () => {
    const vcenter = { server: 'vc.example.com', datacenters: ['dc-1'], zoneCategory: 'zone' };
    const { config, assembly } = controller(new VsphereCloud({ vcenter }));
    expect(load(config)).toEqual({
      global: { secretName: 'vsphere-cloud-secret', secretNamespace: 'kube-system' },
      vcenter: { 'vc.example.com': { server: 'vc.example.com', port: 443, datacenters: ['dc-1'] } },
      labels: { zone: 'zone' },
    });
    expect(assembly.bootstrapSecrets).toMatchObject([
      { stringData: { 'vc.example.com.password': '<secret:value.vspherePassword>' } },
    ]);
  });

  test.each([undefined, { server: 'vc', datacenters: ['a'] }])(
    'allows two families, with the vcenter %j',
    (vcenter) => {
      const cloud = new VsphereCloud({ vcenter });
      expect(controller(cloud, DUAL_STACK).env).toEqual({ ENABLE_ALPHA_DUAL_STACK: 'true' });
      expect(controller(cloud, { podCidrs: ['fd00:244::/56'] }).env).toEqual({});
    },
  );

  test.each([
    ['1.31.4', true],
    ['1.32.3', false],
  ])('on %s, watching Secrets everywhere is %s', (kubernetesVersion, everywhere) => {
    const { ccm } = controller(new VsphereCloud(), { kubernetesVersion });
    const watches = [ccm.clusterRole, ccm.role].map((r) =>
      JSON.stringify(r.toJson().rules).includes('secrets'),
    );
    expect(watches).toEqual([everywhere, !everywhere]);
  });
});

test('DigitalOceanCloud passes its options', () => {
  const { env } = controller(new DigitalOceanCloud({ region: 'fra1', vpcId: 'v', clusterId: 'c' }));
  expect(env).toEqual({
    DO_ACCESS_TOKEN: fromSecret('digitalocean', 'access-token'),
    REGION: 'fra1',
    DO_CLUSTER_VPC_ID: 'v',
    DO_CLUSTER_ID: 'c',
    METRICS_ADDR: '127.0.0.1:8233',
  });
});

describe('GenericCloud', () => {
  const proxmox = { name: 'proxmox', image: 'example.com/proxmox-ccm:v1' };

  test('assumes nothing about the build', () => {
    const { workload, container, flags, assembly } = controller(new GenericCloud(proxmox));
    expect(workload).toMatchSnapshot();
    expect(container.livenessProbe).toBeUndefined();
    expect(flags).not.toHaveProperty('webhook-secure-port');
    expect(assembly.bootstrapSecrets).toEqual([]);
  });

  test('takes variables and a config file from one Secret', () => {
    const cloud = new GenericCloud({
      ...proxmox,
      secretName: 's',
      secretEnv: { TOKEN: 'token' },
      configKey: 'config.yaml',
    });
    const { env, flags, container, assembly } = controller(cloud);
    expect(env.TOKEN).toEqual(fromSecret('s', 'token'));
    expect(flags['cloud-config']).toBe(`${container.volumeMounts[0].mountPath}/config.yaml`);
    expect(Object.keys(assembly.values)).toEqual(['token', 'config.yaml']);
  });
});

test.each<[CloudProvider, string]>([
  [new HetznerCloud({ network: { cidr: '10.0.0.0' } }), 'cloud.network.cidr cannot be "10.0.0.0"'],
  [new HetznerCloud({ network: { routes: true } }), 'Hetzner routes only IPv4'],
  [new HetznerCloud({ secretName: '../x' }), 'cloud.secretName cannot be "../x"'],
  [new HetznerCloud({ metricsAddress: 'a b' }), 'cloud.metricsAddress cannot be "a b"'],
  [
    new HetznerCloud({ loadBalancers: { location: 'fsn1', networkZone: 'eu-central' } }),
    'cloud.loadBalancers.networkZone cannot be',
  ],
  [new AwsCloud({ clusterId: 'a\n[Other]' }), 'the setting KubernetesClusterID cannot be'],
  [new GcpCloud({ config: { 'a=b': 'c' } }), 'a key of cloud.config cannot be "a=b"'],
  [
    new GcpCloud({ hostConfigPath: '/etc/gce.conf', projectId: 'p' }),
    'cloud.projectId has no effect beside',
  ],
  [new AzureCloud({ hostConfigPath: 'azure.json' }), 'cloud.hostConfigPath cannot be "azure.json"'],
  [
    new AzureCloud({ managedIdentity: AZURE_IDENTITY, routes: true }),
    'cloud.managedIdentity.routeTableName',
  ],
  [
    new VsphereCloud({ vcenter: { server: 'fd00::1', datacenters: ['a'] } }),
    'cloud.vcenter.server cannot be',
  ],
  [
    new VsphereCloud({ vcenter: { server: 'vc', datacenters: [] } }),
    'cloud.vcenter.datacenters cannot be []',
  ],
  [new GenericCloud({ name: 'My Cloud', image: 'a:b' }), 'cloud.name cannot be "My Cloud"'],
  [
    new GenericCloud({ name: 'a', image: 'a:b', configKey: '../x' }),
    'cloud.configKey cannot be "../x"',
  ],
])('refuses bad options %#', (cloud, message) => {
  expect(() => controller(cloud, { podCidrs: ['fd00:244::/56'] })).toThrow(`prod/ccm: ${message}`);
});

test('vSphere takes null for no props, as the other clouds do', () => {
  expect(new VsphereCloud(null as any).requirements).toEqual(new VsphereCloud().requirements);
});
