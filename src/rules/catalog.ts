import { ARGO_CD_UNSCHEDULABLE } from './bootstrap/argo-cd-unschedulable';
import { BOOTSTRAP_DEADLOCK } from './bootstrap/bootstrap-deadlock';
import { BOOTSTRAP_UNSCHEDULABLE } from './bootstrap/bootstrap-unschedulable';
import { EXTERNAL_CLOUD_PROVIDER } from './bootstrap/external-cloud-provider';
import { KUBEADM_OWNED_OBJECT } from './bootstrap/kubeadm-owned-object';
import { SERVICE_PROXY } from './bootstrap/service-proxy';
import { AWS_NODE_NAME } from './cloud/aws-node-name';
import { CLOUD_HEALTH_CHECK } from './cloud/cloud-health-check';
import { CLOUD_NODE_ADDRESS } from './cloud/cloud-node-address';
import { CLOUD_ROUTES } from './cloud/cloud-routes';
import { API_CERTIFICATE_NAME } from './endpoint/api-certificate-name';
import { API_PORT } from './endpoint/api-port';
import { CONTROL_PLANE_ENDPOINT } from './endpoint/control-plane-endpoint';
import { NODE_PORT_RANGE } from './endpoint/node-port-range';
import { PORT_CONFLICT } from './endpoint/port-conflict';
import { ETCD_ENDPOINTS } from './etcd/etcd-endpoints';
import { ETCD_LISTEN } from './etcd/etcd-listen';
import { ETCD_MEMBERSHIP } from './etcd/etcd-membership';
import { ETCD_QUORUM } from './etcd/etcd-quorum';
import { DUPLICATE_DOCUMENT } from './files/duplicate-document';
import { DUPLICATE_KEY } from './files/duplicate-key';
import { FILE_FORM } from './files/file-form';
import { FILE_LIMIT } from './files/file-limit';
import { FOREIGN_DOCUMENT } from './files/foreign-document';
import { waiverRule } from './files/invalid-waiver';
import { YAML_SYNTAX } from './files/yaml-syntax';
import { FEATURE_GATE_VALUE } from './flags-and-gates/feature-gate-value';
import { UNKNOWN_ADMISSION_PLUGIN } from './flags-and-gates/unknown-admission-plugin';
import { UNKNOWN_FEATURE_GATE } from './flags-and-gates/unknown-feature-gate';
import { UNKNOWN_FLAG } from './flags-and-gates/unknown-flag';
import { HETZNER_IPVS } from './hetzner/hetzner-ipvs';
import { HETZNER_NETWORK } from './hetzner/hetzner-network';
import { HETZNER_ROUTES } from './hetzner/hetzner-routes';
import { HETZNER_SETTINGS } from './hetzner/hetzner-settings';
import { CONTAINERD_CONFIG } from './hosts/containerd-config';
import { KERNEL_SETTING } from './hosts/kernel-setting';
import { IPVS_VIRTUAL_ADDRESS } from './kube-vip/ipvs-virtual-address';
import { KUBE_VIP_ADDRESS } from './kube-vip/kube-vip-address';
import { KUBE_VIP_INIT } from './kube-vip/kube-vip-init';
import { FLAG_INSTEAD_OF_FIELD } from './kubeadm-defaults/flag-instead-of-field';
import { OVERRIDDEN_DEFAULT } from './kubeadm-defaults/overridden-default';
import { SKIPPED_CHECK } from './kubeadm-defaults/skipped-check';
import { STACKED_ETCD_ARGUMENTS } from './kubeadm-defaults/stacked-etcd-arguments';
import { FILE_NOT_MOUNTED } from './mounts/file-not-mounted';
import { FILE_NOT_WRITTEN } from './mounts/file-not-written';
import { VOLUME_CONFLICT } from './mounts/volume-conflict';
import { CLUSTER_DNS } from './network-consistency/cluster-dns';
import { CLUSTER_DOMAIN } from './network-consistency/cluster-domain';
import { CNI_RANGE } from './network-consistency/cni-range';
import { PROXY_CLUSTER_CIDR } from './network-consistency/proxy-cluster-cidr';
import { RANGE_FLAG } from './network-consistency/range-flag';
import { CLUSTER_CONFIG_DIFFERS } from './nodes/cluster-config-differs';
import { DUPLICATE_NODE } from './nodes/duplicate-node';
import { DUPLICATE_STATIC_POD } from './nodes/duplicate-static-pod';
import { HOSTNAME_OVERRIDE } from './nodes/hostname-override';
import { IGNORED_CONFIG } from './nodes/ignored-config';
import { JOIN_ADVERTISE_ADDRESS } from './nodes/join-advertise-address';
import { JOIN_CREDENTIALS } from './nodes/join-credentials';
import { NODE_VALUE_IN_SHARED_CONFIG } from './nodes/node-value-in-shared-config';
import { RUNTIME_MISMATCH } from './nodes/runtime-mismatch';
import { SECOND_INIT } from './nodes/second-init';
import { STATIC_POD_DIFFERS } from './nodes/static-pod-differs';
import { INVALID_PATCH } from './patches/invalid-patch';
import { PATCH_BREAKS_POD } from './patches/patch-breaks-pod';
import { ADDRESS_FAMILY } from './ranges/address-family';
import { CONNECTED_RANGE_OVERLAP } from './ranges/connected-range-overlap';
import { MAX_PODS } from './ranges/max-pods';
import { NODE_CAPACITY } from './ranges/node-capacity';
import { NODE_MASK } from './ranges/node-mask';
import { POD_SERVICE_OVERLAP } from './ranges/pod-service-overlap';
import { RANGE_CONTAINS_NODE } from './ranges/range-contains-node';
import { RANGE_SIZE } from './ranges/range-size';
import { RANGE_START } from './ranges/range-start';
import { RANGE_SYNTAX } from './ranges/range-syntax';
import { RESERVED_RANGE } from './ranges/reserved-range';
import { FleetRule, Rule, Topic } from './rule';
import { CIS_DEPARTURE } from './security/cis-departure';
import { PLACEHOLDER_IN_MANIFEST } from './security/placeholder-in-manifest';
import { SECRET_IN_DIST } from './security/secret-in-dist';
import { SECRET_IN_MANIFEST } from './security/secret-in-manifest';
import { UNFILLED_VARIABLE } from './security/unfilled-variable';
import { API_VERSION } from './shape/api-version';
import { UNKNOWN_FIELD } from './shape/unknown-field';
import { WRONG_TYPE } from './shape/wrong-type';
import { CGROUP_DRIVER } from './values/cgroup-driver';
import { CONFLICTING_SETTINGS } from './values/conflicting-settings';
import { FAILING_PROBE } from './values/failing-probe';
import { INVALID_CONFIG_FILE } from './values/invalid-config-file';
import { INVALID_OBJECT } from './values/invalid-object';
import { INVALID_VALUE } from './values/invalid-value';
import { KUBEADM_VALUE } from './values/kubeadm-value';
import { KUBELET_SERVING_CERTIFICATE } from './values/kubelet-serving-certificate';
import { NODE_LABEL } from './values/node-label';
import { PARTIAL_EVICTION } from './values/partial-eviction';
import { PROVIDER_ID } from './values/provider-id';
import { UNUSABLE_VALUE } from './values/unusable-value';
import { CGROUP_V1 } from './versions/cgroup-v1';
import { CONTAINERD_VERSION } from './versions/containerd-version';
import { ETCD_VERSION } from './versions/etcd-version';
import { EXTERNAL_ETCD_VERSION } from './versions/external-etcd-version';
import { FROZEN_REGISTRY } from './versions/frozen-registry';
import { IGNORED_PATCH } from './versions/ignored-patch';
import { IN_TREE_CLOUD_PROVIDER } from './versions/in-tree-cloud-provider';
import { KUBERNETES_VERSION } from './versions/kubernetes-version';
import { MIRROR_PATH } from './versions/mirror-path';
import { NEWER_VERSION } from './versions/newer-version';
import { OTHER_RUNTIME } from './versions/other-runtime';
import { PROXY_MODE } from './versions/proxy-mode';
import { REMOVED_RUNTIME } from './versions/removed-runtime';
import { UNSUPPORTED_VERSION } from './versions/unsupported-version';
import { VERSION_SKEW } from './versions/version-skew';

/** Every rule, in the order of the reference page. */
export const TOPICS: readonly Topic[] = [
  {
    title: 'Files',
    rules: [
      YAML_SYNTAX,
      FILE_LIMIT,
      DUPLICATE_KEY,
      FILE_FORM,
      DUPLICATE_DOCUMENT,
      FOREIGN_DOCUMENT,
      waiverRule(ruleIds),
    ],
  },
  { title: 'Shape', rules: [API_VERSION, UNKNOWN_FIELD, WRONG_TYPE] },
  {
    title: 'Versions',
    rules: [
      KUBERNETES_VERSION,
      NEWER_VERSION,
      UNSUPPORTED_VERSION,
      VERSION_SKEW,
      PROXY_MODE,
      IN_TREE_CLOUD_PROVIDER,
      REMOVED_RUNTIME,
      OTHER_RUNTIME,
      CONTAINERD_VERSION,
      FROZEN_REGISTRY,
      MIRROR_PATH,
      ETCD_VERSION,
      EXTERNAL_ETCD_VERSION,
      CGROUP_V1,
      IGNORED_PATCH,
      UNKNOWN_FLAG,
      UNKNOWN_FEATURE_GATE,
      FEATURE_GATE_VALUE,
      UNKNOWN_ADMISSION_PLUGIN,
    ],
  },
  {
    title: 'Ranges and DNS',
    rules: [
      RANGE_SYNTAX,
      RANGE_START,
      RANGE_SIZE,
      RESERVED_RANGE,
      POD_SERVICE_OVERLAP,
      RANGE_CONTAINS_NODE,
      ADDRESS_FAMILY,
      NODE_MASK,
      NODE_CAPACITY,
      MAX_PODS,
      CLUSTER_DNS,
      CLUSTER_DOMAIN,
      RANGE_FLAG,
      PROXY_CLUSTER_CIDR,
      CNI_RANGE,
      CONNECTED_RANGE_OVERLAP,
    ],
  },
  {
    title: 'Endpoint and ports',
    rules: [CONTROL_PLANE_ENDPOINT, API_CERTIFICATE_NAME, API_PORT, PORT_CONFLICT, NODE_PORT_RANGE],
  },
  { title: 'Hosts', rules: [KERNEL_SETTING, CONTAINERD_CONFIG] },
  { title: 'Mounts', rules: [FILE_NOT_MOUNTED, FILE_NOT_WRITTEN, VOLUME_CONFLICT] },
  {
    title: 'Across nodes',
    rules: [
      DUPLICATE_NODE,
      HOSTNAME_OVERRIDE,
      SECOND_INIT,
      JOIN_CREDENTIALS,
      JOIN_ADVERTISE_ADDRESS,
      IGNORED_CONFIG,
      RUNTIME_MISMATCH,
      NODE_VALUE_IN_SHARED_CONFIG,
      CLUSTER_CONFIG_DIFFERS,
      STATIC_POD_DIFFERS,
      DUPLICATE_STATIC_POD,
    ],
  },
  {
    title: "kubeadm's own settings",
    rules: [
      STACKED_ETCD_ARGUMENTS,
      OVERRIDDEN_DEFAULT,
      FLAG_INSTEAD_OF_FIELD,
      SKIPPED_CHECK,
      KUBEADM_OWNED_OBJECT,
    ],
  },
  { title: 'Patches', rules: [INVALID_PATCH, PATCH_BREAKS_POD] },
  { title: 'etcd members', rules: [ETCD_MEMBERSHIP, ETCD_QUORUM, ETCD_ENDPOINTS, ETCD_LISTEN] },
  {
    title: 'Bootstrap order',
    rules: [
      BOOTSTRAP_DEADLOCK,
      BOOTSTRAP_UNSCHEDULABLE,
      ARGO_CD_UNSCHEDULABLE,
      EXTERNAL_CLOUD_PROVIDER,
      SERVICE_PROXY,
    ],
  },
  { title: 'Clouds', rules: [CLOUD_ROUTES, CLOUD_NODE_ADDRESS, CLOUD_HEALTH_CHECK, AWS_NODE_NAME] },
  {
    title: 'Hetzner, kube-vip and ipvs',
    rules: [
      HETZNER_ROUTES,
      HETZNER_NETWORK,
      HETZNER_SETTINGS,
      HETZNER_IPVS,
      KUBE_VIP_INIT,
      KUBE_VIP_ADDRESS,
      IPVS_VIRTUAL_ADDRESS,
    ],
  },
  {
    title: 'Secrets and hardening',
    rules: [
      SECRET_IN_MANIFEST,
      SECRET_IN_DIST,
      PLACEHOLDER_IN_MANIFEST,
      UNFILLED_VARIABLE,
      CIS_DEPARTURE,
    ],
  },
  {
    title: 'Values and combinations',
    rules: [
      KUBEADM_VALUE,
      INVALID_VALUE,
      CONFLICTING_SETTINGS,
      INVALID_CONFIG_FILE,
      INVALID_OBJECT,
      UNUSABLE_VALUE,
      FAILING_PROBE,
      NODE_LABEL,
      KUBELET_SERVING_CERTIFICATE,
      CGROUP_DRIVER,
      PARTIAL_EVICTION,
      PROVIDER_ID,
    ],
  },
];

export const RULES: readonly (Rule | FleetRule)[] = TOPICS.flatMap(({ rules }) => rules);

export function ruleIds(): string[] {
  return RULES.map(({ id }) => id);
}
