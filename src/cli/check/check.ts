import { InputError, invalid } from '../../core/errors';
import { Waiver } from '../../core/finding';
import { Version } from '../../core/version';
import { ruleIds, RULES } from '../../rules/catalog';
import { runRules, Unchecked } from '../../rules/engine';
import { parseRelease } from '../../rules/model/release';
import { didYouMean } from '../../rules/suggest';
import { EXIT } from '../command';
import { Progress } from '../files/progress';
import { CheckFlags } from './command';
import { groupPlainFiles } from './grouping';
import { readInputs } from './inputs';
import { Masker } from './mask';
import { Outcome, toJson, toSarif, toText } from './output';

export async function check(paths: string[], flags: CheckFlags): Promise<number> {
  const kubernetesVersion = versionFrom(flags.kubernetesVersion);
  const waivers = (flags.waive ?? []).map(waiverFrom);
  const inputs = await readInputs(paths);
  const plain = groupPlainFiles(inputs.plainFiles);
  const groups = [...inputs.clusters, ...plain.groups];
  const skipped = [...inputs.unchecked, ...plain.unchecked];
  if (groups.length === 0) {
    throw nothingToCheck(paths, skipped);
  }

  const progress = new Progress('Checking clusters', groups.length);
  const onProgress = (): void => progress.advance();
  const result = runRules(RULES, groups, { kubernetesVersion, waivers, onProgress });
  progress.clear();

  const files = groups.flatMap((group) => group.files);
  const masker = new Masker(files);
  const outcome: Outcome = {
    findings: result.findings.map((finding) => masker.finding(finding)),
    waived: result.waived.map((finding) => masker.finding(finding)),
    unchecked: [...skipped, ...result.unchecked],
    checked: { clusters: groups.length, files: files.length },
  };
  const format = { json: toJson, sarif: toSarif }[flags.format] ?? toText;
  process.stdout.write(format(outcome, masker));
  const fails = result.findings.some(({ severity }) => flags.strict || severity === 'error');
  return fails ? EXIT.refused : EXIT.fine;
}

function versionFrom(text: string | undefined): Version | undefined {
  const version = parseRelease(text);
  if (text !== undefined && !version) {
    throw invalid('check', '--kubernetes-version', text, 'Use a version such as 1.35 or 1.35.2.');
  }
  return version;
}

function waiverFrom(text: string): Waiver {
  const [, rule, reason] = /^([\w-]+)\s*[=:]\s*(\S.*)$/s.exec(text) ?? [];
  if (rule === undefined) {
    const remedy = 'Give a rule and a reason, such as "max-pods=Calico has its own pool".';
    throw invalid('check', '--waive', text, remedy);
  }
  if (!ruleIds().includes(rule)) {
    const remedy = didYouMean(rule, ruleIds()) ?? 'Use the id that a finding shows.';
    throw invalid('check', 'the rule of --waive', rule, remedy);
  }
  return { rule, reason };
}

function nothingToCheck(paths: string[], skipped: Unchecked[]): InputError {
  const where = paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
  const wanted = 'kubeadm, kubelet or kube-proxy configuration, system pod or cluster.json';
  const reasons = skipped.slice(0, 10).map(({ file, message }) => `\n  ${file}: ${message}`);
  return new InputError(
    `nothing to check: found no ${wanted} in ${where || 'standard input'}.${reasons.join('')}`,
  );
}
