import { isDeepStrictEqual } from 'node:util';
import { ownValue, unique } from '../../core/collections';
import { Data, nonEmpty } from '../../core/data';
import { errorAt, ErrorContext, invalid, requireMatch } from '../../core/errors';
import { refuseCredentials, requirePublicUrl } from '../../core/url';
import { hasPlaceholder } from '../../model/placeholder';
import { FileSpec } from '../../synth/host/file';
import { RegistryOptions } from '../../synth/host/network-options';
import { HostOptions } from '../../synth/host/options';
import { requireCertificates } from './pem';
import { toToml } from './toml';

const FOLDER = '/etc/containerd/certs.d';

/** The `registry` table of containerd's config, and the files that containerd reads at each pull. */
export function registrySetup(
  place: ErrorContext,
  options: HostOptions,
): { table: Data; files: FileSpec[] } {
  const { registries = {}, registryMirrors = {} } = options;
  const files: FileSpec[] = [];
  // hosts.toml has no field for a login. This table is the one place that every containerd reads.
  const configs: Data = {};
  for (const name of unique([...Object.keys(registryMirrors), ...Object.keys(registries)])) {
    const field = `hosts.registries["${name}"]`;
    const registry = requireRegistry(place, field, ownValue(registries, name) ?? {});
    const plainMirror = ownValue(registryMirrors, name);
    const list = plainMirror === undefined ? 'registries' : 'registryMirrors';
    const remedy = 'Use a registry host, such as "docker.io".';
    requireMatch(place, `a key of hosts.${list}`, name, /^\w[\w.-]*(:\d+)?$/, remedy);
    if (plainMirror !== undefined) {
      requirePublicUrl(place, `hosts.registryMirrors.${name}`, plainMirror);
      if (registry.mirror !== undefined) {
        throw errorAt(
          place,
          `${name} has a mirror in both hosts.registryMirrors and hosts.registries. Keep the one in hosts.registries.`,
        );
      }
    } else if (!nonEmpty(registry)) {
      continue;
    }
    const url = registry.mirror ?? plainMirror ?? upstreamUrl(name);
    files.push(...hostFiles(place, field, `${FOLDER}/${name}`, url, registry));

    const auth = loginOf(place, field, registry);
    const server = url.split('/')[2];
    if (auth && Object.hasOwn(configs, server) && !isDeepStrictEqual(configs[server], { auth })) {
      throw errorAt(
        place,
        `hosts.registries has two logins for ${server}, and containerd keeps one for each server. Use the same one in both.`,
      );
    }
    if (auth) {
      configs[server] = { auth };
    }
  }
  return { table: { config_path: FOLDER, configs: nonEmpty(configs) }, files };
}

function upstreamUrl(name: string): string {
  return `https://${name === 'docker.io' ? 'registry-1.docker.io' : name}`;
}

/** No error shows the entry, which may be a URL with a password. */
function requireRegistry(
  place: ErrorContext,
  field: string,
  registry: RegistryOptions,
): RegistryOptions {
  const { mirror, path } = registry;
  if (mirror !== undefined) {
    refuseCredentials(place, `${field}.mirror`, mirror);
    const remedy =
      'Use a URL with no path, such as "https://harbor.example.com", and give a project as path.';
    const pattern = /^https?:\/\/(\w[\w.-]*|\[[\da-fA-F:]+\])(:\d+)?\/?$/;
    requireMatch(place, `${field}.mirror`, mirror, pattern, remedy);
  }
  if (path !== undefined) {
    const remedy = `Use what stands before an image's name, such as "dockerhub", without "v2".`;
    const pattern = /^(?!\/?v2(\/|$))\/?[a-z0-9][\w.-]*(\/[a-z0-9][\w.-]*)*\/?$/;
    requireMatch(place, `${field}.path`, path, pattern, remedy);
  }
  return registry;
}

function hostFiles(
  place: ErrorContext,
  field: string,
  folder: string,
  url: string,
  { path, caCertificate }: RegistryOptions,
): FileSpec[] {
  const certificates =
    caCertificate === undefined
      ? []
      : requireCertificates(place, `${field}.caCertificate`, caCertificate);
  const ca = certificates.length > 0 ? `${folder}/ca.crt` : undefined;
  const endpoint = path ? `${url.replace(/\/$/, '')}/v2/${path.replace(/^\/|\/$/g, '')}` : url;
  const host = { capabilities: ['pull', 'resolve'], ca, override_path: path ? true : undefined };
  const content = toToml(place, { host: { [endpoint]: host } });
  return [
    { path: `${folder}/hosts.toml`, content, effects: {} },
    ...(ca ? [{ path: ca, content: certificates.join(''), effects: {} }] : []),
  ];
}

function loginOf(
  place: ErrorContext,
  field: string,
  { username, password }: RegistryOptions,
): Data | undefined {
  if (username === undefined && password === undefined) {
    return undefined;
  }
  if (username === undefined || !/^([^\s:]|<secret:)+$/.test(username)) {
    const remedy = 'A login needs the name of a user, with no colon or space in it.';
    throw invalid(place, `${field}.username`, username?.replace(/:.*/s, ':...'), remedy);
  }
  if (password === undefined || !hasPlaceholder(password)) {
    throw errorAt(
      place,
      `${field}.password must be a placeholder, since anything else would be committed. Write "<secret:value.registryPassword>", and put the password into the secrets file.`,
    );
  }
  return { username, password };
}
