// One procedure serves a machine that survived and a blank one: all that runs is stopped, the files
// are written, kubeadm's phases make the rest from the shared keys, and etcd starts from the snapshot.
import { ClusterModel } from '../../model/cluster';
import { apiUrlOf } from '../../model/endpoint';
import { Host } from '../../model/host';
import { Recorder } from '../apply/recorder';
import { Step, stepOn, task, Task } from '../apply/step';
import { SingleAction, when } from '../plan/actions/action';
import { machineOf } from '../plan/actions/ssh';
import { hasKubeadmProxy } from '../plan/steps/endpoint';
import { runPhase } from '../plan/steps/phases';
import { waitForPod } from '../plan/steps/pods';
import { Api } from '../remote/api';
import { Found, foundAs } from '../remote/survey';
import {
  backUp,
  issueCertificates,
  Rebuild,
  registerNode,
  restoreMember,
  stopPods,
  tidyUp,
  uploadSnapshot,
} from './tasks';

export function rebuildSteps(rebuild: Rebuild): Step[] {
  const { session, survey, snapshot } = rebuild;
  const { cluster, store } = survey;
  const { model } = cluster;
  const controlPlanes = foundAs(survey, 'control-plane');
  const external = snapshot ? foundAs(survey, 'etcd') : [];
  const all = [...controlPlanes, ...external];
  const members = snapshot ? model.members : [];
  const recorder = new Recorder(session.connections, cluster);
  const mark = (host: Host): Task =>
    recorder.beginAfresh(host, { restoring: rebuild.hasNewKeys ? 'new-keys' : 'old-keys' });
  const isBlank = ({ standing }: Found): boolean => standing === 'blank';
  const token = `restore-${Date.now()}`;
  const [first] = controlPlanes.map(({ host }) => host);
  const rewrite = (machines: Found[]): Step[] => [
    ...machines.map((found) =>
      stepOn(
        found.host,
        isBlank(found)
          ? 'Write the keys and certificates'
          : 'Stop the static pods, and write the files, keys and certificates',
        [
          mark(found.host),
          ...(isBlank(found) ? [] : [backUp(rebuild, found.host)]),
          stopPods(rebuild, found.host),
          ...(isBlank(found) ? [] : prepare(model, found.host)),
          ...(found.host.node ? issueCertificates(rebuild, found.host) : []),
        ],
        { restarts: isBlank(found) ? [] : found.host.node ? ['the control plane'] : ['etcd'] },
      ),
    ),
    ...machines
      .filter(({ host }) => members.includes(host))
      .map(({ host }) =>
        stepOn(host, "Restore etcd's data", [restoreMember(rebuild, host, token)]),
      ),
  ];

  // What can fail for want of a package, an image or space comes before anything that runs is stopped.
  return [
    ...all
      .filter(isBlank)
      .map(({ host }) =>
        stepOn(host, 'Prepare the blank machine', [mark(host), ...prepare(model, host)]),
      ),
    ...members.map((host) => stepOn(host, 'Copy the snapshot', [uploadSnapshot(rebuild, host)])),
    ...rewrite(all.filter(isBlank)),
    ...rewrite(all.filter((found) => !isBlank(found))),
    ...external.map(({ host }) =>
      stepOn(
        host,
        'Start etcd',
        [
          { type: 'restart-unit', on: machineOf(host), unit: 'kubelet' },
          { type: 'run-bootstrap', on: machineOf(host) },
          waitForPod(model, host, 'etcd'),
        ],
        { isConcurrent: true },
      ),
    ),
    ...controlPlanes.map(({ host }) =>
      stepOn(
        host,
        'Start the control plane',
        [
          runPhase(host, 'control-plane all'),
          runPhase(host, 'kubelet-start'),
          waitForPod(model, host, 'kube-apiserver'),
        ],
        { isConcurrent: true },
      ),
    ),
    ...controlPlanes.map((found) =>
      stepOn(
        found.host,
        "Register the node, and upload today's settings",
        registerNode(rebuild, found),
      ),
    ),
    stepOn(undefined, 'Forget the control planes that are gone, and record the restored cluster', [
      ...tidyUp(rebuild, new Api(session.connections, machineOf(first))),
      {
        type: 'publish-endpoint',
        on: machineOf(first),
        to: apiUrlOf(model) ?? '',
        hasKubeadmProxy: hasKubeadmProxy(model),
      },
      task('store the folder', () =>
        store.finish(
          controlPlanes.map(({ host }) => machineOf(host)),
          cluster,
          false,
        ),
      ),
      ...all.map(({ host }) => recorder.finish(host)),
    ]),
  ];
}

function prepare({ version }: ClusterModel, host: Host): SingleAction[] {
  const on = machineOf(host);
  return [
    { type: 'copy-all-files', on },
    { type: 'run-bootstrap', on, onlyPrepares: true },
    ...when(host.node, {
      type: 'require-version',
      on,
      program: 'kubeadm',
      version: version?.text ?? '',
    }),
  ];
}
