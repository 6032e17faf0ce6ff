import { UserDataFolder } from '../../model/layout';
import { SynthesizedFile } from './file';

export type UserDataFile = Pick<SynthesizedFile, 'path' | 'text' | 'mode' | 'owner'>;

/** A kind of user data, with which a new machine writes a host's files and runs its script. */
export interface UserDataFormat {
  readonly folder: UserDataFolder;
  /** The most readable form, in parts that hosts share. */
  parts(files: readonly UserDataFile[]): string[];
  /** The most readable form that is within the limit. The result may still be over it. */
  fitted(files: readonly UserDataFile[], limit: number | undefined): string;
  /** Whether `fitted` is within the limit, without building it where possible. */
  fits(files: readonly UserDataFile[], limit: number): boolean;
}
