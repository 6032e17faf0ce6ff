import { Construct } from 'constructs';
import { merge } from '../../core/data';
import { invalid, requireMatch } from '../../core/errors';
import { shellWords } from '../../core/shell';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument } from '../../synth/document';
import { addHelmChart, requireChartRepository, requireExactVersion } from '../../synth/helm';
import { ARGO_CD_CHART } from '../../upstream/helm';
import { mirrored } from '../../upstream/images';
import { ArgoCdApplication } from './application';
import { ArgoCdOptions } from './source';

/** The Argo CD that a cluster installs for itself. */
export interface ArgoCdInstallOptions extends ArgoCdOptions {
  /**
   * Whether the repository needs a credential. The secrets file holds it, as `argoCdToken` for an
   * HTTP or HTTPS URL and as `argoCdSshKey` for any other.
   *
   * @default true
   */
  readonly privateRepo?: boolean;
  /**
   * The user name that goes with the token.
   *
   * @default "git"
   */
  readonly username?: string;
  /**
   * The version of the `argo-cd` chart. Set it on a running cluster, so that a newer library does
   * not move it.
   *
   * @default "10.1.1", which is Argo CD 3.4.4
   */
  readonly chartVersion?: string;
  /**
   * Where the chart comes from.
   *
   * @default "https://argoproj.github.io/argo-helm"
   */
  readonly chartRepository?: string;
  /**
   * More values, merged over the library's: maps key by key, lists whole.
   *
   * @default - none
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- any of the chart's values
  readonly values?: Record<string, any>;
}

const REPOSITORY = 'https://argoproj.github.io/argo-helm';
const VERSION = '10.1.1';
/** What that version runs, by the key of the chart's values that names each image. */
const IMAGES = {
  global: ['quay.io/argoproj/argocd', 'v3.4.4'],
  dex: ['ghcr.io/dexidp/dex', 'v2.45.1'],
  redis: ['ecr-public.aws.com/docker/library/redis', '8.2.3-alpine'],
};
const SECRET_NAME = 'cluster-repository';
const SECRET_LABEL = 'argocd.argoproj.io/secret-type';

/** Has the init node install Argo CD and apply the cluster's Application. Returns that Application. */
export function installArgoCd(
  cluster: Construct,
  options: ArgoCdInstallOptions,
  imageMirror: string | undefined,
): ConfigDocument {
  const {
    chartVersion = VERSION,
    chartRepository = REPOSITORY,
    values,
    privateRepo,
    username,
    ...source
  } = options;
  const { namespace = 'argocd' } = source;
  const scope = new ArgoCdApplication(cluster, 'argoCd', source);
  if ((options.project ?? 'default') !== 'default' && !values?.extraObjects) {
    const remedy = 'A new Argo CD has only "default". Add the AppProject to values.extraObjects.';
    throw invalid(scope, 'project', options.project, remedy);
  }
  const mirroredImages = Object.entries(imageMirror ? IMAGES : {}).map(([key, [image]]) => [
    key,
    { image: { repository: mirrored(image, imageMirror) } },
  ]);
  addHelmChart(scope, {
    title: 'Argo CD',
    name: 'argocd',
    namespace,
    repository: requireChartRepository(scope, 'chartRepository', chartRepository),
    chart: ARGO_CD_CHART,
    version: requireExactVersion(scope, 'chartVersion', chartVersion),
    unattended: true,
    values: () => merge<object>(Object.fromEntries(mirroredImages), values),
    images: Object.values(chartVersion === VERSION ? IMAGES : {}).map((image) =>
      assemblyOf(scope).mirrored(image.join(':'), imageMirror),
    ),
  });
  const secrets = repositorySecrets(scope, { ...source, privateRepo, username }, namespace);
  assemblyOf(scope).handover = () => [...secrets, scope.application.toJson()];
  return scope.application;
}

/** What the init node creates. For a cluster that runs, the README says how to create it. */
function repositorySecrets(
  scope: Construct,
  { repoUrl, privateRepo = true, username = 'git' }: ArgoCdInstallOptions,
  namespace: string,
): object[] {
  if (!privateRepo) {
    return [];
  }
  requireMatch(scope, 'username', username, /^[!-9;-~]+$/, 'Use a name with no space or ":".');
  const assembly = assemblyOf(scope);
  const isHttp = /^https?:/i.test(repoUrl);
  const plain = { type: 'git', url: repoUrl, ...(isHttp && { username }) };
  const [key, valueName, what] = isHttp
    ? ['password', 'argoCdToken', 'token or password']
    : ['sshPrivateKey', 'argoCdSshKey', 'private SSH key'];
  if (!assembly.initNode) {
    const kubectl = (...words: string[]): string =>
      shellWords(['kubectl', '-n', namespace, ...words]);
    const literals = Object.entries(plain).map((entry) => `--from-literal=${entry.join('=')}`);
    assembly.instructions.push({
      stage: 'after-boot',
      text: `If Argo CD's Secret \`${SECRET_NAME}\` is missing, create it from a file named \`${key}\` that holds the repository's ${what}${isHttp ? ', with no final newline' : ''}.`,
      commands: [
        kubectl('create', 'secret', 'generic', SECRET_NAME, ...literals, `--from-file=${key}`),
        kubectl('label', 'secret', SECRET_NAME, `${SECRET_LABEL}=repository`),
      ],
    });
    return [];
  }
  const purpose = `The ${what} with which Argo CD reads the git repository.`;
  return [
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: SECRET_NAME, namespace, labels: { [SECRET_LABEL]: 'repository' } },
      stringData: { ...plain, [key]: assembly.requestValue(valueName, purpose) },
    },
  ];
}
