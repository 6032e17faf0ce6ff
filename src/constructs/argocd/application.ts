import { Construct } from 'constructs';
import { errorAt } from '../../core/errors';
import { ADD_ON_FOLDER, APPLICATION_FILE, FOLDER } from '../../model/layout';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument, LazyDocument } from '../../synth/document';
import { requirePlace, requireProps } from '../../synth/options/check';
import { addOnApplication } from './add-on-application';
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
 * The Application that syncs the manifests and add-ons of the enclosing `Cluster`. It is written
 * to `argocd/`, apart from them, because its CRD is absent during bootstrap.
 */
export class ArgoCdApplication extends Construct {
  /** The Application, for patches. */
  public readonly application: ConfigDocument;

  constructor(scope: Construct, id: string, props: ArgoCdApplicationProps) {
    super(...requirePlace('ArgoCdApplication', scope, id));
    props = requireProps(this, 'ArgoCdApplicationProps', props);
    const assembly = assemblyOf(this);
    if (!assembly.ownsManifests) {
      throw errorAt(this, 'only a Cluster has a manifests folder. Pass the Cluster as the scope.');
    }
    const root = [...distFolders(this, props), assembly.name].join('/');
    const destination = props.destinationName
      ? { name: props.destinationName }
      : { server: 'https://kubernetes.default.svc' };
    const prefix = assembly.name.toLowerCase().replace(/[^a-z0-9]+/g, '-');
    const metadata = metadataOf(this, props, props.name ?? `${prefix}-bootstrap`);
    const include = `{${FOLDER.manifests}/*,${ADD_ON_FOLDER}/*}`;
    const [manifests, withAddOns] = [
      { path: `${root}/${FOLDER.manifests}` },
      { path: root, directory: { recurse: true, include } },
    ].map((folder) => applicationSpec(this, props, folder, destination));
    this.application = new LazyDocument(this, () => ({
      apiVersion: ARGO_CD_API,
      kind: 'Application',
      metadata,
      // The add-ons' Applications belong where Argo CD runs, so it cannot sync them to another cluster.
      spec: assembly.addOns.length > 0 && !props.destinationName ? withAddOns : manifests,
    }));
    assembly.addFile(this, APPLICATION_FILE, () => [this.application.toJson()]);
    assembly.applicationOf = (addOn) => {
      const own = metadataOf(this, props, `${prefix}-${addOn.release.name}`);
      if (own.name === metadata.name) {
        const remedy = 'Give the add-on another releaseName.';
        throw errorAt(this, `an add-on's Application would also be named "${own.name}". ${remedy}`);
      }
      return addOnApplication(addOn, props, own, destination);
    };
  }
}
