import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { condaBin, PACKAGED_VERSIONS } from '../programs/install';
import { runIsolated } from '../programs/isolated';

const RELEASES = new Map(PACKAGED_VERSIONS.map((text) => [Number(text.split('.')[1]), text]));

export const BINARY_MINORS = [...RELEASES.keys()];

/** The release whose binaries are read for a minor, if there is one. */
export function releaseOf(minor: number): string | undefined {
  return RELEASES.get(minor);
}

/** The minor itself if it has binaries, or else the closest one that has. */
export function nearestBinaryMinor(minor: number): number {
  return BINARY_MINORS.reduce((a, b) => (Math.abs(b - minor) < Math.abs(a - minor) ? b : a));
}

export function binaryOf(minor: number, program: string): string {
  return path.join(condaBin(`kubernetes-server=${RELEASES.get(minor)}`), program);
}

export interface RecordedList {
  readonly status: 'complete' | 'partial';
  readonly removed?: string[];
}

export interface RecordedNames extends RecordedList {
  readonly names: string[];
}

export interface RecordedGates extends RecordedList {
  readonly values: Record<string, { default: boolean; locked: boolean }>;
}

/** What was read from upstream's source code. docs/reference/versions.md says how, and how well. */
export interface RecordedMinor {
  /** The minor whose lists stand in for those that this one lacks. */
  readonly otherwiseAs?: number;
  readonly flags?: Record<string, RecordedNames>;
  readonly admissionPlugins?: RecordedNames;
  readonly featureGates: RecordedGates;
  /** By kind: dotted paths, against the nearest binary. */
  readonly configFields?: Record<string, RecordedList & { added: string[] }>;
}

export function recorded(minor: number): RecordedMinor {
  const own = readData<RecordedMinor>(`1.${minor}.json`);
  return own.otherwiseAs ? { ...recorded(own.otherwiseAs), ...own } : own;
}

export function readData<T>(file: string): T {
  return JSON.parse(readFileSync(path.join(__dirname, 'data', file), 'utf8'));
}

/** All that a program prints. It has no network, and none of root's rights. */
export function outputOf(program: string, args: string[]): string {
  const { status, output } = runIsolated(program, args, { unprivileged: true });
  if (status === null) {
    throw new Error(`${program} ${args.join(' ')} did not end:\n${output}`);
  }
  return output;
}

const helps = new Map<string, string>();

export function helpOf(minor: number, program: string): string {
  const binary = binaryOf(minor, program);
  const args = program === 'kubeadm' ? ['init', '--help'] : ['--help'];
  helps.set(binary, helps.get(binary) ?? outputOf(binary, args));
  return helps.get(binary)!;
}
