// Kubelet settings that are mistakes often enough to have a rule, and a waiver, each.
import { Rule } from '../rule';
import { all, FlagValue, format, labelOf, pairs, Scope } from './check';
import { FLAG_FORMATS, LABEL_KEY, LABEL_VALUE } from './formats';
import { settingsOf, startupScope } from './programs';
import { Settings } from './settings';

const RESERVED_LABEL = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
const KUBELET_LABEL =
  /^(([^/]*\.)?(kubelet|node)\.kubernetes\.io\/.*|kubernetes\.io\/(hostname|os|arch)|beta\.kubernetes\.io\/(os|arch|instance-type)|(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region))$/;

const LABELS = all(
  FLAG_FORMATS.mapStringString!,
  pairs(LABEL_KEY, LABEL_VALUE),
  pairs(
    (key, scope) => {
      if (RESERVED_LABEL.test(key.text ?? '') && !KUBELET_LABEL.test(key.text ?? '')) {
        const remedy =
          'Use your own domain or node.kubernetes.io/, or set the label with kubectl once the node has joined.';
        scope.fail(key, `--node-labels has ${key.text}, which a node may not give itself`, remedy);
      }
    },
    () => {},
  ),
);

const NODE_LABEL: Rule = {
  id: 'node-label',
  severity: 'error',
  breaks:
    'A label in `--node-labels` is malformed, or is one that a node may not give itself, such as `node-role.kubernetes.io/worker`. Under kubernetes.io and k8s.io only `node.kubernetes.io/`, `kubelet.kubernetes.io/` and the well-known topology labels are allowed. The kubelet exits as it starts.',
  fix: 'Use a label of your own domain, or set this one with kubectl once the node has joined.',
  check(cluster, report) {
    const scope = startupScope(cluster, report, 'kubelet');
    for (const { flags } of cluster.programsNamed('kubelet')) {
      flags.all
        .filter(({ name }) => name === 'node-labels')
        .forEach((flag) => LABELS(new FlagValue(flag), scope));
    }
  },
};

const KUBELET_SERVING_CERTIFICATE: Rule = {
  id: 'kubelet-serving-certificate',
  severity: 'error',
  breaks:
    "With `--kubelet-certificate-authority` the API server verifies each kubelet's serving certificate, but a kubelet signs its own unless told otherwise. The cluster boots, and then logs, exec and port-forward fail.",
  fix: 'Set serverTLSBootstrap to true and approve the signing requests, or give each kubelet a tlsCertFile from that CA, or remove the flag.',
  check(cluster, report) {
    const isSelfSigned = (kubelet: Settings): boolean =>
      kubelet.isComplete && !kubelet.has('serverTLSBootstrap') && !kubelet.has('tlsCertFile');
    for (const server of settingsOf(cluster, 'kube-apiserver')) {
      const flag = server.get('kubelet-certificate-authority');
      if (flag && flag.text !== '') {
        // A kubelet that only runs static pods, as on an etcd host, is no node.
        const kubelets = settingsOf(cluster, 'kubelet').filter(
          ({ program }) => program.startedBy === 'kubeadm',
        );
        const kubelet = kubelets.find(isSelfSigned);
        const message = `--kubelet-certificate-authority is set, but the kubelet${kubelet?.program.node ? ` of ${kubelet.program.node.title}` : ''} signs its own certificate without serverTLSBootstrap, so logs, exec and port-forward fail.`;
        if (kubelet || kubelets.length === 0) {
          report(flag, message, { severity: kubelet ? 'error' : 'warning' });
        }
      }
    }
  },
};

const CGROUP_DRIVER: Rule = {
  id: 'cgroup-driver',
  severity: 'warning',
  breaks:
    'The kubelet uses the cgroupfs driver. On a host with systemd two managers then own the cgroups, and if the container runtime uses the systemd driver, pods do not start or keep restarting. Recent kubelets ask a recent runtime for its driver, but fall back on this setting.',
  fix: 'Set cgroupDriver to systemd, and SystemdCgroup to true in containerd.',
  check(cluster, report) {
    for (const kubelet of settingsOf(cluster, 'kubelet')) {
      const driver = kubelet.get('cgroupDriver');
      if (driver?.text === 'cgroupfs') {
        report(
          driver,
          `${labelOf(driver)} is cgroupfs, so no pod starts if the container runtime uses the systemd driver.`,
        );
      }
    }
  },
};

const GUARDED_BY_DEFAULT = [
  'memory.available',
  'nodefs.available',
  'nodefs.inodesFree',
  'imagefs.available',
];

const PARTIAL_EVICTION: Rule = {
  id: 'partial-eviction',
  severity: 'warning',
  breaks:
    '`evictionHard` replaces the default thresholds whole. Those that it leaves out become zero, so a disk can fill up or memory run out before any pod is evicted.',
  fix: 'List every threshold (the defaults are memory.available 100Mi, nodefs.available 10%, nodefs.inodesFree 5%, imagefs.available 15% and imagefs.inodesFree 5%), with 0% for one that you want off. From 1.33, mergeDefaultEvictionSettings keeps the defaults.',
  check(cluster, report) {
    const seen = new Set<unknown>();
    for (const kubelet of settingsOf(cluster, 'kubelet')) {
      const hard = kubelet.get('evictionHard');
      if (hard && seen.size < seen.add(hard).size && !kubelet.has('mergeDefaultEvictionSettings')) {
        const given = hard.entries.map(({ key }) => key);
        const missing = GUARDED_BY_DEFAULT.filter((signal) => !given.includes(signal));
        if (given.length > 0 && missing.length > 0) {
          report(
            hard,
            `${labelOf(hard)} leaves out ${missing.join(', ')}, which turns off eviction on ${missing.length > 1 ? 'those signals' : 'that signal'}.`,
          );
        }
      }
    }
  },
};

const PROVIDER_ID_FORM = format(
  "the provider's own form, such as hcloud://1234567 or aws:///eu-west-1a/i-0123",
  (text) => /^$|^[\w.+-]+:\/\/.|^ocid1\.|\{\{|\$/.test(text),
);

const PROVIDER_ID: Rule = {
  id: 'provider-id',
  severity: 'warning',
  breaks:
    'A provider ID has the form `provider://id`. A cloud controller cannot find the machine by any other, so the node keeps its uninitialized taint or is deleted, and the ID cannot be changed once the node exists.',
  fix: "Use the provider's own form, or leave it out so that the cloud controller fills it in.",
  check(cluster, report) {
    const scope = new Scope(cluster, report, 'the cloud controller cannot find the machine');
    for (const kubelet of settingsOf(cluster, 'kubelet')) {
      const id = kubelet.get('providerID');
      if (id) {
        PROVIDER_ID_FORM(id, scope);
      }
    }
  },
};

export const KUBELET_RULES = [
  NODE_LABEL,
  KUBELET_SERVING_CERTIFICATE,
  CGROUP_DRIVER,
  PARTIAL_EVICTION,
  PROVIDER_ID,
];
