import { unique } from '../../core/collections';
import { nonEmpty } from '../../core/data';
import { ImportedApp } from './app-model';
import { Call, literal } from './literal';
import { Part, Patch } from './parts';

/** Properties that a construct has only with some options. */
const OPTIONAL = ['kubeProxy', 'configMap', 'daemonSet'];

/** The source of a cdk8s app that builds the imported constructs. */
export function appSource({ name, parts }: ImportedApp): string {
  const isCluster = parts[0].type === 'Cluster';
  const hasPatches = parts.some(({ patches }) => patches?.length);
  const fromCdk8s = ['App', ...(isCluster ? [] : ['Chart']), ...(hasPatches ? ['JsonPatch'] : [])];
  const fromLibrary = unique(parts.map(({ type }) => type));

  const body = isCluster
    ? statementsOf(parts[0], 'app', 'cluster')
    : [
        `const chart = new Chart(app, ${literal(name)});`,
        ...parts.flatMap((part, index) => statementsOf(part, 'chart', variableOf(part, index))),
      ];
  return [
    `import { ${fromCdk8s.join(', ')} } from 'cdk8s';`,
    `import { ${fromLibrary.join(', ')} } from 'cdk8s-kubeadm';`,
    '',
    'const app = new App();',
    ...body,
    'app.synth();',
    '',
  ].join('\n');
}

function variableOf({ type }: Part, index: number): string {
  if (type === 'KubeadmJoin') {
    return index === 0 ? 'join' : `join${index}`;
  }
  return type === 'KubeadmInit' ? 'init' : 'proxy';
}

function statementsOf(part: Part, scope: string, variable: string): string[] {
  const later = [
    ...(part.pools ?? []).map(([name, options]) =>
      statement(`${variable}.addNodePool`, nonEmpty(options) ? [name, options] : [name]),
    ),
    ...(part.patches ?? []).map((patch) => patchStatement(variable, patch)),
  ];
  const declared = later.length > 0 ? `const ${variable} = ` : '';
  const head = `${declared}new ${part.type}(${scope}, ${literal(part.id)}, `;
  return [`${head}${literal(part.props, '', head.length + 1)});`, ...later];
}

function patchStatement(variable: string, { target, operations }: Patch): string {
  const document =
    'node' in target
      ? `.nodeConfiguration(${literal(target.node)})`
      : target.map((key) => `.${key}${OPTIONAL.includes(key) ? '?' : ''}`).join('');
  const calls = operations.map(
    ({ op, path, value }) => new Call(`JsonPatch.${op}`, op === 'remove' ? [path] : [path, value]),
  );
  return statement(`${variable}${document}.addJsonPatch`, calls);
}

function statement(callee: string, args: unknown[]): string {
  return `${literal(new Call(callee, args))};`;
}
