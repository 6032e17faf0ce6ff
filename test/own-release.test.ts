import * as fs from 'node:fs';
import { readOwnRelease } from '../projenrc/programs/own-release';
import { Project } from './support/project';

const OTHERS = [
  'kubelet',
  'kubectl',
  'kube-proxy',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
];

let project: Project;
beforeEach(() => (project = new Project()));
afterEach(() => project.remove());

function folderWith(answer: string, ...programs: string[]): string {
  fs.writeFileSync(project.path('kubeadm'), `#!/bin/sh\necho ${answer}\n`, { mode: 0o755 });
  programs.forEach((name) => project.write(name, ''));
  return project.root;
}

test("KUBERNETES_BIN has kubeadm's version, and may bring etcd", () => {
  const plain = readOwnRelease(folderWith('v1.38.0-alpha.3', ...OTHERS));
  expect(plain).toMatchObject({ version: '1.38.0-alpha.3', hasEtcd: false });
  const withEtcd = readOwnRelease(folderWith('v1.36.7', 'etcd', 'etcdctl', 'etcdutl'));
  expect(withEtcd).toMatchObject({ version: '1.36.7', hasEtcd: true });
  expect(withEtcd.programs).toContain(project.path('etcdutl'));
});

test.each<[string, string[], RegExp]>([
  ['v1.36.7', OTHERS.slice(1), /lacks kubelet\. Name the folder server\/bin/],
  ['v1.36.7', [...OTHERS, 'etcd'], /lacks etcdctl, etcdutl/],
  ['nonsense', OTHERS, /gives no release version: nonsense/],
])('a wrong folder is named, with the remedy (%#)', (answer, programs, message) => {
  expect(() => readOwnRelease(folderWith(answer, ...programs))).toThrow(message);
});
