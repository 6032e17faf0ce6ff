import { groupBy, unique } from '../../core/collections';
import { InputError, invalid } from '../../core/errors';
import { Unchecked, Waiver } from '../../core/finding';
import { Io } from '../../core/io';
import { didYouMean } from '../../core/suggest';
import { Version } from '../../core/version';
import { ClusterModel } from '../../model/cluster';
import { readInputs } from '../../model/load/inputs';
import { readFile } from '../../model/read/file';
import { SourceFile, SourceGroup } from '../../model/read/source';
import { parseRelease } from '../../model/release';
import { ruleIds, RULES } from '../../rules/catalog';
import { runRules } from '../../rules/engine';
import { groupPlainFiles } from './grouping';
import { Outcome, toJson, toSarif, toText } from './output';
import { Redactor } from './redactor';

export interface CheckFlags {
  readonly kubernetesVersion?: string;
  readonly format: string;
  readonly strict?: boolean;
  readonly waive?: string[];
}

export async function check(
  paths: string[],
  flags: CheckFlags,
  io: Io,
): Promise<{ output: string; hasFailed: boolean }> {
  const kubernetesVersion = versionFrom(flags.kubernetesVersion);
  const waivers = (flags.waive ?? []).map(waiverFrom);
  const inputs = await readInputs(paths, io);
  const plain = groupPlainFiles(inputs.plainFiles, io.progress);
  const groups = [...inputs.clusters, ...plain.groups];
  const unread = [...inputs.unchecked, ...plain.unread];
  const skipped = [...unread, ...plain.others];
  if (groups.length === 0) {
    throw nothingToCheck(paths, skipped);
  }

  const options = { kubernetesVersion, waivers };
  const result = runRules(RULES, io.progress('Checking clusters', groups), options);
  const hasFailed = result.findings.some(({ severity }) => flags.strict || severity === 'error');
  // A Secret beside an unread template must not pass for a checked cluster.
  if (!hasFailed && unread.length > 0 && !groups.some(describesCluster)) {
    throw nothingToCheck(paths, skipped);
  }

  const files = filesOf(groups);
  const redactor = new Redactor(files);
  const outcome: Outcome = {
    findings: result.findings.map((finding) => redactor.finding(finding)),
    waived: result.waived.map((finding) => redactor.finding(finding)),
    unchecked: [...skipped, ...result.unchecked],
    checked: { clusters: groups.length, files: files.length },
  };
  const format = { json: toJson, sarif: toSarif }[flags.format] ?? toText;
  return { output: format(outcome, redactor), hasFailed };
}

function describesCluster(group: SourceGroup): boolean {
  const { record, configs, programs } = new ClusterModel(group);
  return record !== undefined || configs.length > 0 || programs.length > 0;
}

/** The input's own files. Each gets the documents of the files inside it, so their secrets are hidden. */
function filesOf(groups: readonly SourceGroup[]): SourceFile[] {
  const all = unique(groups.flatMap((group) => group.files));
  const inner = groupBy(
    all.filter(({ origin }) => origin?.isData),
    ({ origin }) => origin?.at.locate().file,
  );
  return all
    .filter(({ origin }) => !origin)
    .map((file) => {
      const own = inner.get(file.path);
      const documents = own && [file, ...own].flatMap((each) => readFile(each).documents);
      return documents ? { ...file, documents: documents.map(({ raw }) => raw) } : file;
    });
}

function versionFrom(text: string | undefined): Version | undefined {
  const version = parseRelease(text);
  if (text !== undefined && !version) {
    throw invalid('check', '--kubernetes-version', text, 'Use a version such as 1.35 or 1.35.2.');
  }
  return version;
}

function waiverFrom(text: string): Waiver {
  const [, rule, field, reason] = /^([\w-]+)(?:@([^\s=:]+))?\s*[=:]\s*(\S.*)$/s.exec(text) ?? [];
  if (rule === undefined) {
    const remedy =
      'Give a rule and a reason, such as "max-pods=Calico has its own pool". For one field, write RULE@FIELD=REASON.';
    throw invalid('check', '--waive', text, remedy);
  }
  if (!ruleIds().includes(rule)) {
    const remedy = didYouMean(rule, ruleIds()) ?? 'Use the id that a finding shows.';
    throw invalid('check', 'the rule of --waive', rule, remedy);
  }
  return { rule, reason, field };
}

function nothingToCheck(paths: string[], skipped: Unchecked[]): InputError {
  const where = paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
  const wanted = 'kubeadm, kubelet or kube-proxy configuration, system pod or cluster.json';
  const reasons = skipped.slice(0, 10).map(({ file, message }) => `\n  ${file}: ${message}`);
  return new InputError(
    `nothing to check: found no ${wanted} in ${where || 'standard input'}.${reasons.join('')}`,
  );
}
