import { Construct } from 'constructs';
import { unique } from '../../core/collections';
import { requireList, requireMatch } from '../../core/errors';
import { Flags, requireFlags } from '../../core/flags';
import { markdownCode } from '../../core/markdown';
import { MARKER } from '../../core/marker';
import { isHostPath, requireHostPath } from '../../core/paths';
import { assemblyOf } from '../../synth/assemblies';
import { ConfigDocument, LazyDocument } from '../../synth/document';
import { HostDraft } from '../../synth/host/draft';
import { FileSpec } from '../../synth/host/file';
import { DeclaredHost } from '../../synth/host/host';
import { BootstrapStep } from '../../synth/host/script';
import { addUnit, addWatcher, AT_BOOT, unitPath, watcherFiles } from '../../synth/host/systemd';
import { requirePlace, requireProps } from '../../synth/options/check';
import { requireEndpoint } from '../../upstream/api-endpoint';
import { DEFAULT_PATH } from '../../upstream/defaults';
import { requireKubernetesVersion } from '../../upstream/minors';
import { kubeconfigFor, kubeProxyConfig } from './config';
import {
  addProxyCertificate,
  CERTIFICATE,
  clusterCaOn,
  Credentials,
  credentialsOf,
} from './credentials';
import { KubeProxyServiceOptions } from './options';

const UNIT = 'kube-proxy.service';
const CONFIG = '/etc/kubernetes/kube-proxy.yaml';
const KUBECONFIG = '/etc/kubernetes/kube-proxy.conf';
const ENVIRONMENT = '/etc/default/kube-proxy';
const OWN_FILES = [unitPath(UNIT), CONFIG, KUBECONFIG, ENVIRONMENT];

/** Properties of `KubeProxyService`. */
export interface KubeProxyServiceProps extends KubeProxyServiceOptions {
  /** The full version of the kube-proxy program, such as `1.36.7`. */
  readonly kubernetesVersion: string;
  /** The host and port at which every node reaches the API. */
  readonly controlPlaneEndpoint: string;
  /** The range of pod addresses, or one per family with the primary first. */
  readonly podCidrs: string[];
  /**
   * The names of the nodes that run it.
   *
   * @default - every node and pool of the enclosing chart or, if it has none, the id of this construct
   */
  readonly hosts?: string[];
}

/** kube-proxy as a systemd unit, with its environment file, config and kubeconfig. */
export class KubeProxyService extends Construct {
  /** The KubeProxyConfiguration, for patches. */
  public readonly configuration: ConfigDocument;
  private readonly binary: string;
  private readonly flags: Flags;
  private readonly credentials?: Credentials;

  private readonly props: KubeProxyServiceProps;

  constructor(scope: Construct, id: string, props: KubeProxyServiceProps) {
    super(...requirePlace('KubeProxyService', scope, id));
    this.props = props = requireProps(this, 'KubeProxyServiceProps', props);
    const assembly = assemblyOf(this);
    const version = requireKubernetesVersion(this, 'kubernetesVersion', props.kubernetesVersion);
    const config = kubeProxyConfig(this, props, version, KUBECONFIG);
    this.configuration = new LazyDocument(this, () => config);
    this.binary = requireHostPath(
      this,
      'binaryPath',
      props.binaryPath ?? '/usr/local/bin/kube-proxy',
    );
    this.flags = requireFlags(this, 'extraArgs', props.extraArgs);
    for (const [name, value] of Object.entries(this.flags)) {
      const remedy = 'An environment file cannot hold line breaks or other control characters.';
      requireMatch(this, `extraArgs.${name}`, value, /^\P{Cc}*$/u, remedy);
    }
    assembly.ownsKubeProxy = true;
    assembly.addFacts({ kubernetesVersion: assembly.facts.kubernetesVersion ?? version.text });

    const runs = (props.present ?? true) && props.mode !== 'off';
    const serve = (host: DeclaredHost): void =>
      runs ? this.install(host) : host.addStep(this.removal());
    if (runs) {
      requireEndpoint(this, 'controlPlaneEndpoint', props.controlPlaneEndpoint);
      requireHostPath(this, 'caFile', props.caFile ?? DEFAULT_PATH.caCertificate);
      this.credentials = credentialsOf(this, props);
    }
    if (props.hosts) {
      requireList(this, 'hosts', props.hosts, '["worker-1"]');
      props.hosts.forEach((name) => serve(assembly.host(this, name)));
    } else {
      assembly.onEveryHost((host) => host.isNode && serve(host));
      const hasNodes = (): boolean => [...assembly.hosts.values()].some((host) => host.isNode);
      if (!hasNodes()) {
        // Nodes may yet come. A host that ends up with no files is not written.
        assembly.host(this, id).derive((draft) => hasNodes() || this.serveAlone(draft, runs));
      }
    }
    if (runs) {
      assembly.instructions.push({
        stage: 'before-boot',
        text: `Put kube-proxy ${version.text} at ${markdownCode(this.binary)} on every node. It is at https://dl.k8s.io/release/v${version.text}/bin/linux/amd64/kube-proxy, or under arm64.`,
      });
    }
  }

  private install(host: DeclaredHost): void {
    host.derive((draft) => this.addCertificate(draft));
    host.addFile(this, this.configFile);
    host.derive((draft) => this.addUnitFiles(draft, host.role !== 'pool'));
  }

  /** For machines that the chart does not describe. */
  private serveAlone(host: HostDraft, runs: boolean): void {
    if (runs) {
      this.addCertificate(host);
      host.addFile(this.configFile);
      this.addUnitFiles(host, false);
    } else {
      host.addStep(this.removal());
    }
  }

  private get configFile(): FileSpec {
    return { path: CONFIG, owner: this.props.owner, content: () => [this.configuration.toJson()] };
  }

  private addCertificate(host: HostDraft): void {
    if (this.credentials?.isIssued) {
      addProxyCertificate(host, this.props.owner);
    }
  }

  private addUnitFiles(host: HostDraft, isNamed: boolean): void {
    const { owner, controlPlaneEndpoint } = this.props;
    const caFile = this.props.caFile ?? clusterCaOn(host);
    const { user, files } = this.credentials as Credentials;
    const kubeconfig = kubeconfigFor(this, controlPlaneEndpoint, caFile, user);
    const flags = {
      config: CONFIG,
      ...(isNamed && { 'hostname-override': host.name }),
      ...this.flags,
    };
    host.addFile({ path: KUBECONFIG, owner, mode: '0600', content: [kubeconfig] });
    host.addFile({ path: ENVIRONMENT, content: environmentFile(flags) });
    addUnit(host, {
      name: UNIT,
      sections: {
        Unit: {
          Description: 'Kubernetes network proxy',
          Wants: 'network-online.target',
          After: 'network-online.target',
          StartLimitIntervalSec: '0',
        },
        Service: {
          EnvironmentFile: ENVIRONMENT,
          ExecStart: `${this.binary} $KUBE_PROXY_ARGS`,
          Restart: 'always',
          RestartSec: '5',
        },
        ...AT_BOOT,
      },
    });
    // The user may have pointed it at files of their own.
    const named = [flags.config, this.configuration.toJson().clientConnection?.kubeconfig].filter(
      (path) => isHostPath(`${path}`),
    );
    addWatcher(host, {
      subject: 'kube-proxy',
      phase: 'after-kubeadm',
      files: unique([...OWN_FILES, this.binary, caFile, ...files, ...named]),
      restart: `systemctl daemon-reload\n  systemctl enable --quiet ${UNIT}\n  systemctl restart ${UNIT}`,
      delaySeconds: 2,
    });
  }

  private removal(): BootstrapStep {
    const files = [
      ...OWN_FILES,
      `${CERTIFICATE}.crt`,
      `${CERTIFICATE}.key`,
      ...Object.values(watcherFiles('kube-proxy')),
    ];
    return {
      phase: 'after-kubeadm',
      name: 'remove_kube_proxy',
      body: `
[[ -e ${unitPath(UNIT)} ]] || return 0
systemctl disable --now kube-proxy-files.path || true
systemctl disable --now ${UNIT}
${this.binary} --cleanup || log "kube-proxy left some of its rules; a reboot clears them"
rm -f ${files.join(' \\\n  ')}
systemctl daemon-reload`,
    };
  }
}

/** systemd reads the value twice: once as a quoted string, and once to split it into words. */
function environmentFile(flags: Flags): string {
  const words = Object.entries(flags).map(([name, value]) =>
    `--${name}=${value}`.replace(/[ "'\\]/g, '\\$&'),
  );
  return `${MARKER}\nKUBE_PROXY_ARGS="${words.join(' ').replace(/["\\`$]/g, '\\$&')}"\n`;
}
