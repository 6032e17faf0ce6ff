import { Severity } from '../core/finding';
import { ClusterModel } from '../model/cluster';
import { Value } from '../model/read/value';

interface ReportOptions {
  /** What to do in this very case, instead of the rule's `fix`. */
  readonly remedy?: string;
  /** For a case of an error rule that may still work. */
  readonly severity?: Severity;
}

/** `message` names the field or flag and says what breaks. It never holds a secret. */
export type Report = (at: Value, message: string, options?: ReportOptions) => void;

export interface RuleDescription {
  /** In kebab case. Users waive by it, so it never changes. */
  readonly id: string;
  /** The worst that the rule reports. */
  readonly severity: Severity;
  /** For the reference page: the mistake, and what it breaks. */
  readonly breaks: string;
  /** For the reference page, and the remedy of a finding that gives none. */
  readonly fix: string;
}

export interface Rule extends RuleDescription {
  check(cluster: ClusterModel, report: Report): void;
}

/** A rule about clusters that name a shared network. It reports on behalf of one of them. */
export interface FleetRule extends RuleDescription {
  checkFleet(clusters: readonly ClusterModel[], reportFor: (cluster: ClusterModel) => Report): void;
}

/** One section of the reference page. */
export interface Topic {
  readonly title: string;
  readonly rules: readonly (Rule | FleetRule)[];
}
