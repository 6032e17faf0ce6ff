import { toYaml } from '../../src/core/yaml';
import { dist, KUBEADM_FILE } from './manifests';
import { cluster, init, join, kubelet, record, testRules } from './support';

const CLEAN = toYaml(init(), cluster());
const bomb = [...'abcdefghi']
  .map((name, level, names) => {
    const item = level === 0 ? 'x' : `*${names[level - 1]}`;
    return `${name}: &${name} [${Array(9).fill(item).join(',')}]\n`;
  })
  .join('');

testRules({
  'yaml-syntax': {
    fails: [
      [`${CLEAN}apiServer:\n\tcertSANs: []\n`, /not valid YAML.*spaces, not tabs/],
      [`\`\`\`yaml\n${CLEAN}\`\`\`\n`, /Markdown fences/, /Markdown fences/],
      [CLEAN.replace('kind: ', 'kind:\u00a0'), /non-breaking/],
      [`${CLEAN}clusterName: {{ name }}\n`, /looks like a template/],
      [`${CLEAN}<<<<<<< HEAD\na: 1\n=======\n`, /merge conflict/],
    ],
    passes: [CLEAN, { 'cluster.json': record(), 'hosts/a/etc/app/template.yaml': 'a: {{ b }}' }],
  },
  'file-limit': {
    fails: [
      [CLEAN + bomb, /aliases expand to more than the limit/],
      [`${CLEAN}a: ${'['.repeat(200)}${']'.repeat(200)}`, /deeper than the limit of 100/],
      [`${CLEAN}a: &a [*a]`, /limit/],
    ],
    passes: [`${CLEAN}apiServer: &shared {extraArgs: []}\nscheduler: {<<: *shared}\n`],
  },
  'duplicate-key': {
    fails: [[`${CLEAN}networking: {}\n`, /given twice/]],
    passes: [CLEAN],
  },
  'file-form': {
    fails: [
      [dist({ [`hosts/cp-1/${KUBEADM_FILE}`]: '' }), /^warning.*no kubeadm configuration.*cp-1/],
      [`# header\n---\n${CLEAN}`, /comments before the first "---"/],
      [`%YAML 1.1\n---\n${CLEAN}`, /a directive before/],
      [`${CLEAN}---\n# the end\n`, /holds only comments/],
      [`${CLEAN}---\n\n`, /holds only blank lines/],
      [CLEAN.replace('---', '...'), /ignores what follows/],
      [CLEAN.replaceAll('\n', '\r'), /lone CR/],
    ],
    passes: [
      `---\n${CLEAN}---\n`,
      `# header\n${CLEAN}...\n`,
      CLEAN.replace('---', '---\n--- # the cluster'),
      `# The kubelet reads this itself.\n---\n${toYaml(kubelet())}`,
    ],
  },
  'duplicate-document': {
    fails: [
      [[cluster(), cluster()], /^error.*ClusterConfiguration twice/],
      [[join(), join({ nodeRegistration: { name: 'b' } })], /^warning/],
    ],
    passes: [[init(), cluster(), join()]],
  },
  'foreign-document': {
    fails: [
      [[cluster(), { apiServer: {} }], /^error.*apiServer: This document has no apiVersion/],
      [[cluster(), { apiVersion: 'v1', kind: 'Namespace' }], /^warning.*Namespace/],
    ],
    passes: [[cluster(), kubelet()]],
  },
});
