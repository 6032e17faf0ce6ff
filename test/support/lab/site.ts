import { shellWords } from '../../../src/core/shell';
import { Hub } from './hub';
import { Operator } from './operator';

/** A hub and its operator: what hosts of namespaces and virtual machines have in common. */
export abstract class Site {
  public readonly operator: Operator;

  protected constructor(protected readonly hub: Hub) {
    this.operator = new Operator(hub);
  }

  /** The folder that holds the whole lab until it stops. */
  public get folder(): string {
    return this.hub.folder;
  }

  /** Where the hosts' logs and the transcripts of all scripts are left after a failure. */
  public get keptLogs(): string {
    return this.hub.logs;
  }

  /** The operator's kubectl. It must succeed. */
  public kubectl(args: readonly string[], input?: string): Promise<string> {
    return this.operator.sh(`kubectl ${shellWords(args)}`, { input });
  }

  /** The parsed result of `kubectl get`. */
  public async get(...args: string[]): Promise<any> {
    return JSON.parse(await this.kubectl(['get', ...args, '-o', 'json', '--request-timeout=20s']));
  }

  public async apply(...items: object[]): Promise<void> {
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    // To validate, kubectl would fetch the whole schema, which takes an emulated machine minutes.
    await this.kubectl(['apply', '--server-side', '--validate=false', '-f', '-'], list);
  }

  /** Removes everything. The same happens, with the logs kept, when this process dies. */
  public stop({ keepLogs = false } = {}): Promise<void> {
    return this.hub.stop(keepLogs);
  }
}
