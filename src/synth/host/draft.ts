import { ErrorContext } from '../../core/errors';
import { ClusterModel } from '../../model/cluster';
import { Host } from '../../model/host';
import { CertificateRequest, PackageRecord } from '../../model/record';
import { FileSpec, HostFiles } from './file';
import { BootstrapStep } from './script';

/** TCP ports that only some sources may reach. */
export interface Restriction {
  /** Names its nftables chain, such as `etcd_peers`. */
  readonly name: string;
  readonly ports: readonly number[];
  /** Addresses, CIDRs and host names, checked by `requireSources`. */
  readonly sources: readonly string[];
}

/**
 * What a host gets besides its documents: scripts, steps, certificates and firewall rules. Each
 * synthesis fills a new one, when the documents are finished and every patch has been applied.
 */
export class HostDraft {
  public readonly files: HostFiles;
  public readonly steps: BootstrapStep[] = [];
  /** The firewall drops other traffic to these ports, and touches no other port. */
  public readonly restrictions: Restriction[] = [];
  /** What `render` must issue, by id. */
  public readonly certificates: Record<string, CertificateRequest> = {};
  public packages?: string[];
  /** Its part of the cluster's list of packages. */
  public readonly downloads: PackageRecord[] = [];

  constructor(
    public readonly name: string,
    public readonly origin: ErrorContext,
    private readonly model: () => ClusterModel,
  ) {
    this.files = new HostFiles(name);
  }

  /** The cluster as its finished documents describe it. */
  public get cluster(): ClusterModel {
    return this.model();
  }

  /** This host as its finished documents describe it. */
  public get finished(): Host {
    return this.cluster.hosts.get(this.name) as Host;
  }

  public addFile(file: FileSpec): void {
    this.files.add(this.origin, file);
  }

  /** Takes a step out, so that one which does more can take its place. */
  public takeStep(name: string): BootstrapStep | undefined {
    const index = this.steps.findIndex((step) => step.name === name);
    return index < 0 ? undefined : this.steps.splice(index, 1)[0];
  }

  public addStep(step: BootstrapStep): void {
    this.steps.push(step);
  }
}

/** Files and steps that many hosts can share. */
export interface HostSetup {
  readonly files: FileSpec[];
  readonly steps: BootstrapStep[];
  readonly packages?: string[];
  readonly downloads?: PackageRecord[];
}
