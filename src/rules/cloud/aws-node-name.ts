import { settingsOf } from '../../model/settings';
import { Rule } from '../rule';
import { controllersFor } from './controllers';

const PRIVATE_DNS_NAME = /^ip(-\d+){4}\.(ec2|[a-z0-9-]+\.compute)\.internal$/;
const INSTANCE_ID = /^i-[0-9a-f]+(\.|$)/;

export const AWS_NODE_NAME: Rule = {
  id: 'aws-node-name',
  severity: 'warning',
  breaks:
    "Without a provider ID, AWS's controller finds a node only by its instance's private DNS name or ID. A node with any other name keeps its uninitialized taint.",
  fix: 'Name the node like ip-10-0-0-11.eu-west-1.compute.internal, or give it a providerId such as aws:///eu-west-1a/i-0123.',
  check(cluster, report) {
    if (controllersFor(cluster, 'aws').length === 0) {
      return;
    }
    for (const kubelet of cluster.programsNamed('kubelet')) {
      const { node } = kubelet;
      if (
        node?.name &&
        !PRIVATE_DNS_NAME.test(node.name) &&
        !INSTANCE_ID.test(node.name) &&
        !settingsOf(cluster, kubelet).get('providerID')
      ) {
        report(
          node.registration.get('name'),
          `${node.name} is no private DNS name or instance id, and has no provider ID, so AWS's controller cannot find it.`,
        );
      }
    }
  },
};
