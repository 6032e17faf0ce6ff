import { Rule } from '../rule';

const VARIABLE =
  /\$\{\w+[^}]*\}|^\$[A-Z_]+$|\{\{.*\}\}|(^|[:/=])<[A-Za-z][\w .-]*>($|[:/])|^(CHANGE|REPLACE)[-_]?ME$/;

export const UNFILLED_VARIABLE: Rule = {
  id: 'unfilled-variable',
  severity: 'warning',
  breaks:
    'A configuration still has a template variable, such as `${TOKEN}` or `<node-ip>`. kubeadm expands nothing, and accepts some of them. The placeholders that `render` fills are not reported, and their values are not checked.',
  fix: 'Fill it in, or check the file after your template has been rendered.',
  check(cluster, report) {
    for (const config of cluster.configs) {
      const { source } = cluster.fileOf(config);
      const mayHaveOne = /\$[{A-Z]|\{\{|<(?!secret:)[A-Za-z]|(CHANGE|REPLACE)[-_]?ME/.test(
        source.text,
      );
      // What a user gave to the library is text, whatever it looks like.
      for (const at of mayHaveOne && !cluster.record ? config.leaves : []) {
        if (VARIABLE.test(at.string ?? '') && at.key !== 'description') {
          report(at, `${at.field} looks like a template variable that was not filled in.`);
        }
      }
      if (!cluster.record && source.text.includes('<secret:')) {
        cluster.unchecked.add(
          'The values of placeholders were not checked. Run `render` before kubeadm gets this file.',
        );
      }
    }
  },
};
