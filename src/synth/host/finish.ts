import { getOrAdd, unique } from '../../core/collections';
import { nonEmpty } from '../../core/data';
import { memoize } from '../../core/memoize';
import { ClusterModel } from '../../model/cluster';
import { FileEffects, stepChecksum } from '../../model/effects';
import { HOST_PATH } from '../../model/host-paths';
import { checksumOf, isFragile } from '../../model/load/as-synthesized';
import { CertificateRequest, HostRecord, PackageRecord } from '../../model/record';
import { HostDraft } from './draft';
import { FileSpec, SynthesizedFile, synthesizeFile } from './file';
import { addFirewall } from './firewall';
import { DeclaredHost } from './host';
import { bootstrapScript, BootstrapStep, inBootOrder, ownerSteps, stepEffects } from './script';

export interface FinishedHost {
  /** Sorted by path. */
  readonly files: SynthesizedFile[];
  readonly record: HostRecord;
  readonly certificates: Record<string, CertificateRequest>;
  readonly downloads: PackageRecord[];
}

/** Adds all that derives from a host's documents, which `declared` holds as they will be written. */
export function finishHost(
  host: DeclaredHost,
  declared: readonly SynthesizedFile[],
  extra: readonly FileSpec[],
  model: () => ClusterModel,
): FinishedHost {
  const draft = new HostDraft(host.name, host.origin, model);
  host.derivations.forEach((derive) => derive(draft));
  extra.forEach((file) => draft.addFile(file));
  addFirewall(draft);
  const steps =
    draft.steps.length > 0 ? inBootOrder([...ownerSteps(draft.files.all), ...draft.steps]) : [];
  if (steps.length > 0) {
    const content = bootstrapScript({ steps, role: host.role });
    draft.addFile({
      path: HOST_PATH.bootstrapScript,
      mode: '0755',
      content,
      generatedScript: true,
      effects: {},
    });
  }

  const specs = draft.files.all.sort((a, b) => (a.path < b.path ? -1 : 1));

  const readers = new Map<string, BootstrapStep[]>();
  for (const step of steps) {
    step.reads?.forEach((path) => getOrAdd(readers, path, () => []).push(step));
  }
  const files = specs.map((spec) => ({
    ...(declared.find(({ path }) => path === spec.path) ?? synthesizeFile(spec)),
    effects: effectsOf(spec, readers.get(spec.path)),
  }));
  const record: HostRecord = {
    role: host.role,
    addresses: nonEmpty(host.addresses),
    ssh: host.login,
    userDataLimit: host.userDataLimit,
    packages: draft.packages,
    steps: stepRecords(steps, files),
    files: Object.fromEntries(
      files.map(({ path, text, mode, owner, fill, verbatim, generatedScript, effects }) => [
        path,
        {
          mode,
          owner,
          exact: exactChecksum(text) || undefined,
          fill,
          verbatim,
          generatedScript,
          effects,
        },
      ]),
    ),
  };
  return { files, record, certificates: draft.certificates, downloads: draft.downloads };
}

const exactChecksum = memoize((text: string) => (isFragile(text) ? checksumOf(text) : ''), String);

function stepRecords(steps: BootstrapStep[], files: SynthesizedFile[]): HostRecord['steps'] {
  const script = files.find(({ path }) => path === HOST_PATH.bootstrapScript);
  if (!script || steps.length === 0) {
    return undefined;
  }
  // Nothing is known about a script of the user's, but that it must run again when it changes.
  return script.generatedScript
    ? Object.fromEntries(steps.map((step) => [step.name, stepEffects(step)]))
    : { replaced: { checksum: stepChecksum(script.text) } };
}

function effectsOf(
  { effects }: FileSpec,
  readers: BootstrapStep[] | undefined,
): FileEffects | undefined {
  if (!readers) {
    return effects;
  }
  const restarts = unique(readers.flatMap((step) => step.restarts ?? []));
  return { rerunsBootstrap: true, restarts: nonEmpty(restarts), ...effects };
}
