import { NODE_TOKEN_GROUP } from '../../upstream/bootstrap-token';
import { Node } from '../../model/node';
import { Report, Rule } from '../rule';

function checkToken(report: Report, init: Node, join: Node): void {
  const tokens = init.document.get('bootstrapTokens').items;
  const at = join.document.get('discovery', 'bootstrapToken', 'token');
  if (!at.exists || tokens.length === 0 || tokens.some((token) => !token.get('token').exists)) {
    return;
  }
  const match = tokens.find((token) => token.get('token').raw === at.raw);
  const usages = match?.get('usages').items.map(({ string }) => string) ?? [];
  const groups = match?.get('groups').items.map(({ string }) => string) ?? [];
  const remedy = 'Leave usages and groups out, and kubeadm sets them.';
  const lacking = ['signing', 'authentication'].find((usage) => !usages.includes(usage));
  if (!match && at.string && tokens.every((token) => token.get('token').string)) {
    report(
      at,
      `The token of ${join.title} is none of the bootstrapTokens, so it must be created before the join.`,
      { severity: 'warning' },
    );
  } else if (
    match &&
    usages.length > 0 &&
    lacking &&
    !join.document.get('discovery', 'tlsBootstrapToken').exists
  ) {
    report(match.get('usages'), `A node joins with this token, but its usages lack ${lacking}.`, {
      remedy,
    });
  } else if (match && groups.length > 0 && !groups.includes(NODE_TOKEN_GROUP)) {
    report(
      match.get('groups'),
      "A node joins with this token, but its groups lack kubeadm's default-node-token, which has the rights to join.",
      { remedy, severity: 'warning' },
    );
  }
}

export const JOIN_CREDENTIALS: Rule = {
  id: 'join-credentials',
  severity: 'error',
  breaks:
    "A JoinConfiguration's token or certificate key does not match the init node's, or the token lacks the usages or groups for joining. The join hangs or fails.",
  fix: 'Use the token and the certificateKey of the InitConfiguration.',
  check(cluster, report) {
    const { init } = cluster;
    if (!init) {
      return;
    }
    const key = init.document.get('certificateKey').string;
    for (const join of cluster.nodes.filter(({ isInit }) => !isInit)) {
      checkToken(report, init, join);
      const at = join.document.get('controlPlane', 'certificateKey');
      if (key && at.string && at.string.toLowerCase() !== key.toLowerCase()) {
        report(
          at,
          `The certificateKey of ${join.title} is not the one that encrypts the uploaded certificates.`,
        );
      }
    }
  },
};
