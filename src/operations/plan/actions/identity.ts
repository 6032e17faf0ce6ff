// A dead node's address may go to another machine, even one of another cluster. So an action that
// wipes a machine, or joins it, first checks which machine answers.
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
  const [readCa, command] = withIdentityCheck(on, identity, [
    `is_it || { echo "${stranger}: make sure that $name ${STAYS_OFF}"; exit; }`,
    ...lines,
  ]);
  const unreachable = `echo ${nodeWord(on)} cannot be reached and was not reset: make sure that it ${STAYS_OFF}`;
  return [readCa, `${command} || { [ $? = 255 ] && ${unreachable}; }`];
}

/** Fails on a machine that is a node already, of this cluster or another, unless it is this one. */
export function requireVacant(on: Machine, identity: Identity): string[] {
  const complaint = 'this machine is another node already. Check the address of $name';
  return withIdentityCheck(on, identity, [
    `[ ! -e ${KUBECONFIG} ] || is_it || { echo "${complaint}" >&2; exit 1; }`,
  ]);
}

/** Fails if another machine answers for one of these. One that is down fails its own step, later. */
export function requireSame(machines: readonly Machine[], identity: Identity): string[] {
  const complaint = 'another machine has the address of $name. Check the address';
  const lines = [`is_it || { echo "${complaint}" >&2; exit 1; }`];
  const [readCa, command] = withIdentityCheck(
    { ...machines[0], named: undefined },
    identity,
    lines,
  );
  const pairs = shellWords(machines.map(({ named }) => `${named?.node}=${named?.address}`));
  const body = ['node=${pair%=*} address=${pair#*=}', `${command} || [ $? = 255 ]`];
  return [readCa, `for pair in ${pairs}; do\n${indented(body)}\ndone`];
}

/** Two commands: one reads the CA from the witness, and one runs `lines` with `is_it` defined. */
function withIdentityCheck(on: Machine, identity: Identity, lines: string[]): [string, string] {
  const { name, printCa, isIt } = checkFor(on, identity);
  const script = asRootOn(on, ['read -r name ca', ...isIt, ...lines]);
  return [
    identity.witness && printCa ? `ca=$(${ssh(identity.witness, printCa)})` : 'ca=',
    `ssh -o ConnectTimeout=10 ${script} <<<${name}" $ca"`,
  ];
}

function checkFor(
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
