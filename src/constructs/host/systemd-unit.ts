import { Construct } from 'constructs';
import { invalid, requireMatch } from '../../core/errors';
import { isUnitName } from '../../core/names';
import { unitPath } from '../../synth/host/systemd';
import { requirePlace, requireProps } from '../../synth/options/check';
import { HostFile } from './host-file';
import { withUnitSuffix } from './reactions';

/** Properties of `SystemdUnit`. */
export interface SystemdUnitProps {
  /** The name of the unit, such as `backup.timer`. A name without a suffix is a service. */
  readonly name: string;
  /** The text of the unit file. It cannot hold a placeholder: use an `EnvironmentFile=` for secrets. */
  readonly content: string;
  /**
   * The names of the nodes, pools and etcd members that get the unit.
   *
   * @default - every host, unless roles is given
   */
  readonly hosts?: string[];
  /**
   * The kinds of host that get the unit, as `HostRole` names them.
   *
   * @default - every host, unless hosts is given
   */
  readonly roles?: string[];
}

/**
 * A systemd unit of your own. One with an `[Install]` section is enabled and started before kubeadm
 * runs, and restarted when it changes. One without is only loaded, for a timer or another unit to
 * start. Either is stopped and deleted when you remove it from the description.
 */
export class SystemdUnit extends Construct {
  /** The name of the unit with its suffix, for the `restarts` of the files that it reads. */
  public readonly unitName: string;

  constructor(scope: Construct, id: string, props: SystemdUnitProps) {
    super(...requirePlace('SystemdUnit', scope, id));
    const { name, content, hosts, roles } = requireProps(this, 'SystemdUnitProps', props);
    if (!name || !isUnitName(name)) {
      throw invalid(this, 'name', name, 'Use the name of a unit, such as "agent.service".');
    }
    this.unitName = withUnitSuffix(name);
    if (this.unitName.includes('@.')) {
      const remedy = 'systemd cannot start or stop a template. Write a unit for each instance.';
      throw invalid(this, 'name', name, remedy);
    }
    requireMatch(this, 'content', content, /^\s*\[\w+\]/m, 'Give the text of a unit file.');
    new HostFile(this, 'file', {
      path: unitPath(this.unitName),
      content,
      hosts,
      roles,
      ...(/^\s*\[Install\]/m.test(content)
        ? { restarts: [this.unitName] }
        : { onChange: ['systemctl daemon-reload'] }),
    });
  }
}
