// An address says nothing of who answers there: a dead node's goes to the next machine, which may
// even be of another cluster. So what wipes a machine, or gives it an identity, first asks it.
import { shellWord, shellWords } from '../../../core/shell';
import { ETCD_MANIFEST, HOST_PATH, STOPPED_ETCD_MANIFEST } from '../../../model/host-paths';
import { DEFAULT_PATH } from '../../../upstream/defaults';
import { asRootOn, indented, Machine, nodeWord, remoteWord, ssh } from './ssh';

/** What only the described machine has. */
export type Identity =
  /** Its kubelet's certificate has the node's name, and it trusts the CA that `witness` does. */
  | { readonly kind: 'node'; readonly witness?: Machine }
  | {
      readonly kind: 'member';
      readonly name: string;
      readonly caFile?: string;
      readonly witness?: Machine;
    };

const KUBECONFIG = DEFAULT_PATH.kubeletKubeconfig;
export const kubeconfigField = (name: string): string => `sed -n "s/^ *${name}: //p" ${KUBECONFIG}`;

/** A machine that has not joined, or has been reset, is known by the files that it was given. */
const IS_NODE = [
  'is_it() {',
  `  [ -e ${KUBECONFIG} ] || { grep -qsE "^  name: \\W?$name\\W?$" ${HOST_PATH.kubeadmConfig}; return; }`,
  `  grep -qF "$ca" ${KUBECONFIG} &&`,
  `    { cat /dev/null $(${kubeconfigField('client-certificate')}); ${kubeconfigField('client-certificate-data')} | base64 -d; } |`,
  '    openssl x509 -noout -subject | grep -qE "system:node:$name(,|$)"',
  '}',
];

/** Ends the warning about a machine that could not be reset. */
export const STAYS_OFF = 'stays off';

/** Runs lines on a machine, unless it is dead or another one has its address now. */
export function sshIfSame(on: Machine, identity: Identity, ...lines: string[]): string[] {
  const stranger = 'another machine has the address of $name, and is left alone';
  const [ask, command] = asking(on, identity, [
    `is_it || { echo "${stranger}: make sure that $name ${STAYS_OFF}"; exit; }`,
    ...lines,
  ]);
  const unreachable = `echo ${nodeWord(on)} cannot be reached and was not reset: make sure that it ${STAYS_OFF}`;
  return [ask, `${command} || { [ $? = 255 ] && ${unreachable}; }`];
}

/** Fails on a machine that is a node already, of this cluster or another, unless it is this one. */
export function requireVacant(on: Machine, identity: Identity): string[] {
  const complaint = 'this machine is another node already. Check the address of $name';
  return asking(on, identity, [
    `[ ! -e ${KUBECONFIG} ] || is_it || { echo "${complaint}" >&2; exit 1; }`,
  ]);
}

/** Fails if another machine answers for one of these. One that is down fails its own step, later. */
export function requireSame(machines: readonly Machine[], identity: Identity): string[] {
  const complaint = 'another machine has the address of $name. Check the address';
  const lines = [`is_it || { echo "${complaint}" >&2; exit 1; }`];
  const [ask, command] = asking({ ...machines[0], named: undefined }, identity, lines);
  const pairs = shellWords(machines.map(({ named }) => `${named?.node}=${named?.address}`));
  const body = ['node=${pair%=*} address=${pair#*=}', `${command} || [ $? = 255 ]`];
  return [ask, `for pair in ${pairs}; do\n${indented(body)}\ndone`];
}

function asking(on: Machine, identity: Identity, lines: string[]): [string, string] {
  const { name, printCa, isIt } = questionsFor(on, identity);
  const script = asRootOn(on, ['read -r name ca', ...isIt, ...lines]);
  return [
    identity.witness && printCa ? `ca=$(${ssh(identity.witness, printCa)})` : 'ca=',
    `ssh -o ConnectTimeout=10 ${script} <<<${name}" $ca"`,
  ];
}

function questionsFor(
  on: Machine,
  identity: Identity,
): { name: string; printCa?: string; isIt: string[] } {
  if (identity.kind === 'node') {
    return {
      name: nodeWord(on),
      printCa: kubeconfigField('certificate-authority-data'),
      isIt: IS_NODE,
    };
  }
  const printCa = identity.caFile && `cksum <${remoteWord(identity.caFile)}`;
  const hasName = `grep -qsE -e "--name=$name\\W?$" ${ETCD_MANIFEST} ${STOPPED_ETCD_MANIFEST}`;
  const hasCa = printCa ? ` && { [ -z "$ca" ] || [ "$(${printCa})" = "$ca" ]; }` : '';
  return { name: shellWord(identity.name), printCa, isIt: [`is_it() { ${hasName}${hasCa}; }`] };
}
