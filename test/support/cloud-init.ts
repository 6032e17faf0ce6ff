import { installDebian, unpackedDebian } from '../../projenrc/programs/install';
import { PrivateRoot } from './private-root';

const LIBRARIES = 'configobj jinja2 jsonpatch jsonschema netifaces oauthlib requests serial yaml';

/** A root that has cloud-init. It is only unpacked: installed, it would run at the machine's boot. */
export function cloudInitRoot(): PrivateRoot {
  installDebian(LIBRARIES.split(' ').map((name) => `python3-${name}`));
  const root = new PrivateRoot(unpackedDebian(['cloud-init']));
  // With any other data source, cloud-init would look for a metadata service.
  root.write('/etc/cloud/cloud.cfg', 'datasource_list: [None]\nsystem_info: {distro: debian}\n');
  return root;
}

/** Has cloud-init write the files of this user data, the deferred ones too. */
export async function writeFiles(root: PrivateRoot, userData: string): Promise<void> {
  root.write('/root/user-data', userData);
  const modules = ['write_files', ...(/^ +defer:/m.test(userData) ? ['write_files_deferred'] : [])];
  for (const name of modules) {
    await root.sh(`cloud-init --file /root/user-data single --name ${name} --frequency always`);
  }
}
