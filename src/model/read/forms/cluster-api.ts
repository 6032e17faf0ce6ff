// Follows the references between Cluster API's objects, to find those that make up each cluster.
import { posix } from 'node:path';
import { getOrAdd, groupBy, unique } from '../../../core/collections';
import { releaseAt } from '../../release';
import { Document, Value } from '../value';
import { controlPlaneFiles, specOf, workerFiles } from './cluster-api-documents';
import { Extract, Form, Reading } from './form';

export const CLUSTER_API_GROUP = /^((controlplane|bootstrap)\.)?cluster\.x-k8s\.io$/;
export const KUBEADM_KIND = /^Kubeadm(ControlPlane|Config)(Template)?$/;
const MACHINE_KIND = /^Machine(Deployment|Pool|Set)?$/;

interface Worker {
  readonly config: Document;
  readonly version?: Value;
}

export const CLUSTER_API: Form = {
  hint: /cluster\.x-k8s\.io\//,
  extract(documents, reading) {
    const objects = documents.filter(({ group }) => CLUSTER_API_GROUP.test(group));
    const isReadable = ({ version }: Document): boolean => /^v1beta[12]$/.test(version);
    objects
      .filter((object) => KUBEADM_KIND.test(object.kind) && !isReadable(object))
      .forEach((old) =>
        reading.skip(old, `This ${old.kind} was not read: it is neither v1beta1 nor v1beta2.`),
      );
    return new ObjectGraph(objects.filter(isReadable), reading).extracts();
  },
};

class ObjectGraph {
  private readonly byName: Map<string, Document[]>;
  /** What is already part of an extract. */
  private readonly claimed = new Set<Document>();
  /** By their Cluster, which is absent when the input lacks it. */
  private readonly workers = new Map<Document | undefined, Worker[]>();

  constructor(
    private readonly all: readonly Document[],
    private readonly reading: Reading,
  ) {
    this.byName = groupBy(all, ({ kind, name }) => `${kind} ${name}`);
    for (const machines of all.filter(({ kind }) => MACHINE_KIND.test(kind))) {
      const machine = machines.kind === 'Machine' ? machines : machines.get('spec', 'template');
      const spec = machine.get('spec');
      const cluster = this.find('Cluster', machines.get('spec', 'clusterName').string, machines);
      const config = this.follow(spec.get('bootstrap', 'configRef'), machines);
      if (config) {
        getOrAdd(this.workers, cluster, () => []).push({ config, version: spec.get('version') });
      }
    }
  }

  public extracts(): Extract[] {
    const clusters = this.all.filter(({ kind }) => kind === 'Cluster');
    const claimed = [
      ...clusters.flatMap((cluster) => this.ofCluster(cluster)),
      ...this.extractsOf(undefined, undefined, this.workers.get(undefined) ?? []),
    ];
    const ofUnusedClasses = this.all
      .filter((object) => object.kind === 'ClusterClass' && !this.claimed.has(object))
      .flatMap((clusterClass) => this.ofClass(clusterClass, undefined));
    const others = this.all
      .filter((object) => KUBEADM_KIND.test(object.kind) && !this.claimed.has(object))
      .flatMap((config) =>
        runsInit(config)
          ? this.extractsOf(undefined, config, [])
          : this.extractsOf(undefined, undefined, [{ config }]),
      );
    return [...claimed, ...ofUnusedClasses, ...others];
  }

  private ofCluster(cluster: Document): Extract[] {
    const topology = cluster.get('spec', 'topology');
    if (!topology.exists) {
      const workers = this.workers.get(cluster) ?? [];
      // Without a control plane object, one Machine's own config is the init node's.
      const controlPlane =
        this.follow(cluster.get('spec', 'controlPlaneRef'), cluster) ??
        workers.find(({ config }) => runsInit(config))?.config;
      const others = workers.filter(({ config }) => config !== controlPlane);
      return this.extractsOf(cluster, controlPlane, others);
    }
    const name = topology.get('class').string ?? topology.get('classRef', 'name').string;
    const clusterClass = this.find('ClusterClass', name, cluster);
    if (!clusterClass) {
      this.reading.skip(topology, "This Cluster's ClusterClass is not in the input.");
      return this.extractsOf(cluster, undefined, this.workers.get(cluster) ?? []);
    }
    return this.ofClass(clusterClass, cluster);
  }

  private ofClass(clusterClass: Document, cluster: Document | undefined): Extract[] {
    this.claimed.add(clusterClass);
    const spec = clusterClass.get('spec');
    if (spec.get('patches').exists) {
      this.reading.skip(spec.get('patches'), "The ClusterClass's patches were not applied.");
    }
    const templateOf = (owner: Value): Document | undefined =>
      this.follow(
        owner.get(clusterClass.version === 'v1beta1' ? 'ref' : 'templateRef'),
        clusterClass,
      );
    const workers = ['machineDeployments', 'machinePools']
      .flatMap((key) => spec.get('workers', key).items)
      .map((each) => (clusterClass.version === 'v1beta1' ? each.get('template') : each))
      .flatMap((each) => templateOf(each.get('bootstrap')) ?? [])
      .map((config) => ({ config, version: cluster?.get('spec', 'topology', 'version') }));
    return this.extractsOf(cluster, templateOf(spec.get('controlPlane')), workers);
  }

  /** Workers of another minor than the control plane's are judged apart, by their own. */
  private extractsOf(
    cluster: Document | undefined,
    controlPlane: Document | undefined,
    workers: readonly Worker[],
  ): Extract[] {
    const version = [
      controlPlane?.get('spec', 'version'),
      cluster?.get('spec', 'topology', 'version'),
      this.workers.get(cluster)?.find(({ config }) => config === controlPlane)?.version,
    ].find((value) => value?.exists);
    const minor = releaseAt(version)?.minor;
    const isApart = (worker: Worker): boolean =>
      !controlPlane || (releaseAt(worker.version)?.minor ?? minor) !== minor;
    workers.forEach(({ config }) => this.claimed.add(config));
    const why = controlPlane
      ? 'Its machines run another minor'
      : 'No control plane is known for it';
    const apart = workers.filter(isApart);
    const extracts = apart.map(({ config, version: own }): Extract => {
      return { holders: [config], files: workerFiles(config, this.reading), version: own };
    });
    for (const { config } of apart) {
      this.reading.skip(config, `${why}, so this ${config.kind} was checked alone.`);
    }
    if (!controlPlane) {
      return extracts;
    }
    this.claimed.add(controlPlane);
    if (!cluster) {
      const message = 'No Cluster in the input refers to this object, so its ranges are not known.';
      this.reading.skip(controlPlane, message);
    }
    const configs = unique(workers.filter((each) => !isApart(each)).map(({ config }) => config));
    const files = [
      ...controlPlaneFiles(controlPlane, cluster, version, this.reading),
      ...configs.flatMap((config) => workerFiles(config, this.reading)),
    ];
    const holders = [controlPlane, ...configs, ...(cluster ? [cluster] : [])];
    return [{ holders, files }, ...extracts];
  }

  /** The kubeadm object that a reference names. */
  private follow(reference: Value, from: Document): Document | undefined {
    const kind = reference.get('kind').string ?? '';
    if (!KUBEADM_KIND.test(kind)) {
      return undefined;
    }
    const object = this.find(kind, reference.get('name').string, from);
    if (!object) {
      this.reading.skip(reference, `The ${kind} that this names is missing, or there are several.`);
    }
    return object;
  }

  /** The flavours of a template all use the same names, so the nearest object is meant. */
  private find(kind: string, name: string | undefined, from: Document): Document | undefined {
    const named = (this.byName.get(`${kind} ${name}`) ?? []).filter(
      ({ namespace }) =>
        kind === 'ClusterClass' || !namespace || !from.namespace || namespace === from.namespace,
    );
    const nearest = [
      named.filter(({ file }) => file === from.file),
      named.filter(({ file }) => posix.dirname(file) === posix.dirname(from.file)),
      named,
    ].find((candidates) => candidates.length > 0);
    return nearest?.length === 1 ? nearest[0] : undefined;
  }
}

function runsInit(config: Document): boolean {
  const isOwnInit =
    config.kind === 'KubeadmConfig' &&
    specOf(config).get('initConfiguration').exists &&
    !config.get('metadata', 'ownerReferences').exists;
  return config.kind.startsWith('KubeadmControlPlane') || isOwnInit;
}
