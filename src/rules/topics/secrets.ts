import { ClusterFile, ClusterModel, goBoolean } from '../model';
import { containersOf, isWhole } from '../model/pieces';
import { Value } from '../read';
import { Rule } from '../rule';
import { BOOTSTRAP_TOKEN, isSecretName, PRIVATE_KEY } from '../secret-patterns';

const PLACEHOLDER_LINE = /^(?:[ \t]*(?:- )?[\w.-]+:[ \t]+)?["']?<secret:[\w.-]+>["']?$/m;
const KUBECONFIG_SECRET = /^ +(token|client-key-data|password): +["']?[\w+/.=-]{8}/m;
const VARIABLE =
  /\$\{\w+[^}]*\}|^\$[A-Z_]+$|\{\{.*\}\}|(^|[:/=])<[A-Za-z][\w .-]*>($|[:/])|^(CHANGE|REPLACE)[-_]?ME$/;

/** Files that go to the cluster as they are, with no `render` in between. */
function appliedFiles(cluster: ClusterModel): ClusterFile[] {
  return cluster.once(appliedFiles, () =>
    cluster.files.filter(({ role }) => role === 'manifest' || role === 'helm' || role === 'plain'),
  );
}

/** The texts in their API objects and chart values. The file's text is searched first, as that is quick. */
function appliedTexts(cluster: ClusterModel, hint: RegExp): Value[] {
  return appliedFiles(cluster)
    .filter(({ source }) => hint.test(source.text))
    .flatMap(({ documents, role }) =>
      documents.filter((each) => role === 'helm' || each.name !== undefined),
    )
    .flatMap(({ leaves }) => leaves)
    .filter(({ raw }) => typeof raw === 'string');
}

function secretIn(text: string): string | undefined {
  if (PRIVATE_KEY.test(text)) {
    return 'a private key';
  }
  if (BOOTSTRAP_TOKEN.test(text)) {
    return 'a bootstrap token';
  }
  return /^users:/m.test(text) && KUBECONFIG_SECRET.test(text)
    ? "a kubeconfig's credential"
    : undefined;
}

export const SECRET_RULES: Rule[] = [
  {
    id: 'secret-in-manifest',
    severity: 'error',
    breaks:
      'A manifest holds a Secret with data, a private key, a token or a password. Manifests are committed, so it would be in git. Outside the manifests of a `Cluster`, and for a variable that is only named like a secret, it is a warning.',
    fix: 'Create the Secret outside git, and refer to it by name.',
    check(cluster, report) {
      const severity = isWhole(cluster) ? 'error' : 'warning';
      for (const secret of cluster.objects.filter(
        ({ kind, group }) => kind === 'Secret' && group === '',
      )) {
        const [at] = ['data', 'stringData']
          .flatMap((key) => secret.get(key).entries)
          .filter(({ text }) => text);
        if (at) {
          report(at, `The Secret ${secret.name} has its data in a manifest.`, { severity });
        }
      }
      for (const at of appliedTexts(cluster, /PRIVATE KEY|users:|\.[a-z0-9]{16}\b/)) {
        const what = secretIn(at.raw as string);
        if (what && at.parent?.key !== 'stringData') {
          report(at, `${at.field} holds ${what}.`, { severity });
        }
      }
      for (const container of containersOf(cluster).filter(({ workload }) => !workload.isStatic)) {
        for (const variable of container.at.get('env').items) {
          const [name, value] = [variable.get('name').string ?? '', variable.get('value').string];
          if (
            value &&
            isSecretName(name) &&
            !/^(\/|\$\()/.test(value) &&
            goBoolean(value) === undefined
          ) {
            report(variable.get('value'), `The variable ${name} has its value in a manifest.`, {
              remedy: 'Take it from a Secret, with valueFrom.secretKeyRef.',
              severity:
                /^(HCLOUD_TOKEN|ROBOT_PASSWORD|DO_ACCESS_TOKEN|AWS_SECRET_ACCESS_KEY)$/.test(name)
                  ? severity
                  : 'warning',
            });
          }
        }
      }
    },
  },
  {
    id: 'placeholder-in-manifest',
    severity: 'error',
    breaks:
      "A manifest or a chart's values hold a secret's placeholder. Only host files are filled in, so the placeholder itself would be applied, over the real Secret.",
    fix: 'Refer to a Secret by name instead.',
    check(cluster, report) {
      for (const at of appliedTexts(cluster, /<secret:|PHNlY3JldD/)) {
        const text = at.raw as string;
        // A Secret's data is in base64.
        if (
          PLACEHOLDER_LINE.test(text) ||
          PLACEHOLDER_LINE.test(Buffer.from(text, 'base64').toString())
        ) {
          report(at, `${at.field} holds a placeholder, which nothing fills in here.`);
        }
      }
    },
  },
  {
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
  },
];
