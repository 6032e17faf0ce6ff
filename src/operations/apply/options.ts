import { SessionOptions } from './session';

export interface ApplyOptions extends SessionOptions {
  readonly from?: string;
  readonly replace?: string[];
  readonly rollback?: boolean;
  readonly renewCertificates?: boolean;
  readonly reboot?: boolean;
  readonly adopt?: boolean;
  readonly overwriteDrift?: boolean;
  /** What the Nodes say is then as old as the snapshot. */
  readonly followsRestore?: boolean;
}
