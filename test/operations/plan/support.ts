import { App } from 'cdk8s';
import { Cluster, ClusterOutput, ClusterProps } from '../../../src';
import { FileSet, filesInMemory } from '../../../src/model/load/file-set';
import {
  ClusterPlan,
  PlanStep,
  PrintedStep,
  printedSteps,
} from '../../../src/operations/plan/cluster-plan';
import { FleetOptions, planFleet } from '../../../src/operations/plan/fleet';

export const cp = (n: number) => ({ name: `cp-${n}`, address: `10.0.0.1${n}` });
export const member = (n: number) => ({ name: `etcd-${n}`, address: `10.0.0.2${n}` });
export const worker = (n: number) => ({ name: `w-${n}`, address: `10.0.1.${n}` });
export const members = (...numbers: number[]) => ({ etcd: { members: numbers.map(member) } });

export type Description = Partial<ClusterProps> & { extend?: (cluster: Cluster) => unknown };
export type Files = Record<string, string>;

const BASE: ClusterProps = {
  kubernetesVersion: '1.33.4',
  initialized: true,
  controlPlaneEndpoint: 'api.example.com:6443',
  controlPlane: [cp(1), cp(2), cp(3)],
  workers: [worker(1), worker(2)],
};

export function addCluster(app: App, name: string, { extend, ...props }: Description): Cluster {
  const cluster = new Cluster(app, name, { ...BASE, ...props });
  extend?.(cluster);
  return cluster;
}

/** The folder of a running cluster with three control planes and two workers, but for `description`. */
export function filesOf(description: Description = {}): Files {
  return ClusterOutput.of(addCluster(new App(), 'prod', description)).files();
}

export function setOf(files: Files, label = 'dist/prod'): FileSet {
  const entries = Object.entries(files).map(([path, text]) => [path, Buffer.from(text)] as const);
  return filesInMemory(label, new Map(entries));
}

export type PrintedPlan = Omit<ClusterPlan, 'steps'> & { steps: (PlanStep & PrintedStep)[] };

/** The plan, with each step also as it is printed. */
export function printed(plan: ClusterPlan): PrintedPlan {
  return {
    ...plan,
    steps: printedSteps(plan).map((step, index) => ({ ...plan.steps[index], ...step })),
  };
}

export function planFiles(
  before: Files,
  after: Files,
  options?: Partial<FleetOptions>,
): PrintedPlan {
  return printed(planFleet(setOf(before), setOf(after), { settle: 30, ...options })[0]);
}

/** The plan of a change to a description. */
export function planOf(
  before: Description,
  change: Description,
  options?: Partial<FleetOptions>,
): PrintedPlan {
  return planFiles(filesOf(before), filesOf({ ...before, ...change }), options);
}

/** `host: action` for each step but the one that renders. */
export function outline({ steps }: PrintedPlan): string[] {
  return steps
    .filter(({ commands }) => !commands.join().includes('cdk8s-kubeadm render'))
    .map(({ host, action }) => (host === null ? action : `${host}: ${action}`));
}

/** The commands of the steps for one host, or for the cluster as a whole. */
export function commandsOn({ steps }: PrintedPlan, host: string | null): string {
  return steps.flatMap((step) => (step.host === host ? step.commands : [])).join('\n');
}

/** A pattern that finds these texts in this order. */
export function inOrder(...texts: string[]): RegExp {
  return new RegExp(texts.map((text) => text.replace(/[^\w ]/g, '\\$&')).join('.*'), 's');
}
