import { Rule } from '../rule';

export const JOIN_ADVERTISE_ADDRESS: Rule = {
  id: 'join-advertise-address',
  severity: 'warning',
  breaks:
    'A joining control plane has no advertise address, although another has one. kubeadm gives the API server and etcd the address of the default route, which is often the public one.',
  fix: 'Set controlPlane.localAPIEndpoint.advertiseAddress.',
  check(cluster, report) {
    const stated = cluster.controlPlanes.some(({ addresses }) => addresses.length > 0);
    for (const { isInit, apiEndpoint, title } of stated ? cluster.controlPlanes : []) {
      if (!isInit && !apiEndpoint.get('advertiseAddress').raw) {
        report(
          apiEndpoint.get('advertiseAddress'),
          `${title} joins as a control plane with no advertiseAddress.`,
        );
      }
    }
  },
};
