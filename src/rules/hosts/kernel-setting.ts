import { posix } from 'node:path';
import { addIfNew } from '../../core/collections';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { HOST_PATH } from '../../model/host-paths';
import { SourceFile } from '../../model/read/source';
import { Value } from '../../model/read/value';
import { sysctlFilesOf, sysctlsIn } from '../../model/sysctls';
import { Report, Rule } from '../rule';
import { Need, needsOf, protectsKernel } from './kernel-needs';

function checkNeeds(
  needs: Need[],
  files: SourceFile[],
  own: SourceFile | undefined,
  report: Report,
): void {
  const [atFirstBoot, later] = [sysctlsIn(own ? [own] : []), sysctlsIn(files)];
  for (const { key, value, consequence, isFatal, isDefault } of needs) {
    const wrong = [atFirstBoot, later]
      .map((settings) => settings.get(key))
      .find((given) => given && given.value !== value);
    const remedy = `Remove it, or set it to ${value}.`;
    if (wrong) {
      // The bootstrap script applies only the library's file. The others count from the next boot.
      const severity = isFatal && wrong.file === own ? 'error' : 'warning';
      report(wrong.at, `${wrong.name} is ${wrong.value}, so ${consequence}.`, { remedy, severity });
    } else if (own && !isDefault && !later.has(key)) {
      report(
        Value.atLine(own.path, 1),
        `No file sets ${key}. Unless the image does, ${consequence}.`,
        { remedy: `Add "${key} = ${value}".`, severity: 'warning' },
      );
    }
  }
}

/** The bootstrap script reads this one file by itself, and knows only `key = value`. */
function checkForm(own: SourceFile, report: Report): void {
  const lines = own.text.split('\n').slice(0, -1);
  const index = lines.findIndex((line) => !/^ *\w[^\s=]*[ =]/.test(line));
  if (index >= 0) {
    report(
      Value.atLine(own.path, index + 1),
      'The bootstrap script fails at a line that is no setting.',
      { remedy: 'Remove comments and blank lines, or put your settings in hosts.sysctls.' },
    );
  }
}

/** The settings for bridges exist only once their module is loaded. */
function checkModules({ files }: Host, own: SourceFile, report: Report): void {
  const modules = files.get(HOST_PATH.modules);
  if (modules && /^net\.bridge\./m.test(own.text) && !/^br[_-]netfilter$/m.test(modules.text)) {
    report(
      Value.atLine(modules.path, 1),
      'br_netfilter is missing. Unless the image loads it, the bootstrap script fails.',
      { remedy: 'Add it, or put your modules in hosts.kernelModules.', severity: 'warning' },
    );
  }
}

/** All that differs between the hosts of a cluster, as far as this rule is concerned. */
function kindOf(cluster: ClusterModel, host: Host, files: SourceFile[]): string {
  const { node } = host;
  const preflight = [node?.registration.get('ignorePreflightErrors').raw, node?.skips('preflight')];
  const texts = files.map(({ path, text }) => posix.basename(path) + text);
  const modules = host.files.get(HOST_PATH.modules)?.text;
  return [node?.isInit, preflight, protectsKernel(cluster, host), modules, ...texts].join('\0');
}

export const KERNEL_SETTING: Rule = {
  id: 'kernel-setting',
  severity: 'error',
  breaks:
    "A host's sysctl files override or omit a setting that Kubernetes needs: IP forwarding, bridge filtering, IPv6 or one of the kubelet's kernel defaults. It is an error if kubeadm's preflight, the kubelet or the bootstrap script then fails.",
  fix: 'Remove the setting from hosts.sysctls, or from your own file.',
  check(cluster, report) {
    const seen = new Set<string>();
    for (const host of cluster.hosts.values()) {
      const [files, own] = [sysctlFilesOf(host), host.files.get(HOST_PATH.sysctls)];
      // Thousands of hosts come in a few kinds, and each kind is reported on its first host.
      if (files.length > 0 && addIfNew(seen, kindOf(cluster, host, files))) {
        checkNeeds(needsOf(cluster, host), files, own, report);
        if (own && host.record.steps?.configure_kernel) {
          checkForm(own, report);
          checkModules(host, own, report);
        }
      }
    }
  },
};
