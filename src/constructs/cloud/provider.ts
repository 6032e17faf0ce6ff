import type { k8s } from 'cdk8s-plus-27';
import { Cidr, Family, Ip } from '../../core/address';
import { ErrorContext } from '../../core/errors';
import { Version } from '../../core/version';
import { CloudRecord } from '../../model/record';
import { BootstrapStep } from '../../synth/host/script';
import { Env } from '../../synth/k8s/pod-env';

/**
 * A cloud whose controller initializes nodes and provides load balancers.
 *
 * Do not subclass it. For a cloud that has no class of its own, use `GenericCloud`.
 */
export abstract class CloudProvider {
  /** The value of the controller's `--cloud-provider`. */
  public abstract readonly name: string;
  /** What the controller is, in one line. */
  public abstract readonly description: string;
  /** The controller's home page. Empty if it is not known. */
  public abstract readonly url: string;
  /** What must be true of the account and the machines, one sentence each. */
  public abstract readonly requirements: string[];

  /** @internal */
  public abstract _describe(context: CloudContext): CloudSpec;
}

export interface CloudContext {
  /** Where to report bad options. */
  readonly place: ErrorContext;
  /** The Kubernetes version to pick an image for. */
  readonly version: Version;
  readonly podCidrs: Cidr[];
  /** The addresses of the named nodes. Outside a Cluster, more may come until synthesis. */
  readonly nodeAddresses: () => Ip[];
}

/** All that differs between clouds. Names follow upstream's manifest, so as to take it over. */
export interface CloudSpec {
  readonly kind: 'Deployment' | 'DaemonSet';
  /** Also the container's: server-side apply would add one of another name beside it. */
  readonly name: string;
  readonly selector: Record<string, string>;
  /** By default `cloud-controller-manager`. */
  readonly serviceAccountName?: string;
  /** By default `system:cloud-controller-manager`. */
  readonly roleName?: string;
  /** By default the role's name. */
  readonly bindingName?: string;
  /** What it needs beyond the controllers that all clouds share. */
  readonly clusterRules?: k8s.PolicyRule[];
  /** The same, in kube-system only. */
  readonly namespaceRules?: k8s.PolicyRule[];

  readonly image: string;
  readonly command?: string[];
  readonly flags?: Record<string, string | undefined>;
  readonly env?: Env;
  /** Whether the cloud's network routes each node's pod range. */
  readonly routes?: boolean;
  /** The families in which a Node gets an ExternalIP, but no InternalIP. */
  readonly onlyExternal?: Family[];
  /** A build that nothing is known about: it gets no probe, no user and no recent flags. */
  readonly unknownBuild?: boolean;
  readonly config?: ConfigFile;
  /** Besides the config file's. */
  readonly mounts?: Mount[];
  /** Ports that it listens on, besides the secure port. */
  readonly ports?: k8s.ContainerPort[];
  readonly secret?: CloudSecret;
  /** The image of a DaemonSet that initializes nodes instead of the controller. */
  readonly nodeManagerImage?: string;

  readonly network?: Omit<CloudRecord, 'name'>;
  /** Gives a pool's machine the name by which the controller finds it. */
  readonly namePoolMachine?: BootstrapStep;
  /** In bytes. */
  readonly userDataLimit?: number;
}

/** The file that the controller gets as `--cloud-config`. */
export interface ConfigFile {
  /** In the container. */
  readonly path: string;
  readonly mount: Mount;
  /** Present when the library writes the file. */
  readonly configMap?: { readonly name: string; readonly data: Record<string, string> };
}

export interface Mount {
  readonly path: string;
  readonly volume: k8s.Volume;
}

export interface CloudSecret {
  readonly name: string;
  readonly entries: SecretEntry[];
}

export interface SecretEntry {
  readonly key: string;
  /** Its name under `values` in the secrets file. */
  readonly valueName: string;
  /** What the user must put there. */
  readonly purpose: string;
}

export function secretKey(name: string, key: string, optional?: true): k8s.EnvVarSource {
  return { secretKeyRef: { name, key, optional } };
}
