import { unique } from '../../../core/collections';
import { Document } from '../../../model/read/value';
import { Change, Refused, Sync } from '../cluster-plan';
import { documentChanges } from './files';

const WORKLOAD_KINDS = ['DaemonSet', 'Deployment', 'StatefulSet'];

export interface ObjectChanges {
  readonly changes: Change[];
  readonly syncs: Sync[];
  /** The objects that left git, and that Argo CD will not prune. */
  readonly kept: Document[];
  readonly pruned: Document[];
  /** The objects that are refused, since a field that cannot change does. */
  readonly immutable: Document[];
  readonly refusals: Refused[];
}

/** What Argo CD will do when the manifests change from one list of objects to the other. */
export function compareObjects(before: Document[], after: Document[]): ObjectChanges {
  const [oldObjects, newObjects] = [before, after].map(
    (objects) => new Map(objects.map((object) => [`${object.group} ${titleOf(object)}`, object])),
  );
  const result: ObjectChanges = {
    changes: [],
    syncs: [],
    kept: [],
    pruned: [],
    immutable: [],
    refusals: [],
  };
  for (const key of unique([...newObjects.keys(), ...oldObjects.keys()])) {
    const [old, wanted] = [oldObjects.get(key), newObjects.get(key)];
    const document = (wanted ?? old) as Document;
    const object = titleOf(document);
    const changes = documentChanges(object, old, wanted);
    const changed = (field: string): boolean =>
      changes.some((change) => change.field?.startsWith(field));
    if (changes.length === 0) {
      continue;
    }
    changes.forEach((change) => result.changes.push(change));
    const isWorkload = WORKLOAD_KINDS.includes(document.kind);
    const action = wanted ? (old ? 'update' : 'create') : isGuarded(document) ? 'keep' : 'prune';
    const rollsPods = isWorkload && changed('spec.template') && !waitsForDeletion(document);
    result.syncs.push({ object, action, rollsPods });
    if (action === 'keep') {
      result.kept.push(document);
    } else if (action === 'prune') {
      result.pruned.push(document);
    }
    if (isWorkload && changed('spec.selector')) {
      result.immutable.push(document);
      result.refusals.push({
        id: 'selector',
        reason: `The selector of ${object} changes. It is immutable, so the sync would fail.`,
        safeRoute:
          'Keep the selector, and put new labels on the pods only. To change it all the same, delete the object with "kubectl delete --cascade=orphan", let Argo CD or apply create it again, and delete the old pods one at a time.',
      });
    }
    if (/RoleBinding$/.test(document.kind) && changed('roleRef')) {
      result.immutable.push(document);
      result.refusals.push({
        id: 'role-ref',
        reason: `The roleRef of ${object} changes. It is immutable, so the sync would fail.`,
        safeRoute: 'Give the binding a new name.',
      });
    }
  }
  return result;
}

export function titleOf({ kind, namespace, name = '' }: Document): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

function waitsForDeletion(workload: Document): boolean {
  return workload.get('spec', 'updateStrategy', 'type').string === 'OnDelete';
}

function isGuarded(object: Document): boolean {
  const options = object.get('metadata', 'annotations', 'argocd.argoproj.io/sync-options').string;
  return /\bPrune=false\b/.test(options ?? '');
}
