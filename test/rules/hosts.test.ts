import { Data } from '../../src/core/data';
import { HOST_PATH } from '../../src/model/host-paths';
import { dist, KUBEADM_FILE } from './manifests';
import { cluster, init, kubelet, testRules } from './support';

const FIRST = `hosts/cp-1/${KUBEADM_FILE}`;
const FORWARDS = 'net.ipv4.ip_forward = 1';
const IPV6 = ['all', 'default'].map((links) => `net.ipv6.conf.${links}.forwarding = 1`);
const DUAL_STACK = [
  init(),
  cluster({
    networking: {
      podSubnet: '10.244.0.0/16,fd00:244::/56',
      serviceSubnet: '10.96.0.0/12,fd00:96::/112',
    },
  }),
];
const KUBELET_SETTINGS = [
  'vm.overcommit_memory = 1',
  'vm.panic_on_oom = 0',
  'kernel.panic = 10',
  'kernel.panic_on_oops = 1',
  'kernel.keys.root_maxkeys = 1000000',
  'kernel.keys.root_maxbytes = 25000000',
];
const PROTECTED = [init(), cluster(), kubelet({ protectKernelDefaults: true })];

const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
const sysctls = (lines: string[], config: object[] = [init(), cluster()], more = {}) =>
  dist(
    { [FIRST]: config, [`hosts/cp-1${HOST_PATH.sysctls}`]: text(lines), ...more },
    { hosts: { 'cp-1': { steps: { configure_kernel: {} } } } },
  );
const beside = (name: string, line: string) =>
  sysctls([FORWARDS], undefined, { [`hosts/cp-1/etc/sysctl.d/${name}`]: text(['# Ours', line]) });
const NO_BRIDGES = [FORWARDS, 'net.bridge.bridge-nf-call-iptables = 0'];

const CRI = 'plugins."io.containerd.grpc.v1.cri"';
const SYSTEMD = 'containerd.runtimes.runc.options.SystemdCgroup = true';
const containerd = (top: string[], cri: string[] = [], host: Data = {}, more = {}) =>
  dist(
    {
      'hosts/cp-1/etc/containerd/config.toml': text([...top, `[${CRI}]`, SYSTEMD, ...cri]),
      ...more,
    },
    { hosts: { 'cp-1': host } },
  );
const V2 = ['version = 2'];
const version3 = (entry: string) =>
  dist(
    {
      'hosts/cp-1/etc/containerd/config.toml': text([
        'version = 3',
        "[plugins.'io.containerd.cri.v1.runtime']",
        SYSTEMD,
      ]),
    },
    { hosts: { 'cp-1': { packages: [entry] } } },
  );
const dialing = (criSocket: string) => ({
  [FIRST]: [init({ nodeRegistration: { criSocket } }), cluster()],
});
const MIRRORED = {
  [FIRST]: [
    init(),
    cluster({
      imageRepository: 'r.example.com',
      dns: { imageRepository: 'r.example.com/coredns' },
    }),
  ],
};
const REGISTRY = { 'hosts/cp-1/etc/containerd/certs.d/docker.io/hosts.toml': '' };

testRules({
  'kernel-setting': {
    fails: [
      [sysctls(['net.ipv4.ip_forward = 0']), /^error.*ip_forward is 0, so kubeadm's preflight/],
      [sysctls([FORWARDS, 'net.ipv4.conf.all.forwarding = 0']), /^error.*all.forwarding is 0/],
      [
        sysctls(['net.ipv4.ip_forward = 0'], [init({ skipPhases: ['preflight'] }), cluster()]),
        /^warning.*does not route/,
      ],
      [beside('99-zzz.conf', '-net/ipv4/ip_forward=0'), /^warning.*net\/ipv4\/ip_forward is 0/],
      [sysctls(['vm.swappiness = 1']), /^warning.*No file sets net.ipv4.ip_forward/],
      [sysctls(NO_BRIDGES), /^warning.*on a bridge/],
      [
        sysctls(
          NO_BRIDGES,
          [init(), cluster()].map((one) => ({
            ...one,
            apiVersion: 'kubeadm.k8s.io/v1beta3',
            ...(one.kubernetesVersion ? { kubernetesVersion: 'v1.29.4' } : {}),
          })),
        ),
        /^error.*preflight/,
      ],
      [
        sysctls([FORWARDS, IPV6[1], 'net.ipv6.conf.all.forwarding = 0'], DUAL_STACK),
        /does not route/,
      ],
      [
        sysctls([FORWARDS, ...IPV6, 'net.ipv6.conf.all.disable_ipv6 = 1'], DUAL_STACK),
        /no IPv6 address/,
      ],
      [sysctls([FORWARDS, 'vm.overcommit_memory = 2']), /^warning.*kubelet overwrites it/],
      [
        sysctls([FORWARDS, ...KUBELET_SETTINGS, 'kernel.panic = 5'], PROTECTED),
        /^error.*kubelet exits/,
      ],
      [sysctls(['# Ours', FORWARDS]), /^error.*line that is no setting/],
    ],
    passes: [
      sysctls([FORWARDS, 'net.ipv6.conf.all.disable_ipv6 = 1', 'vm.max_map_count = 262144']),
      sysctls([FORWARDS, ...IPV6], DUAL_STACK),
      sysctls([FORWARDS, ...KUBELET_SETTINGS], PROTECTED),
      sysctls(NO_BRIDGES, undefined, { 'helm/calico.values.yaml': [{}] }),
      beside('60-hardening.conf', 'net.ipv4.ip_forward = 0'),
    ],
  },
  'containerd-config': {
    fails: [
      [containerd(['disabled_plugins = ["cri"]']), /^error.*finds no runtime/],
      [containerd(V2, ['sandbox_image = pause']), /^error.*not valid TOML/],
      [
        containerd(V2, ['containerd.default_runtime_name = "gpu"']),
        /^error.*"gpu"/,
        'runtime-mismatch',
      ],
      [
        containerd(V2, ['registry = { config_path = "/a", mirrors."docker.io" = {} }']),
        /^error.*beside config_path/,
      ],
      [containerd(V2, ['systemd_cgroup = true']), /^warning.*systemd_cgroup/],
      [version3('containerd=1.7.28'), /^error.*version 3/],
      [version3('containerd'), /^warning.*version 3/],
      [
        containerd(['version = 3'], [], { packages: ['containerd>=2.0'] }),
        /^warning.*ignores containerd under/,
        'runtime-mismatch',
      ],
      [
        containerd(
          [...V2, 'grpc.address = "/run/a.sock"'],
          [],
          {},
          dialing('unix:///run/containerd/containerd.sock'),
        ),
        /^error.*listens at/,
      ],
      [containerd(V2, [], {}, MIRRORED), /^warning.*no sandbox_image/],
      [containerd(V2, [], {}, REGISTRY), /^warning.*no config_path/],
      [containerd(V2, [], { packages: ['containerd'] }), /^warning.*no bin_dir/],
    ],
    passes: [
      containerd(
        [...V2, 'disabled_plugins = ["io.containerd.nri.v1.nri"]'],
        ['a = <secret:value.a>'],
      ),
      version3('containerd.io=2.3.6'),
      containerd(
        [...V2, 'grpc.address = "/var/run/containerd/a.sock"'],
        [],
        {},
        dialing('unix:///run/containerd/a.sock'),
      ),
      containerd(V2, ['sandbox_image = "r.example.com/pause:3.10"'], {}, MIRRORED),
      containerd(['disabled_plugins = ["cri"]'], [], {}, dialing('unix:///run/crio/crio.sock')),
    ],
  },
});
