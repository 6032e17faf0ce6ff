import { nonEmpty } from '../../core/data';
import { ErrorContext } from '../../core/errors';
import { Login } from '../../model/login';
import { HostRole } from '../../model/record';
import { CLOUD_INIT } from './cloud-init';
import { HostDraft } from './draft';
import { FileSpec, HostFiles } from './file';
import { HostOptions } from './options';
import { BootstrapStep } from './script';
import { UserDataFormat } from './user-data';

/** One machine, or every machine of a pool, as the constructs declare it. */
export class DeclaredHost {
  public role?: HostRole;
  public addresses: string[] = [];
  /** Its own, on top of the cluster's. */
  public options?: HostOptions;
  public ssh?: Omit<Login, 'address'>;
  public sshAddress?: string;

  /** Absent for a host that gets no user data. */
  public userData?: UserDataFormat = CLOUD_INIT;
  /** Where it differs from the cluster's. */
  public userDataLimit?: number;
  private readonly files: HostFiles;
  private readonly lateFiles: (() => FileSpec[])[] = [];
  public readonly derivations: ((draft: HostDraft) => void)[] = [];

  constructor(
    public readonly name: string,
    /** Who first named this host. */
    public readonly origin: ErrorContext,
  ) {
    this.files = new HostFiles(name);
  }

  /** Whether the host is a Node of the cluster, which an etcd host is not. */
  public get isNode(): boolean {
    return this.role !== undefined && this.role !== 'etcd';
  }

  /** Absent for root at the primary address. */
  public get login(): Login | undefined {
    const address = this.sshAddress === this.addresses[0] ? undefined : this.sshAddress;
    return nonEmpty({ ...this.ssh, address });
  }

  public addFile(place: ErrorContext, file: FileSpec): void {
    this.files.add(place, file);
    this.derive((draft) => draft.files.add(place, file));
  }

  /** Adds documents whose paths another document gives, and so are known only at synthesis. */
  public addLateFiles(place: ErrorContext, files: () => FileSpec[]): void {
    this.lateFiles.push(files);
    this.derive((draft) => files().forEach((file) => draft.files.add(place, file)));
  }

  /** Its documents and the user's files. The model of the finished cluster is made from these. */
  public declaredFiles(): FileSpec[] {
    const late = this.lateFiles.flatMap((files) => files());
    return [...this.files.all, ...late.filter(({ path }) => !this.files.has(path))];
  }

  /** Adds a file that wins over any other at its path, declared or derived. */
  public replaceFile(place: ErrorContext, file: FileSpec): void {
    this.files.replace(place, file);
    this.derive((draft) => draft.files.replace(place, file));
  }

  /** Adds, at each synthesis, what must agree with the finished documents. */
  public derive(derivation: (draft: HostDraft) => void): void {
    this.derivations.push(derivation);
  }

  public addStep(step: BootstrapStep): void {
    this.derive((draft) => draft.addStep(step));
  }
}
