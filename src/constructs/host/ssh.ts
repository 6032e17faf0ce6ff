import { ErrorContext, invalid, requireInteger } from '../../core/errors';
import { isUserName } from '../../core/names';
import { Login } from '../../model/login';
import { SshOptions } from '../../synth/host/options';

/** The options as they are recorded: without what a login as root does anyway. */
export function requireLogin(place: ErrorContext, options: SshOptions = {}): Login {
  const { user = 'root', port, sudo = user !== 'root' } = options;
  if (!isUserName(user)) {
    const remedy =
      'Use a user name such as "ubuntu": letters, digits and "_", and after the first also "-", "." and "@".';
    throw invalid(place, 'hosts.ssh.user', user, remedy);
  }
  return {
    user: user === 'root' ? undefined : user,
    port: port === undefined ? undefined : requireInteger(place, 'hosts.ssh.port', port, 1, 65535),
    sudo: sudo || undefined,
  };
}
