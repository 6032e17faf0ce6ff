import * as fs from 'node:fs';
import * as path from 'node:path';
import { App, Chart } from 'cdk8s';
import { InputError } from '../core/errors';
import { Finding } from '../core/finding';
import { MARKER } from '../core/marker';
import { count } from '../core/wording';
import { ARGO_CD_SOURCE_FILE, RECORD_FILE } from '../model/layout';
import { SourceGroup } from '../model/read/source';
import { checkClusters } from '../rules';
import { argoCdSource } from './argocd-source';
import type { ClusterAssembly } from './assembly';
import { synthesizeCluster } from './files';
import { fieldAndOption } from './option-names';
import { Staging, writeOutput } from './write-output';

/** cdk8s has no hook for extra files, so this wraps `synth` of the one app. */
export function hookIntoSynth(app: App, currentAssemblies: () => ClusterAssembly[]): void {
  const stockSynth = app.synth.bind(app);
  const warned = new Set<string>();

  app.synth = (): void => {
    const assemblies = currentAssemblies();
    const names = assemblies.map(({ name }) => name);
    writeOutput(app.outdir, names, (staging) => {
      report(checkClusters(stageEach(assemblies, staging)), warned);
      staging.writeWith((folder) => writeOtherCharts(app, assemblies, folder, stockSynth));
    });
    writeArgoCdSource(app.outdir, assemblies);
  };
}

/** Gives the rules one cluster at a time, so that a fleet's files are never all in memory. */
function* stageEach(assemblies: ClusterAssembly[], staging: Staging): Iterable<SourceGroup> {
  for (const assembly of assemblies) {
    const { files, sources } = synthesizeCluster(assembly);
    yield sources;
    staging.write(files);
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
    const reason = count(errors.length, 'error');
    throw new InputError(`Nothing was written, because of ${reason}:\n\n${errors.join('\n')}`);
  }
}

/** Has cdk8s write to this folder, and leave out each cluster's objects. */
function writeOtherCharts(
  app: App,
  assemblies: ClusterAssembly[],
  folder: string,
  synth: () => void,
): void {
  const { outdir } = app;
  const clusters = new Set<unknown>(
    assemblies.filter(({ ownsManifests }) => ownsManifests).map(({ chart }) => chart),
  );
  Object.defineProperty(app, 'charts', {
    configurable: true,
    get: () =>
      (Reflect.get(Object.getPrototypeOf(app), 'charts', app) as Chart[]).filter(
        (chart) => !chart.node.scopes.some((scope) => clusters.has(scope)),
      ),
  });
  try {
    Object.assign(app, { outdir: folder });
    synth();
  } finally {
    Object.assign(app, { outdir });
    Reflect.deleteProperty(app, 'charts');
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
