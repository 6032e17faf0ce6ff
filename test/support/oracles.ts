// The real programs as judges. Each returns what the program objects to, or '' if it accepts.
import * as fs from 'node:fs';
import * as path from 'node:path';
import { kubernetesBin } from '../../projenrc/programs/install';
import { runIsolated, scratchFolder } from '../../projenrc/programs/isolated';

/** The kubelet and kube-proxy only log an unknown field, and carry on. */
const LENIENT = /lenient decoding|strict decoding error/;

export function kubeadmObjection(version: string, config: string): string {
  return withConfig(config, (file) => {
    const args = ['config', 'validate', '--config', file];
    const { status, output } = runIsolated(programOf(version, 'kubeadm'), args);
    return status === 0 && !/unknown field|Ignored/.test(output) ? '' : `${status}: ${output}`;
  });
}

/** A kubelet that accepts its config and flags gets as far as the missing kubeconfig. */
export function kubeletObjection(version: string, config: string, flags: string[] = []): string {
  return withConfig(config, (file, folder) => {
    // The client CA is a file of the node, which this machine lacks.
    const own = [`--root-dir=${folder}/root`, `--cert-dir=${folder}/pki`, '--client-ca-file='];
    const args = [...flags, `--config=${file}`, ...own, '--kubeconfig=/nonexistent'];
    const { status, output } = runIsolated(programOf(version, 'kubelet'), args, {
      unprivileged: true,
    });
    const accepted = /(invalid|unable to load) kubeconfig/.test(output) && !LENIENT.test(output);
    return accepted ? '' : `${status}: ${output}`;
  });
}

export function kubeProxyObjection(version: string, config: string, flags: string[] = []): string {
  return withConfig(config, (file, folder) => {
    const args = [...flags, `--config=${file}`, `--write-config-to=${folder}/out.yaml`];
    const { status, output } = runIsolated(programOf(version, 'kube-proxy'), args, {
      unprivileged: true,
    });
    return status === 0 && !LENIENT.test(output) ? '' : `${status}: ${output}`;
  });
}

export function programOf(version: string, name: string): string {
  return path.join(kubernetesBin(version), name);
}

function withConfig(
  config: string,
  reportPerVersion: (file: string, folder: string) => string,
): string {
  const folder = scratchFolder();
  try {
    fs.writeFileSync(path.join(folder, 'config.yaml'), config);
    return reportPerVersion(path.join(folder, 'config.yaml'), folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
