import { hostPathOf } from '../../model/program';
import { Rule } from '../rule';
import { containedPrograms, noteMissingFile, usesOf } from './mounted-paths';

/** Keys and kubeconfigs are made by kubeadm or brought by the user, and never synthesized. */
const MADE_ELSEWHERE = /\.(crt|key|pem|pub|cert|conf|sock)$|kubeconfig|^\/etc\/(ssl|pki)\//;

export const FILE_NOT_WRITTEN: Rule = {
  id: 'file-not-written',
  severity: 'warning',
  breaks:
    "A flag names a configuration file that is not among the host's files. The program exits unless something else creates it first.",
  fix: 'Add the file with a HostFile, or waive this rule if your machine image has it.',
  check(cluster, report) {
    for (const program of containedPrograms(cluster)) {
      for (const { name, path, at, writes } of usesOf(program)) {
        const onHost = writes ? undefined : hostPathOf(program, path);
        if (onHost && !MADE_ELSEWHERE.test(onHost)) {
          const lacking = program.hosts.find((host) => host.record && !host.files.has(onHost));
          if (lacking) {
            report(at, `${name} needs ${onHost}, which ${lacking.name} does not have.`);
          } else if (!program.hosts.some((host) => host.files.has(onHost))) {
            noteMissingFile(cluster, name, onHost);
          }
        }
      }
    }
  },
};
