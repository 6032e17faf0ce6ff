import { errorAt, InputError } from '../../core/errors';
import { Dialogue } from '../../core/io';
import { listed } from '../../core/wording';
import { kmsProvidersOf } from '../../model/encryption';
import { Member } from '../../model/etcd-member';
import { HOST_PATH } from '../../model/host-paths';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { adoptionNeeded } from '../apply/checks';
import { converge } from '../apply/converge';
import { refuseFor, requireAnswers } from '../apply/refuse';
import { reviewOf } from '../apply/review';
import { Runner } from '../apply/runner';
import { Session, SessionOptions } from '../apply/session';
import { surveyOnceUp } from '../apply/settled-survey';
import { emptyPlan, namesOf } from '../plan/cluster-plan';
import { openCluster } from '../remote/cluster';
import { encryptionKeysIn, lostEncryptionKeys, unsavedKeys } from '../remote/keys';
import { RenderedHosts } from '../remote/rendered';
import { sharedKeysOn } from '../remote/shared-keys';
import { foundAs, isInCluster, Survey } from '../remote/survey';
import { newSharedKeys, SharedKeys, sharedKeysOf } from '../secrets/shared-keys';
import { checkedSnapshot, Snapshot } from './snapshot';
import { rebuildSteps } from './steps';

export interface RestoreOptions extends SessionOptions {
  readonly snapshot?: string;
  readonly adopt?: boolean;
}

const ADVICE = 'Fix the cause, and run restore again.';

/** Rebuilds the control planes and etcd from a snapshot and the secrets file, on whichever machines the folder describes. */
export async function restore(
  path: string,
  options: RestoreOptions,
  dialogue: Dialogue,
): Promise<void> {
  const cluster = openCluster(path);
  checkTopology(cluster, options.snapshot);
  await Session.during(cluster, options, dialogue, async (session) => {
    const rendered = await RenderedHosts.of(cluster, session.secrets);
    const snapshot =
      options.snapshot === undefined
        ? undefined
        : await checkedSnapshot(options.snapshot, session.secrets);
    const survey = await session.survey(cluster, {});
    checkMachines(survey, rendered, snapshot);
    refuseFor(options.adopt ? [] : adoptionNeeded(survey));
    const { keys, areNew } = await sharedKeysFor(session, survey);
    const steps = rebuildSteps({ session, survey, keys, hasNewKeys: areNew, snapshot });
    const notes = notesFor(survey, rendered, snapshot, areNew);
    session.say(...reviewOf({ ...emptyPlan(cluster.record.name, 'changed'), notes }, steps));
    if (!(await session.confirm(`Restore the cluster "${cluster.record.name}"?`))) {
      return;
    }
    const [first] = cluster.model.hostsWithRole('control-plane');
    await new Runner(session, rendered, first, ADVICE).run(steps);

    // Only now can the Nodes be listed, and with them the pools' machines.
    session.say(
      'The data and the control planes are back. If the rest stops, go on with apply: another restore would lose what is written from now on.',
    );
    const restored = await surveyOnceUp(session, cluster, {});
    const replace = foundAs(restored, 'worker')
      .filter(({ standing }) => standing === 'blank')
      .map(({ host }) => host.name);
    await converge(session, restored, rendered, { ...options, replace, followsRestore: true });
  });
}

function checkTopology(cluster: ClusterFolder, snapshot: string | undefined): void {
  const { etcdTopology, members } = cluster.model;
  if (etcdTopology === 'stacked' && snapshot === undefined) {
    throw new InputError(
      'the control planes hold the data of this cluster, so --snapshot must name a snapshot of etcd.',
    );
  }
  if (etcdTopology === 'unmanaged' && snapshot !== undefined) {
    throw new InputError(
      "this cluster's etcd is your own. Restore that yourself, and then run restore without --snapshot.",
    );
  }
  const unaddressed = members.filter(
    (host) => !new Member(cluster.model, host).advertisedPeerUrls[0].host,
  );
  if (unaddressed.length > 0 && snapshot !== undefined) {
    throw errorAt(
      cluster.show(),
      `etcd's members must know each other, and ${namesOf(unaddressed)} have no address. Give each its address.`,
    );
  }
}

function checkMachines(
  survey: Survey,
  rendered: RenderedHosts,
  snapshot: Snapshot | undefined,
): void {
  const { version } = survey.cluster.model;
  const machines = foundAs(survey, 'control-plane', 'etcd');
  requireAnswers(
    machines,
    'Every control plane and etcd member of the description must answer. Bring up a blank machine for it, or take it out of the description.',
  );
  refuseFor(
    machines.flatMap((found) => {
      const { host, facts, standing } = found;
      const running = facts?.kubeletVersion?.text;
      const hasOtherVersion =
        running !== undefined &&
        running !== version?.text &&
        (standing === 'member' || !host.files.has(HOST_PATH.installPackages));
      return [
        ...(hasOtherVersion
          ? [
              `${host.name} has Kubernetes ${running}, and the description says ${version?.text}. Describe that version, or bring up a blank machine.`,
            ]
          : []),
        ...(!snapshot && host.role === 'etcd' && standing !== 'member'
          ? [`${host.name} has no data. Name a snapshot with --snapshot.`]
          : []),
        ...lostEncryptionKeys(
          found,
          rendered.encryptionConfigOf(host),
          new Set(
            [...encryptionKeysIn(facts?.encryptionConfig ?? '').keys()].filter(
              (name) => snapshot && !snapshot.keyNames.includes(name),
            ),
          ),
        ),
      ];
    }),
  );
}

/** The shared keys come from a surviving control plane or the secrets file. Those that neither has are made. */
async function sharedKeysFor(
  { connections, secrets }: Session,
  survey: Survey,
): Promise<{ keys: SharedKeys; areNew: boolean }> {
  const { model } = survey.cluster;
  const holders = foundAs(survey, 'control-plane').filter(
    (found) => isInCluster(found) && found.facts?.texts.has(`${model.certificatesDir}/sa.pub`),
  );
  const hasMadeKeys = survey.machines.some(({ facts }) => facts?.record?.restoring === 'new-keys');
  const survivor = hasMadeKeys && secrets.serviceAccountKey ? undefined : holders[0];
  if (survivor && secrets.serviceAccountKey && unsavedKeys(survivor, model, secrets).length > 0) {
    refuseFor([
      `${survivor.host.name} has another service-account key or front-proxy CA than ${secrets.place}. If it was in the cluster when the snapshot was taken, its keys are right: run "cdk8s-kubeadm secrets" with --fetch-keys. If it has created a cluster of its own since, bring up a blank machine, without user data.`,
    ]);
  }
  const saved = Object.entries(sharedKeysOf(secrets)).filter(([, text]) => text !== undefined);
  const known = {
    ...Object.fromEntries(saved),
    ...(survivor && (await sharedKeysOn(connections, model, survivor.host))),
  };
  const all = Object.entries({ ...(await newSharedKeys()), ...known });
  const keys = Object.fromEntries(
    all.filter(([name]) => model.etcdTopology === 'stacked' || !name.startsWith('etcd/')),
  );
  const needed = ['ca.key', ...(model.etcdTopology === 'stacked' ? ['etcd/ca.key'] : [])].filter(
    (name) => !keys[name],
  );
  refuseFor(
    needed.map(
      (name) =>
        `${secrets.place} lacks the key of the ${name === 'ca.key' ? 'cluster' : 'etcd'} CA, and no control plane is left that has it. Add it from a backup of ${model.certificatesDir}.`,
    ),
  );
  return { keys, areNew: !secrets.serviceAccountKey && (!survivor || hasMadeKeys) };
}

function notesFor(
  survey: Survey,
  rendered: RenderedHosts,
  snapshot: Snapshot | undefined,
  hasNewKeys: boolean,
): string[] {
  const [first] = survey.cluster.model.hostsWithRole('control-plane');
  const configured = encryptionKeysIn(rendered.encryptionConfigOf(first) ?? '');
  const plugins = kmsProvidersOf(survey.cluster.model).map(({ name }) => name);
  const unknown =
    snapshot?.keyNames.filter((name) => !configured.has(name) && !plugins.includes(name)) ?? [];
  return [
    snapshot &&
      `The cluster goes back to ${snapshot.path}, and forgets all that happened since. A surviving member's data stays in its data folder, as member.before-<time>.`,
    snapshot &&
      survey.api &&
      'The API answers now. If only one machine is lost, "apply --replace" brings it back and loses nothing.',
    unknown.length > 0 &&
      `The snapshot holds data that is encrypted with ${listed(unknown)}, which the description lacks. Unless that is only history, add it to security.encryption.keys first: the API servers cannot read it otherwise.`,
    hasNewKeys &&
      `The secrets file has no service-account key, so a new one is made and every existing token stops working. The pods of ${SYSTEM_NAMESPACE} are replaced. Restart the others, and run "cdk8s-kubeadm secrets" with --fetch-keys.`,
    'Afterwards the workers and the manifests are brought up to date, as by apply.',
  ].flatMap((note) => note || []);
}
