import { posix } from 'node:path';
import { getOrAdd } from '../../core/collections';
import { Unchecked } from '../../core/finding';
import { Progress } from '../../core/progress';
import {
  cloudControllersOf,
  cnisOf,
  helmValuesOf,
  kubeVipsOf,
  objectsOf,
} from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { hostOfPlainFile, isPatchFile } from '../../model/cluster-files';
import { PlainFile } from '../../model/load/inputs';
import { readFile } from '../../model/read/file';
import { Embedded, mentionsForm } from '../../model/read/forms/extract';
import { isConfig, mentionsConfig } from '../../model/read/kinds';
import { losesDocuments } from '../../model/read/parse';
import { SourceFile } from '../../model/read/source';
import { Document } from '../../model/read/value';
import { hasTemplateSyntax, isTemplateByDesign } from '../../model/read/variables';
import { canonicalHost } from '../../model/urls';
import { parseApiEndpoint } from '../../upstream/api-endpoint';
import { unreadIn } from './unread';

/** Only text with one of these words is parsed to see whether it concerns a cluster's bootstrap. */
const HINT =
  /kube-(proxy|vip|apiserver|controller-manager|scheduler)|etcd|cloud-(controller|provider|node)|\/etc\/cni|net-conf\.json|tigera|metallb|<secret:|kubeProxyReplacement|k8sServiceHost/;

/** Files that certainly belong together: one file, or those of one machine. */
export class FileGroup {
  public readonly files: SourceFile[] = [];
  public readonly configs: Document[] = [];

  constructor(
    /** The file, or the machine's folder. */
    public readonly path: string,
    public readonly isNamed: boolean,
  ) {}

  public add(source: SourceFile): void {
    this.files.push(source);
    const hasDocuments = !isPatchFile(source.path) && source.origin?.isData !== false;
    const documents = hasDocuments ? readFile(source).documents : [];
    documents.filter(isConfig).forEach((config) => this.configs.push(config));
  }

  public get folder(): string {
    return posix.dirname(this.path);
  }

  public has(kind: string): boolean {
    return this.configs.some((config) => config.kind === kind);
  }

  /** The hosts at which the API is said to be, by a cluster or by a node that joins it. */
  public get apiHosts(): string[] {
    return this.strings(
      ['controlPlaneEndpoint'],
      ['localAPIEndpoint', 'advertiseAddress'],
      ['discovery', 'bootstrapToken', 'apiServerEndpoint'],
    ).map((text) => canonicalHost(parseApiEndpoint(text)?.host ?? text));
  }

  public get tokens(): string[] {
    const created = this.configs
      .flatMap((config) => config.get('bootstrapTokens').items)
      .flatMap((token) => token.get('token').string ?? []);
    return [...created, ...this.strings(['discovery', 'bootstrapToken', 'token'])];
  }

  private strings(...paths: string[][]): string[] {
    return this.configs.flatMap((config) =>
      paths.flatMap((path) => config.get(...path).string || []),
    );
  }
}

/** What the grouping has to say about the files. */
export interface Remarks {
  /** Configuration that is in the input, and was not read. */
  readonly unread: Unchecked[];
  /** Files that were left out, or checked alone. */
  readonly others: Unchecked[];
}

/** Leaves out what has nothing to do with a cluster's bootstrap, and says so for a named file. */
export function fileGroupsOf(
  files: readonly PlainFile[],
  remarks: Remarks,
  progress: Progress,
): FileGroup[] {
  const fileGroups = new Map<string, FileGroup>();
  const relevant = new Set<PlainFile>();
  for (const file of progress('Parsing files', files)) {
    if (concernsBootstrap(file)) {
      relevant.add(file);
    }
  }
  const machines = new Set([...relevant].map(({ source }) => machineOf(source)));
  for (const file of files) {
    const { source, isNamed } = file;
    const machine = machineOf(source);
    const unread = isPatchFile(source.path) ? [] : unreadIn(source, relevant.has(file));
    unread.forEach((each) => remarks.unread.push(each));
    if (relevant.has(file) || (machine !== undefined && machines.has(machine))) {
      const path = machine ?? source.path;
      getOrAdd(fileGroups, path, () => new FileGroup(path, isNamed)).add(source);
    } else if (isNamed && !remarks.unread.some((each) => each.file === source.path)) {
      const problem = readFile(source).problems.find(losesDocuments);
      const why = problem
        ? `Line ${problem.at.locate().line}: ${problem.message}`
        : 'It holds nothing that the rules know.';
      remarks.others.push({ file: source.path, message: why });
    }
  }
  return [...fileGroups.values()];
}

/** User data that only repeats files of the input is left out, or its node would count twice. */
export function machineGroupsOf(
  machines: readonly Embedded[],
  others: readonly FileGroup[],
  isNamed: (file: SourceFile) => boolean,
  remarks: Remarks,
): FileGroup[] {
  const textsOf = ({ configs }: FileGroup): string[] =>
    configs.map(({ raw }) => JSON.stringify(raw));
  const known = new Set(machines.length > 0 ? others.flatMap(textsOf) : []);
  return machines.flatMap(({ files }) => {
    const group = new FileGroup(files[0].path, isNamed(files[0]));
    files.forEach((file) => group.add(file));
    if (group.configs.length === 0 || !textsOf(group).every((text) => known.has(text))) {
      return [group];
    }
    remarks.others.push({ file: group.path, message: 'It repeats other files of the input.' });
    return [];
  });
}

function machineOf({ path }: SourceFile): string | undefined {
  return hostOfPlainFile(path)?.host;
}

function concernsBootstrap({ source, isNamed }: PlainFile): boolean {
  const { path, text } = source;
  if (mentionsConfig(text) || mentionsForm(text)) {
    const { documents, problems } = readFile(source);
    // The templates of a Helm chart are not YAML until they are rendered.
    const isChartTemplate = !isNamed && /(^|\/)templates\//.test(path) && text.includes('{{');
    const isToBeRendered =
      isChartTemplate ||
      ((isTemplateByDesign(text) || !mentionsConfig(text)) && hasTemplateSyntax(text));
    if (documents.some(isConfig) || (problems.some(losesDocuments) && !isToBeRendered)) {
      return true;
    }
  }
  const mayHoldSecrets = isNamed || /(^|\/)manifests\//.test(path);
  if (isPatchFile(path) || !(HINT.test(text) || /cilium|calico/.test(path) || mayHoldSecrets)) {
    return isPatchFile(path);
  }
  const model = new ClusterModel({ folder: posix.dirname(path), files: [source] });
  const found = [
    model.programs,
    cloudControllersOf(model),
    cnisOf(model),
    kubeVipsOf(model),
    helmValuesOf(model, 'cilium'),
    helmValuesOf(model, 'calico'),
    objectsOf(model, 'L2Advertisement'),
    objectsOf(model, 'Installation').filter(({ group }) => group.includes('tigera')),
    objectsOf(model, 'ConfigMap').filter((map) => map.get('data', 'net-conf.json').exists),
    mayHoldSecrets ? objectsOf(model, 'Secret') : [],
    text.includes('<secret:') ? model.objects : [],
  ];
  return found.some((things) => things.length > 0);
}
