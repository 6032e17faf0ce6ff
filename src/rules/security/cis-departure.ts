import { commaList, goBoolean } from '../../model/flags';
import { HOST_PATH } from '../../model/host-paths';
import { ProgramName } from '../../model/program';
import { settingAcross } from '../../model/settings';
import { isLoopback } from '../../model/urls';
import { parseApiEndpoint } from '../../upstream/api-endpoint';
import { SETTING_FACTS } from '../../upstream/program-settings';
import { Rule } from '../rule';

interface Demand {
  /** What the benchmark asks for, after "asks for". */
  readonly wanted: string;
  isMet(text: string): boolean;
}

const FALSE: Demand = { wanted: 'false', isMet: (text) => goBoolean(text) === false };
const TRUE: Demand = { wanted: 'true', isMet: (text) => goBoolean(text) === true };
const LOOPBACK: Demand = {
  wanted: '127.0.0.1',
  isMet: (text) => isLoopback(parseApiEndpoint(text)?.host ?? ''),
};
const STRONG_CIPHERS: Demand = {
  wanted: 'AEAD ciphers with forward secrecy',
  isMet: (text) => !/_CBC_|_RC4_|TLS_RSA_/.test(text),
};
const atLeast = (least: number): Demand => ({
  wanted: `${least} or more`,
  isMet: (text) => Number(text) >= least,
});
const including = (item: string): Demand => ({
  wanted: `a list with ${item}`,
  isMet: (text) => commaList(text).includes(item),
});
const without = (item: string): Demand => ({
  wanted: `no ${item}`,
  isMet: (text) => !commaList(text).includes(item),
});

/** The item of the benchmark, the flag, and what it or its config field must be. */
const ITEMS: Record<ProgramName, [string, string, Demand][]> = {
  'kube-apiserver': [
    ['1.2.2', 'token-auth-file', { wanted: 'no such file', isMet: (text) => text === '' }],
    ['1.2.6', 'authorization-mode', without('AlwaysAllow')],
    ['1.2.7', 'authorization-mode', including('Node')],
    ['1.2.8', 'authorization-mode', including('RBAC')],
    ['1.2.10', 'enable-admission-plugins', without('AlwaysAdmit')],
    ['1.2.12', 'disable-admission-plugins', without('ServiceAccount')],
    ['1.2.13', 'disable-admission-plugins', without('NamespaceLifecycle')],
    ['1.2.14', 'enable-admission-plugins', including('NodeRestriction')],
    ['1.2.15', 'profiling', FALSE],
    ['1.2.17', 'audit-log-maxage', atLeast(30)],
    ['1.2.18', 'audit-log-maxbackup', atLeast(10)],
    ['1.2.19', 'audit-log-maxsize', atLeast(100)],
    ['1.2.21', 'service-account-lookup', TRUE],
    ['1.2.29', 'tls-cipher-suites', STRONG_CIPHERS],
    ['1.2.30', 'service-account-extend-token-expiration', FALSE],
  ],
  'kube-controller-manager': [
    ['1.3.2', 'profiling', FALSE],
    ['1.3.3', 'use-service-account-credentials', TRUE],
    ['1.3.6', 'feature-gates', without('RotateKubeletServerCertificate=false')],
    ['1.3.7', 'bind-address', LOOPBACK],
  ],
  'kube-scheduler': [
    ['1.4.1', 'profiling', FALSE],
    ['1.4.2', 'bind-address', LOOPBACK],
  ],
  etcd: [
    ['2.2', 'client-cert-auth', TRUE],
    ['2.3', 'auto-tls', FALSE],
    ['2.5', 'peer-client-cert-auth', TRUE],
    ['2.6', 'peer-auto-tls', FALSE],
  ],
  kubelet: [
    ['4.2.1', 'anonymous-auth', FALSE],
    ['4.2.2', 'authorization-mode', without('AlwaysAllow')],
    ['4.2.4', 'read-only-port', { wanted: '0', isMet: (text) => text === '0' }],
    ['4.2.6', 'make-iptables-util-chains', TRUE],
    ['4.2.10', 'rotate-certificates', TRUE],
    ['4.2.12', 'tls-cipher-suites', STRONG_CIPHERS],
    ['4.2.14', 'seccomp-default', TRUE],
  ],
  'kube-proxy': [['4.3.1', 'metrics-bind-address', LOOPBACK]],
};

export const CIS_DEPARTURE: Rule = {
  id: 'cis-departure',
  severity: 'warning',
  breaks:
    'The cluster uses the CIS profile, and a setting violates it. The usual cause is a metrics or bind address that was opened for monitoring.',
  fix: 'Remove the setting, or waive this rule with the reason that your auditor needs.',
  check(cluster, report) {
    if (cluster.record?.securityProfile !== 'cis') {
      return;
    }
    // An etcd host's kubelet has no API server to ask, and the benchmark's node items assume one.
    const isOnEtcdHost = (file: string): boolean =>
      file.endsWith(HOST_PATH.standaloneKubeletConfig);
    for (const [program, items] of Object.entries(ITEMS)) {
      for (const [item, flag, { wanted, isMet }] of items) {
        const field = SETTING_FACTS[program as ProgramName].fields?.[flag];
        for (const { text, at } of settingAcross(cluster, program as ProgramName, flag)) {
          if (!isMet(text) && !isOnEtcdHost(at.locate().file)) {
            report(
              at,
              `${field ?? flag} of ${program} is ${text}, but CIS ${item} asks for ${wanted}.`,
            );
          }
        }
      }
    }
  },
};
