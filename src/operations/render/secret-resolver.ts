import { ownValue } from '../../core/collections';
import { errorAt } from '../../core/errors';
import { RECORD_FILE } from '../../model/layout';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { Authority, KeyPairPart, SecretRef } from '../../model/placeholder';
import { Ca, caCertHash, expiryOf, keyPem } from '../secrets/authority';
import {
  DAY_MS,
  deriveLeaf,
  isCertificateOf,
  needsStoredCertificates,
  signer,
} from '../secrets/leaf';
import { SecretsFile } from '../secrets/secrets-file';

/** What a render has to say. A problem stops it, once all of them are known. */
export interface Diagnostics {
  readonly problems: Set<string>;
  readonly warnings: Set<string>;
}

const WARNING_DAYS = 60;

/** Finds or derives what the placeholders of one cluster stand for. */
export class SecretResolver {
  private readonly known = new Map<string, string | undefined>();
  private opened?: SecretsFile;

  constructor(
    private readonly cluster: ClusterFolder,
    /** Not called for a cluster that needs no secret. */
    private readonly open: () => SecretsFile,
    private readonly diagnostics: Diagnostics,
  ) {}

  /** `undefined` when it is missing, which is then among the problems. */
  public async get(name: string, ref: SecretRef): Promise<string | undefined> {
    if (!this.known.has(name)) {
      this.known.set(name, await this.find(ref));
    }
    return this.known.get(name);
  }

  private get secrets(): SecretsFile {
    return (this.opened ??= this.open());
  }

  private async find(ref: SecretRef): Promise<string | undefined> {
    const { secrets } = this;
    switch (ref.kind) {
      case 'bootstrapToken':
        return secrets.bootstrapToken ?? this.missing(ref.kind, secretsFlag('--renew-token'));
      case 'poolToken': {
        const remedy = `If the cluster has it already, use the file that it came from. Is it new? ${secretsFlag(`--add-pool-token ${ref.id}`)}`;
        const token =
          secrets.poolTokens.get(ref.id) ?? this.missing(`poolTokens.${ref.id}`, remedy);
        const [id, secret] = token?.split('.') ?? [];
        return { token, id, secret }[ref.part];
      }
      case 'certificateKey':
        return secrets.certificateKey ?? this.missing(ref.kind, 'Give 64 hexadecimal digits.');
      case 'encryptionKey': {
        const remedy = `If the cluster uses this key already, copy it from the EncryptionConfiguration of a control plane: no other can read its data. Is it new? ${secretsFlag(`--add-encryption-key ${ref.name}`)}`;
        const key = secrets.encryptionKeys.get(ref.name);
        return key ?? this.missing(`encryptionKeys.${ref.name}`, remedy);
      }
      case 'value': {
        const purpose = ownValue(this.cluster.record.values, ref.name)?.replace(/\.?$/, '.');
        const remedy = purpose ? `Fill it in: ${purpose}` : 'Fill it in.';
        return secrets.values.get(ref.name) ?? this.missing(`values.${ref.name}`, remedy);
      }
      case 'caCertHash': {
        const ca = this.ca('cluster', 'crt');
        return ca && caCertHash(ca);
      }
      case 'ca': {
        const ca = this.ca(ref.authority, ref.part);
        return ref.part === 'crt' ? ca?.crt : ca?.key && keyPem(ca.key);
      }
      case 'certificate':
        return this.certificate(ref.id, ref.part);
    }
  }

  private ca(authority: Authority, part: KeyPairPart): Ca | undefined {
    const ca = this.secrets.ca[authority];
    if (ca?.[part] === undefined) {
      return this.missing(`ca.${authority}.${part}`, "Add the CA's PEM text there.");
    }
    const remedy = 'The cluster needs a new CA, and with it a new secrets file.';
    this.watchExpiry(`the ${authority} CA`, expiryOf(ca.certificate), remedy);
    return ca;
  }

  private async certificate(id: string, part: KeyPairPart): Promise<string | undefined> {
    const request = ownValue(this.cluster.record.certificates, id);
    if (request === undefined) {
      const problem = `a host needs the certificate "${id}", which is not listed. Synthesize again.`;
      throw errorAt(this.cluster.show(RECORD_FILE), problem);
    }
    const issue = secretsFlag('--issue-certificates');
    const certificateSeed = this.secrets.certificateSeed ?? this.missing('certificates', issue);
    const ca = this.ca(request.authority, 'key');
    if (!certificateSeed || !ca?.key) {
      return undefined;
    }
    const leaf = deriveLeaf(id, request, certificateSeed, ca);
    const renew = secretsFlag('--renew-certificates');
    this.watchExpiry('each issued certificate', leaf.notAfter, renew);
    if (part === 'key') {
      return keyPem(leaf.key);
    }
    if (needsStoredCertificates(ca)) {
      const stored = this.secrets.signed.get(id);
      return stored && isCertificateOf(leaf, stored)
        ? stored.toString()
        : this.missing(`an up-to-date certificates.signed.${id}`, issue);
    }
    return signer().signLeaf(leaf, ca, ca.key);
  }

  private watchExpiry(what: string, expiry: Date, remedy: string): void {
    const left = expiry.getTime() - Date.now();
    const remark = (verb: string): string =>
      `${this.secrets.place}: ${what} ${verb} on ${expiry.toISOString().slice(0, 10)}. ${remedy}`;
    if (left <= 0) {
      this.diagnostics.problems.add(remark('expired'));
    } else if (left < WARNING_DAYS * DAY_MS) {
      this.diagnostics.warnings.add(remark('expires'));
    }
  }

  private missing(field: string, remedy: string): undefined {
    const { place, cluster } = this.secrets;
    this.diagnostics.problems.add(`${place}: ${field} is missing for "${cluster}". ${remedy}`);
    return undefined;
  }
}

function secretsFlag(flag: string): string {
  return `Run "cdk8s-kubeadm secrets" with ${flag}.`;
}
