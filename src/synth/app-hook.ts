import * as fs from 'node:fs';
import * as path from 'node:path';
import { App, Chart } from 'cdk8s';
import { InputError } from '../core/errors';
import { Finding } from '../core/finding';
import { MARKER } from '../core/marker';
import { ARGO_CD_SOURCE_FILE, GENERATED_ENTRIES, RECORD_FILE } from '../model/layout';
import { SourceGroup } from '../model/read/source';
import { checkClusters } from '../rules';
import { argoCdSource } from './argocd-source';
import type { ClusterAssembly } from './assembly';
import { OutputFile, synthesizeCluster } from './files';
import { fieldAndOption } from './option-names';

/** cdk8s has no hook for extra files, so this wraps `synth` of the one app. */
export function hookIntoSynth(app: App, currentAssemblies: () => ClusterAssembly[]): void {
  const stockSynth = app.synth.bind(app);
  const warned = new Set<string>();

  app.synth = (): void => {
    const assemblies = currentAssemblies();
    const outputs: OutputFile[][] = [];
    report(checkClusters(synthesizeEach(assemblies, outputs)), warned);

    withoutClusterCharts(app, assemblies, stockSynth);
    assemblies.forEach((assembly) => removeEarlierOutput(path.join(app.outdir, assembly.name)));
    outputs.forEach((files) => writeFiles(app.outdir, files));
    writeArgoCdSource(app.outdir, assemblies);
  };
}

/** Gives the rules one cluster at a time, and keeps only the text of its files. */
function* synthesizeEach(
  assemblies: ClusterAssembly[],
  outputs: OutputFile[][],
): Iterable<SourceGroup> {
  for (const assembly of assemblies) {
    const { files, sources } = synthesizeCluster(assembly);
    outputs.push(files.map((file) => (file.documents ? { ...file, documents: undefined } : file)));
    yield sources;
  }
}

function report(findings: Finding[], warned: Set<string>): void {
  const describe = ({ severity, rule, file, line, field, message, remedy }: Finding): string =>
    `${severity} ${rule}: ${message}\n  at ${file}:${line}${field && ` (${fieldAndOption(field)})`}\n  ${remedy}\n`;

  for (const warning of findings.filter(({ severity }) => severity === 'warning').map(describe)) {
    if (!warned.has(warning)) {
      warned.add(warning);
      // cdk8s-cli swallows the app's standard output.
      process.stderr.write(warning);
    }
  }
  const errors = findings.filter(({ severity }) => severity === 'error').map(describe);
  if (errors.length > 0) {
    const count = errors.length === 1 ? '1 error' : `${errors.length} errors`;
    throw new InputError(`Nothing was written, because of ${count}:\n\n${errors.join('\n')}`);
  }
}

/** Keeps cdk8s from also writing each cluster's objects to the top of the output folder. */
function withoutClusterCharts(app: App, assemblies: ClusterAssembly[], synth: () => void): void {
  const clusters = new Set<unknown>(assemblies.filter((b) => b.ownsManifests).map((b) => b.chart));
  Object.defineProperty(app, 'charts', {
    configurable: true,
    get: () =>
      (Reflect.get(Object.getPrototypeOf(app), 'charts', app) as Chart[]).filter(
        (chart) => !chart.node.scopes.some((scope) => clusters.has(scope)),
      ),
  });
  try {
    synth();
  } finally {
    Reflect.deleteProperty(app, 'charts');
  }
}

/** `app.synth()` deletes nothing, and a stale manifest or host would look like a wanted one. */
function removeEarlierOutput(folder: string): void {
  if (fs.existsSync(path.join(folder, RECORD_FILE))) {
    for (const entry of GENERATED_ENTRIES) {
      fs.rmSync(path.join(folder, entry), { recursive: true, force: true });
    }
  }
}

/** With several clusters no setting is right for all, and this one would replace the user's own. */
function writeArgoCdSource(outdir: string, assemblies: ClusterAssembly[]): void {
  const file = path.join(outdir, ARGO_CD_SOURCE_FILE);
  if (fs.existsSync(file) && !fs.readFileSync(file, 'utf8').startsWith(MARKER)) {
    return;
  }
  const folders = fs
    .readdirSync(outdir)
    .filter((name) => fs.existsSync(path.join(outdir, name, RECORD_FILE)));
  if (folders.length === 1 && assemblies.some(({ ownsManifests }) => ownsManifests)) {
    fs.writeFileSync(file, argoCdSource(folders[0]));
  } else {
    fs.rmSync(file, { force: true });
  }
}

function writeFiles(outdir: string, files: readonly OutputFile[]): void {
  const folders = new Set<string>(['.']);
  // Parents first: mkdir would find each missing one by failing.
  const makeFolder = (folder: string): void => {
    if (!folders.has(folder)) {
      makeFolder(path.posix.dirname(folder));
      fs.mkdirSync(`${outdir}/${folder}`, { recursive: true });
      folders.add(folder);
    }
  };
  for (const file of files) {
    makeFolder(path.posix.dirname(file.path));
    fs.writeFileSync(`${outdir}/${file.path}`, file.text, {
      mode: file.executable ? 0o755 : 0o644,
    });
  }
}
