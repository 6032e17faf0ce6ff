import { parseVersion } from '../../../src/core/version';
import { factsOf } from '../../../src/upstream/minors';
import { apiServerFiles, schedulerFile } from '../../support/config-files';
import {
  CONFIG_FOLDER,
  joinDocument,
  Program,
  setFlag,
  Trial,
  validTrial,
} from '../../support/trial';
import { fieldSettings, flagSettings, Setting } from './settings';
import { Dice, misspell, valueFor } from './values';

export interface Mutation {
  readonly trial: Trial;
  readonly kind: 'unknown name' | 'malformed value' | 'well-formed value';
  readonly description: string;
  /** What was changed: `--flag`, or the path of a field with no list indexes, as it was written. */
  readonly settings: string[];
}

/** An API server takes seconds to start, and the others a fraction of one. */
const COUNTS: Record<Program, number> = {
  'kube-apiserver': 36,
  'kube-scheduler': 30,
  'kube-controller-manager': 50,
  kubelet: 90,
  'kube-proxy': 50,
  etcd: 44,
  kubeadm: 40,
};

/** Changes to a valid cluster, drawn at random. */
export function mutations(version: string, seed: number, counts = COUNTS): Mutation[] {
  const dice = new Dice(seed);
  return (Object.entries(counts) as [Program, number][]).flatMap(([program, count]) => {
    const flags = flagSettings(program, version);
    const settings = [...flags, ...fieldSettings(program, version, flags)];
    return Array.from({ length: count }, () => {
      const trial = validTrial(program, version);
      const files = filesOf(trial);
      return Object.keys(files).length > 0 && dice.chance(0.25)
        ? mutateFile(trial, files, dice)
        : mutateSettings(trial, settings, dice);
    });
  });
}

function mutateSettings(trial: Trial, settings: Setting[], dice: Dice): Mutation {
  // Two thirds of all settings are switches and numbers, which would crowd out the richer ones.
  const [one, another] = [dice.pick(settings), dice.pick(settings)];
  const first = /^(bool|u?int)/.test(one.type) ? another : one;
  const unknown = dice.chance(0.08);
  // Settings whose names begin alike are the ones that depend on or exclude one another.
  const related = settings.filter(
    ({ name, kind }) =>
      name !== first.name && kind === first.kind && name.startsWith(first.name.slice(0, 6)),
  );
  const chosen = related.length > 0 && dice.chance(0.3) ? [first, dice.pick(related)] : [first];
  const changes = chosen.map((setting) => {
    const { value, malformed } = valueFor(setting, dice);
    const rename = (name: string) => (unknown && setting === first ? misspell(name, dice) : name);
    let name: string;
    let written: string;
    if (setting.path) {
      const [head, ...rest] = setting.path;
      const steps = [rename(head as string), ...rest];
      setAt((trial.documents[setting.kind!] ??= joinDocument(trial)), steps, value);
      name = `${setting.kind} ${steps.join('.')}`;
      written = steps[0] === head ? withoutIndexes(steps) : `${steps[0]}`;
    } else {
      written = name = `--${rename(setting.name)}`;
      setFlag(trial, name.slice(2), String(value));
    }
    return { malformed, written, text: `${name}=${JSON.stringify(value)}` };
  });
  if (trial.documents.JoinConfiguration) {
    // kubeadm takes a file for init or one for join.
    (trial as any).documents = { JoinConfiguration: trial.documents.JoinConfiguration };
  }
  const malformed = changes.some((change) => change.malformed);
  const kind = unknown ? 'unknown name' : malformed ? 'malformed value' : 'well-formed value';
  const description = changes.map((change) => change.text).join(' ');
  return { trial, kind, description, settings: changes.map(({ written }) => written) };
}

function filesOf({ program, version }: Trial): Record<string, any> {
  if (program !== 'kube-apiserver') {
    return program === 'kube-scheduler' ? { config: schedulerFile() } : {};
  }
  const structured = factsOf(parseVersion(version)!).structuredAuthenticationApi !== undefined;
  const files = Object.entries(apiServerFiles());
  return Object.fromEntries(files.filter(([flag]) => structured || !flag.startsWith('auth')));
}

/** Changes, drops, misspells or repeats one part of a file that a flag names. */
function mutateFile(trial: Trial, files: Record<string, any>, dice: Dice): Mutation {
  const flag = dice.pick(Object.keys(files));
  const document = files[flag];
  trial.files[`${CONFIG_FOLDER}/file.yaml`] = document;
  setFlag(trial, flag, `${CONFIG_FOLDER}/file.yaml`);
  if (flag.startsWith('admission')) {
    setFlag(trial, 'enable-admission-plugins', 'NodeRestriction,EventRateLimit');
  }
  const [owner, key, where] = dice.pick(partsOf(document, flag));
  const old = owner[key];
  let kind: Mutation['kind'] = 'well-formed value';
  let change: string;
  const path = where.split('.').slice(1);
  const settings = [withoutIndexes(path)];
  if (typeof old !== 'object' && dice.chance(0.7)) {
    const type =
      typeof old === 'string'
        ? /^\d+s$/.test(old)
          ? 'duration'
          : 'string'
        : typeof old === 'number'
          ? 'int'
          : 'bool';
    const { value, malformed } = valueFor({ name: key, type, help: `"${old}"` }, dice);
    kind = malformed ? 'malformed value' : kind;
    change = `=${JSON.stringify((owner[key] = value))}`;
  } else if (Array.isArray(owner)) {
    owner.push(old);
    change = ' repeated';
  } else {
    delete owner[key];
    change = ' dropped';
    if (dice.chance(0.4)) {
      const slip = misspell(key, dice);
      [owner[slip], kind, change] = [old, 'unknown name', ` as ${slip}`];
      settings.push(withoutIndexes([...path.slice(0, -1), slip]));
    }
  }
  return { trial, kind, description: where + change, settings };
}

function withoutIndexes(path: readonly (string | number)[]): string {
  return path.filter((step) => !/^\d+$/.test(`${step}`)).join('.');
}

function partsOf(owner: any, where: string): [any, string, string][] {
  return Object.entries(owner).flatMap(([key, value]): [any, string, string][] => [
    [owner, key, `${where}.${key}`],
    ...(typeof value === 'object' ? partsOf(value, `${where}.${key}`) : []),
  ]);
}

function setAt(owner: any, [step, ...rest]: (string | number)[], value: unknown): void {
  if (rest.length === 0) {
    owner[step] = value;
  } else {
    setAt((owner[step] ??= rest[0] === 0 ? [] : {}), rest, value);
  }
}
