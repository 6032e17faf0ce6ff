import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { FOLDER } from '../../model/layout';
import { requirePlace, requireProps } from '../../synth/options/check';
import {
  applicationSpec,
  ARGO_CD_API,
  ArgoCdOptions,
  distFolders,
  metadataOf,
  repositoryOf,
} from './source';

/** Properties of `ArgoCdApplicationSet`. */
export interface ArgoCdApplicationSetProps extends ArgoCdOptions {
  /**
   * The name of the ApplicationSet.
   *
   * @default "cluster-bootstrap"
   */
  readonly name?: string;
}

/**
 * One Application for the manifests folder of every cluster in `dist`. Argo CD must know each
 * cluster under its id. Put this in a chart that is synced to where Argo CD runs.
 */
export class ArgoCdApplicationSet extends Construct {
  /** The ApplicationSet, for patches. */
  public readonly applicationSet: ApiObject;

  constructor(scope: Construct, id: string, props: ArgoCdApplicationSetProps) {
    super(...requirePlace('ArgoCdApplicationSet', scope, id));
    props = requireProps(this, 'ArgoCdApplicationSetProps', props);
    const dist = distFolders(this, props);
    const cluster = `index .path.segments ${dist.length}`;
    const directories = [{ path: [...dist, '*', FOLDER.manifests].join('/') }];
    this.applicationSet = new ApiObject(this, 'application-set', {
      apiVersion: ARGO_CD_API,
      kind: 'ApplicationSet',
      metadata: metadataOf(this, props, props.name ?? 'cluster-bootstrap'),
      spec: {
        goTemplate: true,
        goTemplateOptions: ['missingkey=error'],
        generators: [{ git: { ...repositoryOf(this, props), directories } }],
        // A folder that leaves git must not take its cluster's network with it.
        syncPolicy: { preserveResourcesOnDeletion: true },
        template: {
          metadata: { name: `{{ ${cluster} | normalize }}-bootstrap` },
          spec: applicationSpec(
            this,
            props,
            { path: '{{ .path.path }}' },
            { name: `{{ ${cluster} }}` },
          ),
        },
      },
    });
  }
}
