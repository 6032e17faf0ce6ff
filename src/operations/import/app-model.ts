// Imports by building. The files are read and stripped of upstream's defaults, and what the options
// can express becomes a draft of each construct. The drafts are then synthesized in an app of their
// own, and whatever still differs from the input becomes a JSON patch. So the app writes the same
// documents even where no option fits, and the rules' findings on it become notes.
import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { copy } from '../../core/data';
import { errorAt, InputError } from '../../core/errors';
import { isFolderName } from '../../core/paths';
import { someOf } from '../../core/wording';
import { SourceFile } from '../../model/read/source';
import { ClusterOutput } from '../../synth/cluster-output';
import { asCluster } from './as-cluster';
import { asInit, asJoins, asKubeProxy } from './as-components';
import { Configs, Context, readConfigs } from './documents';
import { noteFindings } from './findings';
import { readInput } from './input';
import { Notes, printable } from './notes';
import { ConstructDraft, finish, Part } from './parts';
import { Secrets } from './secrets';
import { releaseOf } from './version';

/** What to import as. `app` is a Cluster where the files say enough, and else single constructs. */
export type Target = 'app' | 'Cluster' | 'KubeadmInit' | 'KubeadmJoin';

export interface ImportOptions {
  readonly kubernetesVersion?: string;
  /** The id of the cluster or chart. */
  readonly name?: string;
}

/** The constructs that write the imported files again. */
export interface ImportedApp {
  readonly name: string;
  /** One Cluster, or the constructs of one chart. */
  readonly parts: Part[];
  readonly notes: string[];
}

export function importApp(
  files: readonly SourceFile[],
  target: Target,
  options: ImportOptions,
): ImportedApp {
  try {
    return appOf(files, target, options);
  } catch (error) {
    throw error instanceof InputError ? new InputError(printable(error.message)) : error;
  }
}

function appOf(files: readonly SourceFile[], target: Target, options: ImportOptions): ImportedApp {
  const { context, configs } = read(files, options);
  const stated = configs.cluster?.data.clusterName ?? '';
  const name = options.name ?? (isFolderName(stated) ? stated : 'kubernetes');
  const place = someOf(files.map(({ path }) => path));

  const drafts = draftsOf(target, name, configs, context);
  if (typeof drafts !== 'string') {
    return trialSynth(name, place, drafts, context);
  }
  if (target !== 'app') {
    throw errorAt(place, `this cannot be a ${target}, because ${drafts}.`);
  }
  // The notes so far are about a Cluster.
  const again = read(files, options);
  again.context.notes.add(
    'assumed',
    `The app has single constructs and no Cluster, because ${drafts}.`,
  );
  return trialSynth(name, place, components(again.configs, again.context), again.context);
}

function read(
  files: readonly SourceFile[],
  options: ImportOptions,
): { context: Context; configs: Configs } {
  const notes = new Notes();
  const input = readInput(files, notes);
  const release = releaseOf(input, options.kubernetesVersion, notes);
  const context = { input, release, notes, secrets: new Secrets(input.configs) };
  return { context, configs: readConfigs(context) };
}

/** The constructs of a target, or the reason why the files do not make one. */
function draftsOf(
  target: Target,
  name: string,
  configs: Configs,
  context: Context,
): ConstructDraft[] | string {
  if (target === 'KubeadmInit') {
    return hasInitFile(configs) ? [asInit(configs, context)] : 'there are only JoinConfigurations';
  }
  if (target === 'KubeadmJoin') {
    const joins = asJoins(configs, context);
    return joins.length === 1
      ? joins
      : `there are ${joins.length} JoinConfigurations and it takes one`;
  }
  const cluster = asCluster(name, configs, context);
  return typeof cluster === 'string' ? cluster : [cluster];
}

function components(all: Configs, context: Context): ConstructDraft[] {
  const { input, notes } = context;
  const proxy = asKubeProxy(all, context);
  const configs = proxy ? { ...all, proxy: undefined } : all;
  for (const at of [input.nodes[0], proxy ? undefined : input.daemonSet]) {
    if (at) {
      notes.add('not carried over', 'Without a Cluster, the app has no place for this.', at);
    }
  }
  return [
    ...(hasInitFile(configs) ? [asInit(configs, context)] : []),
    ...asJoins(configs, context),
    ...(proxy ? [proxy] : []),
  ];
}

function hasInitFile({ cluster, kubelet, proxy, nodes }: Configs): boolean {
  return Boolean(cluster ?? kubelet ?? proxy) || nodes[0]?.at.kind === 'InitConfiguration';
}

/** Builds the drafts in an app of their own, to find their patches and what the rules say. */
function trialSynth(
  name: string,
  place: string,
  drafts: ConstructDraft[],
  context: Context,
): ImportedApp {
  const { notes, secrets, input } = context;
  const app = new App();
  const scope: Construct = drafts[0].type === 'Cluster' ? app : new Chart(app, name);
  try {
    const built = drafts.map((draft) => finish(scope, { ...draft, props: copy(draft.props) }));
    noteFindings(ClusterOutput.of(built[0].construct).findings(), scope === app, context);
    if (input.model.nodes.length > 0) {
      notes.add(
        'changed',
        'Tokens and certificate keys are placeholders. "cdk8s-kubeadm secrets" makes new ones, and "render" fills them in.',
      );
    }
    if (secrets.valueNames.length > 0) {
      notes.add(
        'to do',
        `These look like secrets, and are placeholders. Give them under "values" in the secrets file: ${secrets.valueNames.join(', ')}.`,
      );
    }
    return { name, parts: built, notes: notes.all() };
  } catch (error) {
    if (error instanceof InputError) {
      throw errorAt(place, `the library cannot take a value of these files. ${error.message}`);
    }
    throw error;
  }
}
