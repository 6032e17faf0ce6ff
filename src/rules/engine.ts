import { addIfNew } from '../core/collections';
import { Finding, Unchecked, Waiver } from '../core/finding';
import { redact } from '../core/redact';
import { Version } from '../core/version';
import { ClusterModel } from '../model/cluster';
import { SourceGroup } from '../model/read/source';
import { FleetRule, Report, Rule, RuleDescription } from './rule';
import { waiversOf, waives } from './waivers';

interface CheckOptions {
  /** Checks for this version instead of the one in the files. */
  readonly kubernetesVersion?: Version;
  /** These hold for every cluster. */
  readonly waivers?: readonly Waiver[];
}

export interface WaivedFinding extends Finding {
  readonly reason: string;
}

export interface CheckResult {
  readonly findings: Finding[];
  readonly waived: WaivedFinding[];
  readonly unchecked: Unchecked[];
}

/** Runs the rules over each cluster, then the fleet rules over those that share a network. */
export function runRules(
  rules: readonly (Rule | FleetRule)[],
  groups: Iterable<SourceGroup>,
  options: CheckOptions = {},
): CheckResult {
  const result: CheckResult = { findings: [], waived: [], unchecked: [] };
  const seen = new Set<string>();
  const reporter =
    (rule: RuleDescription, cluster: ClusterModel): Report =>
    (at, message, { remedy = rule.fix, severity = rule.severity } = {}) => {
      const place = { ...at.locate(), field: redact(at.field) };
      // Nodes that share a setting would each report it.
      const identity = [rule.id, place.file, place.line, place.field, message].join('\0');
      if (addIfNew(seen, identity)) {
        const texts = { message: redact(message), remedy: redact(remedy) };
        const finding = { rule: rule.id, severity, ...texts, ...place };
        const waivers = [...waiversOf(cluster), ...(options.waivers ?? [])];
        const reason = waivers.find((waiver) => waives(waiver, finding))?.reason;
        if (reason) {
          result.waived.push({ ...finding, reason });
        } else {
          result.findings.push(finding);
        }
      }
    };

  const connected: ClusterModel[] = [];
  for (const group of groups) {
    const cluster = new ClusterModel(group, options.kubernetesVersion);
    for (const rule of rules) {
      if ('check' in rule) {
        rule.check(cluster, reporter(rule, cluster));
      }
    }
    const file = cluster.record ? group.folder : (group.files[0]?.path ?? group.folder);
    cluster.unchecked.forEach((message) => result.unchecked.push({ file, message }));
    if (cluster.record?.connectedNetworks?.length) {
      connected.push(cluster);
    }
  }
  for (const rule of rules) {
    if ('checkFleet' in rule) {
      rule.checkFleet(connected, (cluster) => reporter(rule, cluster));
    }
  }
  result.findings.sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
  return result;
}
