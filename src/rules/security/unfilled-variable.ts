import { ClusterModel } from '../../model/cluster';
import { isTemplate } from '../../model/cluster-files';
import { Value } from '../../model/read/value';
import { RANGE_SYNTAX } from '../ranges/range-syntax';
import { Rule } from '../rule';
import { WRONG_TYPE } from '../shape/wrong-type';
import { INVALID_VALUE } from '../values/invalid-value';
import { KUBEADM_VALUE } from '../values/kubeadm-value';
import { UNUSABLE_VALUE } from '../values/unusable-value';
import { KUBERNETES_VERSION } from '../versions/kubernetes-version';

const VALUE_RULES = [
  WRONG_TYPE,
  KUBEADM_VALUE,
  INVALID_VALUE,
  UNUSABLE_VALUE,
  RANGE_SYNTAX,
  KUBERNETES_VERSION,
];

function placeOf(at: Value): string {
  const { file, line } = at.locate();
  return `${file}:${line}:${at.field}`;
}

/** The places at which a program would stop if it got the files as they are. */
function refusedAsWritten({ folder, sources, version }: ClusterModel): Set<string> {
  const literal = new ClusterModel({ folder, files: sources, isLiteral: true }, version);
  const places = new Set<string>();
  for (const rule of VALUE_RULES) {
    rule.check(literal, (at, _, { severity = rule.severity } = {}) => {
      if (severity === 'error') {
        places.add(placeOf(at));
      }
    });
  }
  return places;
}

export const UNFILLED_VARIABLE: Rule = {
  id: 'unfilled-variable',
  severity: 'error',
  breaks:
    "A configuration still has a template variable, such as `${TOKEN}` or `<node-ip>`, which kubeadm does not expand. It is a warning if the text is valid as written, or if a command may fill it in. Cluster API and cloud-init variables and `render`'s placeholders are not reported. The other rules skip such values.",
  fix: 'Fill it in, or check the file after your template has been rendered.',
  check(cluster, report) {
    if (cluster.record) {
      return;
    }
    let refused: Set<string> | undefined;
    for (const { source, documents } of cluster.files) {
      const variables = documents.flatMap(({ leaves }) => leaves).filter((at) => at.isVariable);
      if (variables.length > 0 && isTemplate(source)) {
        cluster.unchecked.add('The values of template variables were not checked.');
        continue;
      }
      for (const at of variables) {
        refused ??= refusedAsWritten(cluster);
        // A flag's finding is at its entry in the list.
        const places = [at, ...(at.key === 'value' && at.parent ? [at.parent] : [])].map(placeOf);
        const isRefused = !source.origin && places.some((place) => refused?.has(place));
        report(at, `${at.field} looks like a template variable that was not filled in.`, {
          severity: isRefused ? 'error' : 'warning',
        });
      }
    }
    if (cluster.configs.some((config) => cluster.fileOf(config).source.text.includes('<secret:'))) {
      cluster.unchecked.add(
        'The values of placeholders were not checked. Run `render` before kubeadm gets this file.',
      );
    }
  },
};
