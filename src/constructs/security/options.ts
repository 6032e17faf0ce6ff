/** The API server's audit log. */
export interface AuditOptions {
  /**
   * The rules of the audit Policy.
   *
   * @default - every write with its body, everything else and all secrets as metadata, no routine noise
   */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- jsii's type for free-form data
  readonly rules?: any[];
  /**
   * The log file on each control plane, in a folder of its own.
   *
   * @default "/var/log/kubernetes/audit/audit.log"
   */
  readonly logPath?: string;
  /**
   * For how many days old files are kept.
   *
   * @default 30
   */
  readonly maxAgeDays?: number;
  /**
   * How many old files are kept.
   *
   * @default 10
   */
  readonly maxBackups?: number;
  /**
   * The size, in megabytes, at which the log is rotated.
   *
   * @default 100
   */
  readonly maxSizeMb?: number;
  /**
   * A collector that gets the same events as the log.
   *
   * @default - none
   */
  readonly webhook?: AuditWebhookOptions;
}

/** A collector of audit events. They are sent in batches, and no request waits for it. */
export interface AuditWebhookOptions {
  /** Where the events are posted. The API server does not use the cluster's DNS. */
  readonly url: string;
  /**
   * The PEM certificate of the CA that signed the collector's.
   *
   * @default - the host's trusted CAs
   */
  readonly caCertificate?: string;
  /**
   * A bearer token, as a placeholder such as `<secret:value.auditToken>`.
   *
   * @default - none
   */
  readonly token?: string;
}

/** A KMS v2 plugin, which you run on every control plane. */
export interface KmsOptions {
  /** The path of its socket, in a folder of its own, such as `/run/kms/vault.sock`. */
  readonly socket: string;
  /**
   * How long the API server waits for each answer.
   *
   * @default 3
   */
  readonly timeoutSeconds?: number;
}

/** Encryption of resources in etcd. */
export interface EncryptionOptions {
  /**
   * The names of keys in the secrets file, and of plugins in `kms`. The first encrypts, and all decrypt.
   *
   * @default - the one KMS plugin, or else key1
   */
  readonly keys?: string[];
  /**
   * KMS v2 plugins, by the names that `keys` uses. A name is stored with the data, so keep it.
   *
   * @default - none
   */
  readonly kms?: Record<string, KmsOptions>;
  /**
   * The cipher of the keys in the secrets file.
   *
   * @default "secretbox"
   */
  readonly provider?: 'secretbox' | 'aescbc' | 'aesgcm';
  /**
   * What is encrypted, such as `configmaps` or `*.example.com`.
   *
   * @default ["secrets"]
   */
  readonly resources?: string[];
  /**
   * Whether the keys only decrypt. A running cluster passes through this stage when encryption is
   * turned on or off, so that no API server meets data that it cannot read.
   *
   * @default false
   */
  readonly decryptOnly?: boolean;
  /**
   * Resources for which the keys only decrypt. On a running cluster, list a resource here for one
   * `apply` before you add it to `resources`, or after you remove it from there.
   *
   * @default - none
   */
  readonly decryptOnlyResources?: string[];
}

/** Signing in with tokens of an OpenID Connect provider. */
export interface OidcOptions {
  /** The provider's https URL, exactly as its tokens state it. */
  readonly issuerUrl: string;
  /** The audience that tokens must have. */
  readonly clientId: string;
  /**
   * The claim that holds the user's name.
   *
   * @default "sub"
   */
  readonly usernameClaim?: string;
  /**
   * Put before each user's name, so that it cannot pass for a built-in one.
   *
   * @default "oidc:"
   */
  readonly usernamePrefix?: string;
  /**
   * The claim that holds the user's groups.
   *
   * @default - users have no groups
   */
  readonly groupsClaim?: string;
  /**
   * Put before each group's name.
   *
   * @default "oidc:"
   */
  readonly groupsPrefix?: string;
  /**
   * Claims that tokens must have, with their values.
   *
   * @default - none
   */
  readonly requiredClaims?: Record<string, string>;
  /**
   * The PEM certificate of the CA that signed the provider's.
   *
   * @default - the host's trusted CAs
   */
  readonly caCertificate?: string;
}

/** The Pod Security levels of namespaces that have no label of their own. */
export interface PodSecurityOptions {
  /**
   * Pods beyond this level are refused.
   *
   * @default "baseline"
   */
  readonly enforce?: 'privileged' | 'baseline' | 'restricted';
  /**
   * Pods beyond this level cause a warning.
   *
   * @default "restricted"
   */
  readonly warn?: 'privileged' | 'baseline' | 'restricted';
  /**
   * Pods beyond this level are marked in the audit log.
   *
   * @default "restricted"
   */
  readonly audit?: 'privileged' | 'baseline' | 'restricted';
  /**
   * More namespaces to which no level applies.
   *
   * @default - only kube-system and the CNI's
   */
  readonly exemptNamespaces?: string[];
}

/** Hardening. Each option writes its file, its flags and its mount together. */
export interface SecurityOptions {
  /**
   * `baseline` turns profiling off and allows only modern ciphers. `cis` adds all of the CIS
   * benchmark that kubeadm can boot with. `none` leaves kubeadm's defaults.
   *
   * @default "baseline"
   */
  readonly profile?: 'none' | 'baseline' | 'cis';
  /**
   * Turns the audit log on. `{}` is enough.
   *
   * @default - on with the cis profile, otherwise off
   */
  readonly audit?: AuditOptions;
  /**
   * Turns encryption at rest on. `{}` is enough.
   *
   * @default - on with the cis profile, otherwise off
   */
  readonly encryption?: EncryptionOptions;
  /**
   * Turns signing in through OpenID Connect on.
   *
   * @default - off
   */
  readonly oidc?: OidcOptions;
  /**
   * More OIDC providers, from Kubernetes 1.30. Each must set `usernamePrefix`, and `groupsPrefix` if
   * it has a `groupsClaim`.
   *
   * @default - none
   */
  readonly extraOidc?: OidcOptions[];
  /**
   * Turns default Pod Security levels on. `{}` is enough.
   *
   * @default - on with the cis profile, otherwise off
   */
  readonly podSecurity?: PodSecurityOptions;
  /**
   * Whether kubelets serve certificates from the cluster's CA, which the API server verifies. A
   * service on each control plane approves the requests that match their node.
   *
   * @default - true with the cis profile, otherwise false
   */
  readonly kubeletServingCertificates?: boolean;
  /**
   * Whether every pod pulls its image, so that none can use another's without the credentials.
   *
   * @default - true with the cis profile, otherwise false
   */
  readonly alwaysPullImages?: boolean;
}
