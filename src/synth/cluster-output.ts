import { Construct } from 'constructs';
import { Finding } from '../core/finding';
import { checkClusters } from '../rules';
import { assemblyOf, assemblyToRead } from './assemblies';
import { synthesizeCluster } from './files';
import { requireArgument } from './options/check';

/** What `app.synth()` will write to `dist/<cluster>`, for tests and for waiving rules. */
export class ClusterOutput {
  /** The output of the enclosing `Cluster` or, for a component used alone, of its chart. */
  public static of(scope: Construct): ClusterOutput {
    return new ClusterOutput(requireArgument('ClusterOutput.of', 'scope', 'Construct', scope));
  }

  private constructor(private readonly scope: Construct) {}

  /** The content of each file, by its path in the cluster's folder. Nothing is written. */
  public files(): Record<string, string> {
    const assembly = assemblyToRead(this.scope);
    const { files } = synthesizeCluster(assembly);
    return Object.fromEntries(files.map((f) => [f.path.slice(assembly.name.length + 1), f.text]));
  }

  /** What the rules find in those files, without what has been waived. */
  public findings(): Finding[] {
    return checkClusters([synthesizeCluster(assemblyToRead(this.scope)).sources]);
  }

  /**
   * Turns a rule off for this cluster, at synthesis and in `cdk8s-kubeadm check`.
   *
   * @param rule The id of the rule, as its findings show it.
   * @param reason Why the rule does not apply here.
   * @param field The field as the finding shows it. Without one, the rule is off for every field.
   */
  public waive(rule: string, reason: string, field?: string): void {
    requireArgument(this.scope, 'rule', 'string', rule);
    requireArgument(this.scope, 'field', 'string', field ?? '');
    assemblyOf(this.scope).waive(this.scope, { rule, reason, field: field ?? undefined });
  }
}
