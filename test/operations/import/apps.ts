import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import * as cdk8s from 'cdk8s';
import { loadAll } from 'js-yaml';
import * as ts from 'typescript';
import * as library from '../../../src';
import { toYaml } from '../../../src/core/yaml';
import { importApp, ImportOptions } from '../../../src/operations/import/app-model';
import { appSource } from '../../../src/operations/import/app-source';
import { treeOf } from '../../support/tree';

const ROOT = path.join(__dirname, '../../..');
const MISTAKES = path.join(ROOT, 'test/fixtures/mistakes');

/** The corrected twin of each sample mistake, as its name and its text. */
export const TWINS = fs
  .readdirSync(MISTAKES)
  .filter((name) => name.endsWith('.ok.yaml'))
  .map((name) => [name, fs.readFileSync(path.join(MISTAKES, name), 'utf8')]);

export interface Imported {
  readonly source: string;
  /** One to a line. */
  readonly notes: string;
}

/** Imports one file, given as text or as documents. */
export function imported(file: string | object[], options: ImportOptions = {}): Imported {
  const text = typeof file === 'string' ? file : toYaml(...file);
  const plan = importApp([{ path: 'in.yaml', text }], 'app', options);
  return { source: appSource(plan), notes: plan.notes.join('\n') };
}

/** What an app wrote. */
export class Output {
  constructor(public readonly files: Record<string, string>) {}

  /** The documents of every file whose path ends so. */
  public documents(ending: string): any[] {
    return Object.entries(this.files).flatMap(([file, text]) =>
      file.endsWith(ending) ? loadAll(text) : [],
    );
  }

  /** Those of every host's kubeadm file. In a cluster that runs, one copy of the shared ones too. */
  public get kubeadm(): any[] {
    const shared = this.documents('/phases/cluster.yaml').slice(0, 2);
    const own = this.documents('/etc/kubernetes/kubeadm.yaml');
    return own.some(({ kind }) => kind === 'ClusterConfiguration') ? own : [...own, ...shared];
  }

  public get objects(): any[] {
    return this.documents('.k8s.yaml');
  }

  /** The first document or API object of a kind. */
  public the(kind: string): any {
    const embedded = this.objects.flatMap(({ data }) => loadAll(data?.['config.conf'] ?? ''));
    return [...this.kubeadm, ...this.objects, ...embedded].find((each) => each?.kind === kind);
  }
}

/** Runs the source of an app. Its warnings, which import has listed already, are not printed. */
export function synthesized(source: string): Output {
  const outdir = fs.mkdtempSync(path.join(os.tmpdir(), 'import-'));
  const App = function () {
    return new cdk8s.App({ outdir });
  };
  const modules: Record<string, object> = { cdk8s: { ...cdk8s, App }, 'cdk8s-kubeadm': library };
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
  const { outputText } = ts.transpileModule(source, { compilerOptions });
  const warnings = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  try {
    new Function('require', 'exports', outputText)((name: string) => modules[name], {});
    return new Output(treeOf(outdir));
  } finally {
    warnings.mockRestore();
    fs.rmSync(outdir, { recursive: true });
  }
}

/** What one run of the compiler, with the project's strict settings, finds in these apps. */
export function typeErrors(sources: readonly string[]): string[] {
  const { config } = ts.readConfigFile(path.join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const options: ts.CompilerOptions = {
    ...ts.convertCompilerOptionsFromJson(config.compilerOptions, ROOT).options,
    types: [],
    paths: { 'cdk8s-kubeadm': [path.join(ROOT, 'src/index.ts')] },
  };
  const apps = new Map(sources.map((text, index) => [path.join(ROOT, `app-${index}.ts`), text]));
  const host = ts.createCompilerHost(options);
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseNone;
  host.readFile = (file) => apps.get(path.resolve(file)) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...apps.keys()], options, host);
  return [...apps].flatMap(([name, text]) => {
    const file = program.getSourceFile(name);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
      ({ messageText }) => `${ts.flattenDiagnosticMessageText(messageText, '\n')}\n${text}`,
    );
  });
}
