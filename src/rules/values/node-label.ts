import { FlagValue } from '../../model/flags';
import { Rule } from '../rule';
import { all, Check, pairs } from '../validation/check';
import { ANYTHING, LABEL_KEY, LABEL_VALUE, PAIRS } from '../validation/formats';
import { startupScope } from '../validation/programs';

const RESERVED_LABEL = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
const KUBELET_LABEL =
  /^(([^/]*\.)?(kubelet|node)\.kubernetes\.io\/.*|kubernetes\.io\/(hostname|os|arch)|beta\.kubernetes\.io\/(os|arch|instance-type)|(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region))$/;

const SELF_ASSIGNABLE: Check = (key, scope) => {
  if (RESERVED_LABEL.test(key.text ?? '') && !KUBELET_LABEL.test(key.text ?? '')) {
    const remedy =
      'Use your own domain or node.kubernetes.io/, or set the label with kubectl once the node has joined.';
    scope.fail(key, `--node-labels has ${key.text}, which a node may not give itself`, remedy);
  }
};

const LABELS = all(PAIRS, pairs(LABEL_KEY, LABEL_VALUE), pairs(SELF_ASSIGNABLE, ANYTHING));

export const NODE_LABEL: Rule = {
  id: 'node-label',
  severity: 'error',
  breaks:
    'A label in `--node-labels` is malformed or reserved, such as `node-role.kubernetes.io/worker`, so the kubelet exits at start-up. Under kubernetes.io and k8s.io, it may set only `node.kubernetes.io/`, `kubelet.kubernetes.io/` and the well-known labels.',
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
