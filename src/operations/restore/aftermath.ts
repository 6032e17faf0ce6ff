import { shellWords } from '../../core/shell';
import { listed } from '../../core/wording';
import { apiUrlOf } from '../../model/endpoint';
import { DEFAULT_PATH, SYSTEM_NAMESPACE, TAINT_KEY } from '../../upstream/defaults';
import { applyManifestsTask } from '../apply/add-ons';
import { Step, stepOn, task } from '../apply/step';
import { when } from '../plan/actions/action';
import { machineOf } from '../plan/actions/ssh';
import { Api } from '../remote/api';
import { Found, foundAs, Survey } from '../remote/survey';

/** What the restored data has wrong about today: its nodes, its manifests and perhaps its tokens. */
export function aftermathSteps(survey: Survey, api: Api, hasNewKeys: boolean): Step[] {
  const { cluster, nodes = [], foreignNodes } = survey;
  const to = apiUrlOf(cluster.model) ?? '';
  const lost = nodes
    .filter(({ name, labels }) => TAINT_KEY.controlPlane in labels && foreignNodes.includes(name))
    .map(({ name }) => name);
  const manifests = task(
    'apply the manifests',
    async () => (await api.isSyncedByArgoCd(cluster)) || applyManifestsTask(cluster, api).run(),
  );
  // A kubelet registers only when it starts, and its node may be younger than the snapshot.
  const reconnect = ({ host, facts }: Found): Step => {
    const [on, from = to] = [machineOf(host), facts?.nodeServer];
    return stepOn(
      host,
      'Restart the kubelet',
      [
        ...when(from !== to, {
          type: 'move-kubeconfigs',
          on,
          from,
          to,
          paths: [DEFAULT_PATH.kubeletKubeconfig],
        }),
        { type: 'restart-unit', on, unit: 'kubelet' },
      ],
      { subject: { host, effect: 'restart' } },
    );
  };
  const kubectlStep = (title: string, command: string): Step =>
    stepOn(undefined, title, [task('run kubectl', () => api.kubectl(command))]);
  return [
    ...(lost.length > 0
      ? [
          kubectlStep(
            `Delete the Nodes of ${listed(lost)}`,
            `delete nodes --ignore-not-found ${shellWords(lost)}`,
          ),
        ]
      : []),
    stepOn(undefined, "Apply today's manifests, unless Argo CD tracks them", [manifests]),
    ...foundAs(survey, 'worker', 'pool')
      .filter(({ standing }) => standing === 'member')
      .map(reconnect),
    ...(hasNewKeys
      ? [
          kubectlStep(
            `Replace the pods of ${SYSTEM_NAMESPACE}, whose tokens no longer work`,
            `-n ${SYSTEM_NAMESPACE} delete pods --selector 'tier!=control-plane' --wait=false`,
          ),
        ]
      : []),
  ];
}
