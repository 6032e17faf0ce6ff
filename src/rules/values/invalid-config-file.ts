import { posix } from 'node:path';
import { ClusterModel } from '../../model/cluster';
import { kmsSectionsIn } from '../../model/encryption';
import { documentsOfFlag, hostPathOf, Program } from '../../model/program';
import { Document, Value } from '../../model/read/value';
import { allSettings, ProgramSettings } from '../../model/settings';
import { noteMissingFile } from '../mounts/mounted-paths';
import { Rule } from '../rule';
import { Check, CheckContext, fields, oneOf } from '../validation/check';
import { AUTHENTICATION, AUTHORIZATION } from '../validation/files/access';
import { ADMISSION, PLUGIN_CONFIGS } from '../validation/files/admission';
import { AUDIT_POLICY } from '../validation/files/audit';
import { ENCRYPTION } from '../validation/files/encryption';
import { SCHEDULER_CONFIG } from '../validation/files/scheduler';
import { startupScope } from '../validation/programs';
import { PLUGINS_WITH_CONFIG } from '../validation/programs/api-server-combinations';
import { TRACING } from '../validation/programs/shared';

/** The kind of document in the file that each flag of the API server names, and its check. */
const FILES: Record<string, [string, Check]> = {
  'audit-policy-file': ['Policy', AUDIT_POLICY],
  'encryption-provider-config': ['EncryptionConfiguration', ENCRYPTION],
  'authentication-config': ['AuthenticationConfiguration', AUTHENTICATION],
  'authorization-config': ['AuthorizationConfiguration', AUTHORIZATION],
  'admission-control-config-file': ['AdmissionConfiguration', ADMISSION],
  'tracing-config-file': [
    'TracingConfiguration',
    fields({ 'kind!': oneOf('TracingConfiguration'), ...TRACING }),
  ],
};

/** The file on the host or, among plain files, those of the kind that the flag wants. */
function documentsFor(program: Program, flag: string, cluster: ClusterModel): Document[] {
  const [onHost] = documentsOfFlag(program, flag);
  const isWanted = ({ kind, group }: Document): boolean =>
    kind === FILES[flag][0] && /^(audit|apiserver(\.config)?)\.k8s\.io$/.test(group);
  const found = onHost
    ? [onHost]
    : cluster.files
        .filter(({ role }) => role === 'plain')
        .flatMap(({ documents }) => documents.filter(isWanted));
  if (found.length === 0) {
    const path = program.flags.value(flag);
    noteMissingFile(cluster, flag, path ? (hostPathOf(program, path) ?? path) : 'The file');
  }
  return found;
}

function checkAdmissionPlugins(
  admission: Value,
  settings: ProgramSettings,
  scope: CheckContext,
): void {
  const enabled = ['PodSecurity', ...settings.list('enable-admission-plugins')];
  const disabled = settings.list('disable-admission-plugins');
  for (const name of enabled.filter((one) => !disabled.includes(one))) {
    const entry = admission.get('plugins').items.find((item) => item.get('name').string === name);
    const [inline, path] = [entry?.get('configuration'), entry?.get('path').string];
    const config = inline?.exists ? inline : path ? pluginFile(settings, path) : undefined;
    if (config) {
      PLUGIN_CONFIGS.get(name)?.(config, scope);
    } else if (!path && PLUGINS_WITH_CONFIG.includes(name)) {
      const remedy = `Add an entry named ${name} with a configuration, or leave the plugin out.`;
      scope.fail(
        entry ?? admission.get('plugins'),
        `plugins has no configuration for ${name}, which is enabled`,
        remedy,
      );
    }
  }
}

/** A relative path starts from the folder of the AdmissionConfiguration. */
function pluginFile(settings: ProgramSettings, path: string): Document | undefined {
  const { program } = settings;
  const folder = posix.dirname(settings.text('admission-control-config-file') ?? '');
  const onHost = hostPathOf(program, posix.resolve('/', folder, path)) ?? '';
  return program.hosts.find((host) => host.files.has(onHost))?.documents(onHost)[0];
}

function checkAgainstFlags(
  flag: string,
  document: Document,
  settings: ProgramSettings,
  scope: CheckContext,
): void {
  if (flag === 'admission-control-config-file') {
    checkAdmissionPlugins(document, settings, scope);
  } else if (flag === 'authentication-config' && document.get('anonymous').exists) {
    const anonymous = document.get('anonymous');
    const gate = 'AnonymousAuthConfigurableEndpoints';
    if (settings.get('anonymous-auth')) {
      scope.fail(
        anonymous,
        'anonymous is set in this file and --anonymous-auth is given too',
        'Remove the flag.',
      );
    } else if (settings.gateIsOff(gate)) {
      scope.fail(
        anonymous,
        `anonymous needs the feature gate ${gate}, which is off`,
        `Turn ${gate} on.`,
      );
    }
  } else if (flag === 'encryption-provider-config') {
    const old = kmsSectionsIn(document).find((kms) => kms.get('apiVersion').string !== 'v2');
    if (old && settings.gateIsOff('KMSv1')) {
      scope.fail(
        old,
        `${old.field} uses version 1, whose feature gate KMSv1 is off`,
        'Set its apiVersion to v2.',
      );
    }
  }
}

export const INVALID_CONFIG_FILE: Rule = {
  id: 'invalid-config-file',
  severity: 'error',
  breaks:
    'The API server or the scheduler exits at start-up because its audit policy or its encryption, authentication, authorization, admission, tracing or scheduler configuration is invalid. An unknown field in an audit policy is a warning. CEL expressions are not checked.',
  fix: 'Correct the field that the finding names.',
  check(cluster, report) {
    for (const settings of allSettings(cluster, 'kube-apiserver')) {
      const scope = startupScope(cluster, report, 'kube-apiserver').with({ ownsTypes: true });
      for (const flag of Object.keys(FILES).filter((name) => settings.has(name))) {
        const [, check] = FILES[flag];
        for (const document of documentsFor(settings.program, flag, cluster)) {
          check(document, scope);
          checkAgainstFlags(flag, document, settings, scope);
        }
      }
    }
    const scope = startupScope(cluster, report, 'kube-scheduler').with({ ownsTypes: true });
    cluster.configsFor('kube-scheduler').forEach((config) => SCHEDULER_CONFIG(config, scope));
  },
};
