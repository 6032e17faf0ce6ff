// Shell that reaches a host's static pods, for the hosts' own scripts and for plans.
import { hostPort } from '../core/address';
import { DEFAULT_PATH, PORT } from '../upstream/defaults';
import { Host } from './host';

/** The kernel keeps this much of a program's name. */
const PROCESS_NAME_LENGTH = 15;

/** With a process name, it prints the id of the pod's process, and not that of a namesake in a workload's pod. */
export const FIND_PROCESS = 'pgrep -ox --ns 1 --nslist net';

export function processNameOf(program: string): string {
  return program.slice(0, PROCESS_NAME_LENGTH);
}

export interface ApiServer {
  /** Without one, it is asked on loopback. */
  readonly address?: string;
  readonly port: number;
}

export function apiServerOf({ node }: Host): ApiServer {
  return { address: node?.advertised?.ip.text, port: node?.bindPort ?? PORT.apiServer };
}

/** kubectl as the admin, for this one API server and not for the endpoint. */
export function kubectlFor({ address, port }: ApiServer, quote: (word: string) => string): string {
  const server = quote(`https://${hostPort(address ?? '127.0.0.1', port)}`);
  const name = address ? '' : ' --tls-server-name kubernetes';
  return `kubectl --kubeconfig ${DEFAULT_PATH.adminKubeconfig} --server ${server}${name}`;
}
