import type { k8s } from 'cdk8s-plus-27';
import { KubeProxyOptions } from '../../constructs/kube-proxy/options';
import { Data, isData, merge, nonEmpty } from '../../core/data';
import { errorAt } from '../../core/errors';
import { Flags } from '../../core/flags';
import { Document, Value } from '../../model/read/value';
import { kubernetesImage, requireImage } from '../../upstream/images';
import { requireKubernetesVersion } from '../../upstream/minors';
import { HostMount } from '../../upstream/mount';
import { DAEMON_SET_DEFAULTS, withoutDefaults } from './defaults';
import { isSame } from './diff';
import { Context } from './documents';
import { placeOf } from './notes';
import { containerFlagMap, isAccepted, without } from './options';

const SECRET_NAME = 'kube-proxy-env';
/** The program, --config and --hostname-override. */
const FIXED_WORDS = 3;

/**
 * The options that come nearest to a DaemonSet, and the DaemonSet itself, from which the patches
 * for the rest follow. Any difference in its pod would restart kube-proxy on every node.
 */
export function readDaemonSet(
  daemonSet: Document,
  imageMirror: string | undefined,
  context: Context,
): { options: KubeProxyOptions; wanted(written: Data): Data } {
  if (!daemonSet.get('spec', 'template', 'spec', 'containers', 0).data) {
    throw errorAt(
      placeOf(daemonSet),
      'this DaemonSet has no container. Dump it again, with "-o yaml".',
    );
  }
  const dumped = withoutDefaults(daemonSet.get('spec').data as Data, DAEMON_SET_DEFAULTS);
  const hasAccount = daemonSet.get('spec', 'template', 'spec', 'serviceAccountName').exists;
  // The API server repeats the account's name in an older field.
  const tidy = hasAccount ? without(dumped, ['template', 'spec', 'serviceAccount']) : dumped;
  const data = withoutSecrets(tidy, context);
  const spec = new Value(data, daemonSet, 'spec');
  const pod = spec.get('template', 'spec');
  const container = pod.get('containers', 0);
  const selector = textMap(spec.get('selector', 'matchLabels'));
  const labels = Object.entries(textMap(spec.get('template', 'metadata', 'labels')) ?? {});
  const ownLabels = labels.filter(([key]) => selector?.[key] === undefined);
  const maxUnavailable = spec.get('updateStrategy', 'rollingUpdate', 'maxUnavailable').text;
  const isOnDelete = spec.get('updateStrategy', 'type').string === 'OnDelete';
  const pullPolicy = container.get('imagePullPolicy').string;
  const unless = <T>(value: T, usual: unknown): T | undefined =>
    isSame(value, usual) ? undefined : value;

  return {
    options: {
      ...imageOptions(container.get('image').string ?? '', imageMirror, context),
      imagePullPolicy: pullPolicy === 'Always' || pullPolicy === 'Never' ? pullPolicy : undefined,
      extraArgs: nonEmpty(flagsOf(container.get('command').items.slice(FIXED_WORDS))),
      selector: unless(selector, { 'k8s-app': 'kube-proxy' }),
      podLabels: nonEmpty(Object.fromEntries(ownLabels)),
      podAnnotations: textMap(spec.get('template', 'metadata', 'annotations')),
      tolerations: unless(pod.get('tolerations').raw as k8s.Toleration[], [{ operator: 'Exists' }]),
      nodeSelector: unless(textMap(pod.get('nodeSelector')), { 'kubernetes.io/os': 'linux' }),
      updateStrategy: isOnDelete ? 'OnDelete' : undefined,
      maxUnavailable:
        !isOnDelete && /^[1-9]/.test(maxUnavailable ?? '') ? maxUnavailable : undefined,
      requests: textMap(container.get('resources', 'requests')),
      limits: textMap(container.get('resources', 'limits')),
      extraVolumes: nonEmpty(mountsOf(pod, container)),
    },
    wanted: (written) => ({
      ...written,
      metadata: merge(written.metadata as Data, {
        labels: textMap(daemonSet.get('metadata', 'labels')),
      }),
      spec: merge<Data>({ updateStrategy: { type: 'RollingUpdate' } }, data),
    }),
  };
}

function imageOptions(
  image: string,
  mirror: string | undefined,
  { release }: Context,
): KubeProxyOptions {
  const version = /:v([^:/]+)$/.exec(image)?.[1] ?? '';
  if (
    image === kubernetesImage('kube-proxy', `v${version}`, mirror) &&
    isAccepted(() => requireKubernetesVersion('', '', version))
  ) {
    return { version: version === release.version.text ? undefined : version };
  }
  return { image: isAccepted(() => requireImage('', '', image)) ? image : undefined };
}

function flagsOf(words: readonly Value[]): Flags | undefined {
  const args = words.map(({ string }) => /^--([^=]+)=(.*)$/s.exec(string ?? ''));
  return args.every(Boolean)
    ? containerFlagMap(args.map((arg) => ({ name: arg?.[1], value: arg?.[2] })))
    : undefined;
}

function mountsOf(pod: Value, container: Value): HostMount[] {
  const usual = ['kube-proxy', 'xtables-lock', 'lib-modules'];
  return pod.get('volumes').items.flatMap((volume) => {
    const [name, hostPath] = [volume.get('name').string, volume.get('hostPath', 'path').string];
    const mount = container
      .get('volumeMounts')
      .items.find((each) => each.get('name').string === name);
    if (!name || !hostPath || !mount || usual.includes(name)) {
      return [];
    }
    const mountPath = mount.get('mountPath').string;
    return {
      name,
      hostPath,
      mountPath: mountPath === hostPath ? undefined : mountPath,
      readOnly: mount.get('readOnly').boolean,
      pathType: volume.get('hostPath', 'type').string,
    };
  });
}

function textMap(at: Value): Record<string, string> | undefined {
  return nonEmpty(Object.fromEntries(at.entries.map(({ key, text }) => [key, text ?? ''])));
}

/** Argo CD would apply a placeholder as it is, so a variable refers to a Secret instead. */
function withoutSecrets<T>(value: T, context: Context): T {
  const { secrets, notes } = context;
  const isLost = (item: unknown): boolean => {
    const isSecret = typeof item === 'string' && secrets.isSecret(item);
    if (isSecret) {
      notes.add(
        'not carried over',
        'An argument or annotation of the kube-proxy DaemonSet that holds a secret. Applying the app removes it and restarts the pods.',
      );
    }
    return isSecret;
  };
  if (Array.isArray(value)) {
    return value.filter((item) => !isLost(item)).map((item) => withoutSecrets(item, context)) as T;
  }
  if (!isData(value)) {
    return value;
  }
  const { name, value: text } = value;
  if (typeof name === 'string' && typeof text === 'string' && secrets.isSecret(text, name)) {
    notes.add(
      'to do',
      `kube-proxy's variable ${name} holds a secret. Put it under that key in the Secret kube-system/${SECRET_NAME} before you apply the app, which then restarts the pods once.`,
    );
    return { name, valueFrom: { secretKeyRef: { name: SECRET_NAME, key: name } } } as T;
  }
  const entries = Object.entries(value).filter(
    ([, item]) => item !== null && item !== undefined && !isLost(item),
  );
  return Object.fromEntries(
    entries.map(([key, item]) => [key, withoutSecrets(item, context)]),
  ) as T;
}
