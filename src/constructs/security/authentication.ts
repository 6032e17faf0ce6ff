import { nonEmpty } from '../../core/data';
import { errorAt, ErrorContext, invalid, requireMatch } from '../../core/errors';
import { Flags } from '../../core/flags';
import { Version } from '../../core/version';
import { factsOf } from '../../upstream/minors';
import { Feature, fileFeature } from './feature';
import { OidcOptions } from './options';

const FOLDER = '/etc/kubernetes/authentication';
const DEFAULT_PREFIX = 'oidc:';

/** kubeadm's probes and its token discovery send no credentials. */
const ANONYMOUS_PATHS = [
  '/livez',
  '/readyz',
  '/healthz',
  '/api/v1/namespaces/kube-public/configmaps/cluster-info',
];

/** OIDC and the limit on anonymous requests, which share one file where the version has it. */
export function authentication(
  place: ErrorContext,
  version: Version,
  oidc: OidcOptions | undefined,
  limitAnonymous: boolean,
): Feature | undefined {
  const { structuredAuthenticationApi, anonymousAuthByPath } = factsOf(version);
  if (oidc) {
    checkOidc(place, oidc);
  }
  if (!structuredAuthenticationApi) {
    return oidc && oidcFlags(place, oidc);
  }
  const config = nonEmpty({
    jwt: oidc && [jwtAuthenticator(oidc)],
    anonymous:
      limitAnonymous && anonymousAuthByPath
        ? { enabled: true, conditions: ANONYMOUS_PATHS.map((path) => ({ path })) }
        : undefined,
  });
  const apiVersion = `apiserver.config.k8s.io/${structuredAuthenticationApi}`;
  return (
    config &&
    fileFeature('authentication-config', `${FOLDER}/config.yaml`, [
      { apiVersion, kind: 'AuthenticationConfiguration', ...config },
    ])
  );
}

function checkOidc(place: ErrorContext, { issuerUrl, clientId, caCertificate }: OidcOptions): void {
  requireMatch(
    place,
    'security.oidc.issuerUrl',
    issuerUrl,
    /^\S+$/,
    'Use the https URL of the provider.',
  );
  requireMatch(
    place,
    'security.oidc.clientId',
    clientId,
    /\S/,
    "Use the audience of the provider's tokens.",
  );
  // The value is not shown, since the likely mistake is a key.
  if (
    caCertificate !== undefined &&
    (!/BEGIN CERTIFICATE/.test(caCertificate) || /PRIVATE KEY/.test(caCertificate))
  ) {
    throw errorAt(
      place,
      'security.oidc.caCertificate must be the text of PEM certificates, with no private key.',
    );
  }
}

function jwtAuthenticator(oidc: OidcOptions): object {
  const claims = Object.entries(oidc.requiredClaims ?? {});
  return {
    issuer: {
      url: oidc.issuerUrl,
      audiences: [oidc.clientId],
      certificateAuthority: oidc.caCertificate,
    },
    claimValidationRules: nonEmpty(
      claims.map(([claim, requiredValue]) => ({ claim, requiredValue })),
    ),
    claimMappings: {
      username: {
        claim: oidc.usernameClaim ?? 'sub',
        prefix: oidc.usernamePrefix ?? DEFAULT_PREFIX,
      },
      groups: oidc.groupsClaim
        ? { claim: oidc.groupsClaim, prefix: oidc.groupsPrefix ?? DEFAULT_PREFIX }
        : undefined,
    },
  };
}

function oidcFlags(place: ErrorContext, oidc: OidcOptions): Feature {
  const claims = Object.entries(oidc.requiredClaims ?? {});
  if (claims.length > 1) {
    const remedy = 'Before 1.30 each needs its own flag, and kubeadm can pass only one. Keep one.';
    throw invalid(place, 'security.oidc.requiredClaims', oidc.requiredClaims, remedy);
  }
  const ca = oidc.caCertificate
    ? fileFeature('oidc-ca-file', `${FOLDER}/oidc-ca.crt`, oidc.caCertificate)
    : undefined;
  const flags: Flags = {
    'oidc-issuer-url': oidc.issuerUrl,
    'oidc-client-id': oidc.clientId,
    'oidc-username-claim': oidc.usernameClaim ?? 'sub',
    // To this flag, empty means the issuer's URL and "-" means none.
    'oidc-username-prefix': (oidc.usernamePrefix ?? DEFAULT_PREFIX) || '-',
    ...(oidc.groupsClaim && {
      'oidc-groups-claim': oidc.groupsClaim,
      'oidc-groups-prefix': oidc.groupsPrefix ?? DEFAULT_PREFIX,
    }),
    ...(claims.length > 0 && { 'oidc-required-claim': claims[0].join('=') }),
    ...ca?.flags,
  };
  return { ...ca, flags };
}
