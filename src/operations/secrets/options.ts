export interface SecretsOptions {
  readonly out: string;
  readonly caCert?: string;
  readonly caKey?: string;
  readonly etcdCaCert?: string;
  readonly etcdCaKey?: string;
  readonly renewToken?: boolean;
  readonly addPoolToken?: string[];
  readonly addEncryptionKey?: string[];
  readonly renewCertificates?: boolean;
  readonly issueCertificates?: boolean;
  readonly fetchKeys?: boolean;
}

/** What the file is to hold, and the lines to print once it does. */
export interface Outcome {
  readonly text: string;
  readonly report: string[];
}
