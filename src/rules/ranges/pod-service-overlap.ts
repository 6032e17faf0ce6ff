import { containsCidr } from '../../core/address';
import { rangesOf } from '../../model/ranges';
import { Rule } from '../rule';

export const POD_SERVICE_OVERLAP: Rule = {
  id: 'pod-service-overlap',
  severity: 'error',
  breaks:
    'The pod range lies inside the service range, so no node gets a pod CIDR. The reverse is a warning: the controller-manager skips the service addresses, but a CNI with its own IPAM does not.',
  fix: 'Use separate ranges, such as 10.244.0.0/16 for pods and 10.96.0.0/12 for services.',
  check(cluster, report) {
    const { pods, services } = rangesOf(cluster);
    for (const pod of pods) {
      for (const service of services) {
        if (containsCidr(service.cidr, pod.cidr)) {
          report(
            pod.at,
            `${pod.title} lies inside ${service.title}, so no address is left for pods.`,
          );
        } else if (containsCidr(pod.cidr, service.cidr)) {
          const message = `${pod.title} encloses ${service.title}, so a pod may get a Service's address.`;
          report(pod.at, message, { severity: 'warning' });
        }
      }
    }
  },
};
