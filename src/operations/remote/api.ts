import { shellWord, shellWords } from '../../core/shell';
import { parseVersion, Version } from '../../core/version';
import { toYaml } from '../../core/yaml';
import { APPLICATION_FILE, FOLDER, isInFolder } from '../../model/layout';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { Document } from '../../model/read/value';
import { tokenSecretName } from '../../upstream/bootstrap-token';
import { DEFAULT_PATH, SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { APPLICATION_CRD } from '../../upstream/helm';
import { CORDONED } from '../plan/actions/api';
import { Machine } from '../plan/actions/ssh';
import { Connections } from './connections';

/** A Node, as far as these commands care. */
export interface ApiNode {
  readonly name: string;
  readonly address?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly kubeletVersion?: Version;
  readonly isReady: boolean;
  /** A step cordoned it, and has not uncordoned it yet. */
  readonly isLeftCordoned: boolean;
}

interface NodeObject {
  metadata: { name: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  status: {
    addresses?: { type: string; address: string }[];
    conditions?: { type: string; status: string }[];
    nodeInfo?: { kubeletVersion: string };
  };
}

export const APPLY_AS_ARGO_CD =
  'apply --server-side --force-conflicts --field-manager argocd-controller';
const KUBECTL = `kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig}`;

/** The cluster's API, through kubectl on a control plane, so that it cannot be another cluster's. */
export class Api {
  constructor(
    private readonly connections: Connections,
    private readonly on: Machine,
  ) {}

  /** `command` follows kubectl in a line of sh. */
  public kubectl(command: string, input?: string): Promise<string> {
    return this.connections.run(this.on, `${KUBECTL} --request-timeout 60s ${command}`, input);
  }

  public async nodes(): Promise<ApiNode[]> {
    const { items }: { items: NodeObject[] } = JSON.parse(await this.kubectl('get nodes -o json'));
    return items.map(({ metadata, status }) => ({
      name: metadata.name,
      address: status.addresses?.find(({ type }) => type !== 'Hostname')?.address,
      labels: metadata.labels ?? {},
      kubeletVersion: parseVersion(
        /\d+\.\d+\.\d+/.exec(status.nodeInfo?.kubeletVersion ?? '')?.[0],
      ),
      isReady:
        status.conditions?.some((each) => each.type === 'Ready' && each.status === 'True') ?? false,
      isLeftCordoned: metadata.annotations?.[CORDONED] !== undefined,
    }));
  }

  /** `gone` also for one that has expired. */
  public async tokenExpiry(token: string): Promise<Date | 'never' | 'gone'> {
    const found = await this.kubectl(
      `-n ${SYSTEM_NAMESPACE} get secret ${shellWord(tokenSecretName(token))} --ignore-not-found -o 'jsonpath={.type} {.data.expiration}'`,
    );
    const [type, expiration] = found.split(' ');
    if (!expiration) {
      return type ? 'never' : 'gone';
    }
    const expiry = new Date(Buffer.from(expiration, 'base64').toString());
    return expiry.getTime() > Date.now() ? expiry : 'gone';
  }

  /** Whether the objects in the cluster have every field as the folder's manifests do. */
  public async hasManifests(folder: ClusterFolder): Promise<boolean> {
    const manifests = manifestText(folder);
    // As another manager than Argo CD, so that what that adds does not count.
    const diff =
      'diff --server-side --force-conflicts --field-manager cdk8s-kubeadm -f - >/dev/null; echo $?';
    return manifests === '' || (await this.kubectl(diff, manifests)).trim() === '0';
  }

  public async accepts(objects: readonly Document[]): Promise<boolean> {
    const dryRun = `${APPLY_AS_ARGO_CD} --dry-run=server -f - >/dev/null; echo $?`;
    return (await this.kubectl(dryRun, toYaml(...objects.map(({ raw }) => raw)))).trim() === '0';
  }

  /** Whether the folder's own Application is in this cluster. */
  public async hasApplication({ model }: ClusterFolder): Promise<boolean> {
    const { name, namespace = '' } =
      model.objects.find(({ file }) => file === APPLICATION_FILE) ?? {};
    const exists = async (...words: string[]): Promise<boolean> =>
      (await this.kubectl(`get ${shellWords(words)} --ignore-not-found -o name`)).trim() !== '';
    return (
      name !== undefined &&
      (await exists('crd', APPLICATION_CRD)) &&
      exists(APPLICATION_CRD, name, '-n', namespace)
    );
  }

  /** Whether an Application of Argo CD tracks any of the folder's objects, by annotation or by label. */
  public async isSyncedByArgoCd(folder: ClusterFolder): Promise<boolean> {
    const manifests = manifestText(folder);
    const label = 'app.kubernetes.io/instance';
    const template =
      '{{range .items}}{{template "m" .metadata}}{{else}}{{template "m" .metadata}}{{end}}{{define "m"}}{{range $key, $_ := .annotations}}{{$key}} {{end}}{{range $key, $_ := .labels}}{{$key}} {{end}}{{end}}';
    const keys =
      manifests &&
      (await this.kubectl(
        `get -f - --ignore-not-found -o go-template=${shellWord(template)} || true`,
        manifests,
      ));
    const marks = [
      'argocd.argoproj.io/tracking-id',
      'argocd.argoproj.io/instance',
      ...(manifests.includes(label) ? [] : [label]),
    ];
    return keys.split(' ').some((key) => marks.includes(key));
  }
}

export function manifestText({ files }: ClusterFolder): string {
  return [...files]
    .flatMap(([path, { text }]) => (isInFolder(path, FOLDER.manifests) ? text : []))
    .join('\n---\n');
}
