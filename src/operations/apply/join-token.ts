import { Host } from '../../model/host';
import { KUBEADM_FILES } from '../../model/host-paths';
import { ClusterFolder } from '../../model/load/cluster-folder';
import { tokenSecret, tokenSecretName } from '../../upstream/bootstrap-token';
import { SYSTEM_NAMESPACE } from '../../upstream/defaults';
import { machineOf } from '../plan/actions/ssh';
import { copyFiles } from '../plan/steps/files';
import { Api } from '../remote/api';
import { RenderedHosts, scriptThatWrites } from '../remote/rendered';
import { timeText } from '../secrets/authority';
import { newToken } from '../secrets/generate';
import { Session } from './session';
import { Step, stepOn, task } from './step';

const LIFETIME_MS = 60 * 60 * 1000;

/** A bootstrap token that only this run's joins use, so that the secrets file's need not be valid. */
export class JoinToken {
  private readonly token = newToken();

  constructor(
    private readonly session: Session,
    private readonly cluster: ClusterFolder,
    private readonly api: Api,
  ) {}

  /** The steps, with each join given the token, and the last one followed by its end. */
  public around(steps: readonly Step[]): Step[] {
    const joins = steps.filter(
      ({ subject }) => subject?.effect === 'join' && subject.host.node && !subject.host.node.isInit,
    );
    const revoke = task('delete the token', () =>
      this.api.kubectl(
        `-n ${SYSTEM_NAMESPACE} delete secret ${tokenSecretName(this.token)} --ignore-not-found`,
      ),
    );
    return [
      ...steps.map((step) =>
        step.subject && joins.includes(step) ? this.join(step, step.subject.host) : step,
      ),
      ...(joins.length > 0
        ? [stepOn(undefined, 'Delete the token that the new nodes joined with', [revoke])]
        : []),
    ];
  }

  private join(step: Step, host: Host): Step {
    const { connections, secrets } = this.session;
    const copy = task('copy the files', async () => {
      const rendered = await RenderedHosts.of(
        this.cluster,
        { ...secrets, bootstrapToken: this.token },
        [host.name],
      );
      await connections.run(machineOf(host), 'sh', scriptThatWrites(rendered.filesOf(host.name)));
    });
    const usualFiles = copyFiles(
      host,
      KUBEADM_FILES.filter((path) => host.files.has(path)),
    );
    const actions = step.actions.flatMap((action): Step['actions'] =>
      action.type === 'copy-all-files'
        ? [task('create a token', () => this.publish()), copy]
        : action.type === 'run-bootstrap'
          ? [action, ...usualFiles]
          : [action],
    );
    return { ...step, actions };
  }

  /** Each join extends its life. */
  private publish(): Promise<string> {
    const object = tokenSecret(this.token.split('.'), {
      description: 'For one run of cdk8s-kubeadm apply.',
      expiration: timeText(new Date(Date.now() + LIFETIME_MS)),
    });
    return this.api.kubectl('apply --server-side -f -', JSON.stringify(object));
  }
}
