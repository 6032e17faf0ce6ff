import { commandsOn, outline, planOf } from './support';

const OWN = { dns: { configMapName: 'coredns-config' } };
const HAND_BACK = 'cp-1: Hand CoreDNS back to kubeadm, with its default Corefile';

test.each([true, false])(
  'a take-over tells kubeadm, and restarts and deletes nothing (initialized: %s)',
  (initialized) => {
    const plan = planOf({ initialized }, { dns: {} });
    expect(outline(plan)[0]).toBe('cp-1: Upload kubeadm-config');
    expect(plan.steps.flatMap(({ restarts }) => restarts)).toEqual([]);
    expect(plan.steps.flatMap(({ commands }) => commands).join()).not.toMatch(
      /addon coredns|kubectl delete/,
    );
    expect(plan.notes.join()).toContain('move the edits');
    expect(plan.notUnderstood).toEqual([]);
  },
);

test.each(['1.30.3', '1.33.4'])(
  'on %s, kubeadm gets it back last, and only the budget goes',
  (kubernetesVersion) => {
    const plan = planOf({ kubernetesVersion, dns: {} }, { dns: undefined });
    expect(outline(plan).slice(-2)).toEqual([
      HAND_BACK,
      'Delete what Argo CD is told never to prune: PodDisruptionBudget kube-system/coredns',
    ]);
    expect(commandsOn(plan, 'cp-1').match(/delete .*configmap\/coredns|addon coredns/g)).toEqual([
      expect.stringContaining('configmap/coredns'),
      'addon coredns',
    ]);
  },
);

test('for a DNS of your own, it is deleted', () => {
  const plan = planOf(
    { dns: {} },
    { dns: undefined, kubeadm: { skipInitPhases: ['addon/coredns'] } },
  );
  expect(outline(plan)).not.toContain(HAND_BACK);
  expect(commandsOn(plan, null)).toContain('deployment.apps/coredns');
});

test.each([{}, { dns: {} }])(
  "another ConfigMap's name deletes the one that kubeadm goes by, from %j",
  (before) => {
    expect(commandsOn(planOf(before, OWN), null)).toContain(
      'delete -n kube-system configmap/coredns ',
    );
  },
);

test.each([
  ['1.30.3', '1.30.4', OWN],
  ['1.33.4', '1.33.5', { dns: {} }],
])("an upgrade from %s to %s passes kubeadm's checks of CoreDNS", (from, to, dns) => {
  const plan = planOf({ kubernetesVersion: from, ...dns }, { kubernetesVersion: to });
  expect(commandsOn(plan, 'cp-1')).toContain('CoreDNSUnsupportedPlugins,CoreDNSMigration');
});

test("a new mirror does not bring kubeadm's back where its API has no dns.disabled", () => {
  const plan = planOf(
    { kubernetesVersion: '1.30.3', dns: {} },
    { imageMirror: 'mirror.example.com' },
  );
  expect(commandsOn(plan, 'cp-1')).toContain('upload-config');
  expect(commandsOn(plan, 'cp-1')).not.toContain('addon coredns');
});
