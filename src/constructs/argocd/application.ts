import { Construct } from 'constructs';
import { errorAt } from '../../core/errors';
import { APPLICATION_FILE, FOLDER } from '../../model/layout';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument, LazyDocument } from '../../synth/document';
import { applicationSpec, ARGO_CD_API, ArgoCdOptions, distFolders, metadataOf } from './source';

/** Properties of `ArgoCdApplication`. */
export interface ArgoCdApplicationProps extends ArgoCdOptions {
  /**
   * The name of the Application.
   *
   * @default - the cluster's id, then "-bootstrap"
   */
  readonly name?: string;
  /**
   * The name under which Argo CD knows the cluster.
   *
   * @default - the cluster in which Argo CD itself runs
   */
  readonly destinationName?: string;
}

/**
 * The Application that syncs the manifests of the enclosing `Cluster`. It is written to
 * `argocd/`, apart from them, because its CRD is absent during bootstrap.
 */
export class ArgoCdApplication extends Construct {
  /** The Application, for patches. */
  public readonly application: ConfigDocument;

  constructor(scope: Construct, id: string, props: ArgoCdApplicationProps) {
    super(scope, id);
    const assembly = assemblyOf(this);
    if (!assembly.ownsManifests) {
      throw errorAt(this, 'only a Cluster has a manifests folder. Pass the Cluster as the scope.');
    }
    const path = [...distFolders(this, props), assembly.name, FOLDER.manifests].join('/');
    const destination = props.destinationName
      ? { name: props.destinationName }
      : { server: 'https://kubernetes.default.svc' };
    const application = {
      apiVersion: ARGO_CD_API,
      kind: 'Application',
      metadata: metadataOf(
        this,
        props,
        props.name ?? `${assembly.name.toLowerCase().replace(/[^a-z0-9]+/g, '-')}-bootstrap`,
      ),
      spec: applicationSpec(this, props, path, destination),
    };
    this.application = new LazyDocument(this, () => application);
    assembly.addFile(this, APPLICATION_FILE, () => [this.application.toJson()]);
  }
}
