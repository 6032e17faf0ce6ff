import { Rule } from '../rule';

/** A mirror that is named after the registry is a copy of its paths. Others may be flat by design. */
const COPY = /\/.*(registry[.-]k8s[.-]io|k8s[.-]gcr[.-]io)$/;

export const MIRROR_PATH: Rule = {
  id: 'mirror-path',
  severity: 'warning',
  breaks:
    'With a custom imageRepository, kubeadm pulls REPOSITORY/coredns instead of REPOSITORY/coredns/coredns. A pull-through mirror of registry.k8s.io has only the second path, so the pull fails.',
  fix: 'Set dns.imageRepository to the mirror followed by /coredns.',
  check(cluster, report) {
    for (const config of cluster.init?.skips('addon/coredns') ? [] : cluster.clusterConfigs) {
      const [at, dns] = [config.get('imageRepository'), config.get('dns')];
      if (
        COPY.test(at.string ?? '') &&
        !dns.get('imageRepository').raw &&
        !dns.get('disabled').raw
      ) {
        const message = `kubeadm pulls CoreDNS from ${at.string}/coredns, but a copy of registry.k8s.io has it under coredns/coredns.`;
        report(at, message, { remedy: `Set dns.imageRepository to ${at.string}/coredns.` });
      }
    }
  },
};
