import { nonEmpty } from '../../core/data';
import { errorAt, ErrorContext, invalid, requireMatch } from '../../core/errors';
import { Flags } from '../../core/flags';
import { Version } from '../../core/version';
import { factsOf } from '../../upstream/minors';
import { checkCaCertificate, Feature, fileFeature } from './feature';
import { OidcOptions, SecurityOptions } from './options';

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
  { oidc, extraOidc = [] }: SecurityOptions,
  limitAnonymous: boolean,
): Feature | undefined {
  const { structuredAuthenticationApi, anonymousAuthByPath } = factsOf(version);
  if (oidc) {
    checkOidc(place, 'security.oidc', oidc);
  }
  checkExtraOidc(place, extraOidc);
  if (!structuredAuthenticationApi) {
    if (extraOidc.length > 0) {
      throw errorAt(
        place,
        `security.extraOidc needs Kubernetes 1.30, and this is ${version.text}. Keep one provider, in security.oidc.`,
      );
    }
    return oidc && oidcFlags(place, oidc);
  }
  const config = nonEmpty({
    jwt: nonEmpty([...(oidc ? [oidc] : []), ...extraOidc].map(jwtAuthenticator)),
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

function checkOidc(place: ErrorContext, field: string, oidc: OidcOptions): void {
  const { issuerUrl, clientId, caCertificate } = oidc;
  requireMatch(
    place,
    `${field}.issuerUrl`,
    issuerUrl,
    /^\S+$/,
    'Use the https URL of the provider.',
  );
  requireMatch(
    place,
    `${field}.clientId`,
    clientId,
    /\S/,
    "Use the audience of the provider's tokens.",
  );
  checkCaCertificate(place, `${field}.caCertificate`, caCertificate);
}

/** With the default prefixes, one provider could issue tokens for another's users and groups. */
function checkExtraOidc(place: ErrorContext, providers: OidcOptions[]): void {
  providers.forEach((oidc, index) => {
    const field = `security.extraOidc[${index}]`;
    checkOidc(place, field, oidc);
    const needed = [
      'usernamePrefix' as const,
      ...(oidc.groupsClaim ? ['groupsPrefix' as const] : []),
    ];
    const missing = needed.find((prefix) => oidc[prefix] === undefined);
    if (missing) {
      const remedy =
        'Give it one of its own, such as "ci:", so that it cannot speak for the users of another provider.';
      throw invalid(place, `${field}.${missing}`, undefined, remedy);
    }
  });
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
