import { UserDataFolder } from '../../model/layout';
import { CLOUD_INIT } from './cloud-init';
import { UserDataFormat } from './user-data';

export const USER_DATA_FORMATS: Record<UserDataFolder, UserDataFormat> = {
  'cloud-init': CLOUD_INIT,
};
