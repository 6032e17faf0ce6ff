import { Construct } from 'constructs';
import type { kubeadm, kubelet } from '../../../imports';
import { errorAt, invalid } from '../../core/errors';
import { assemblyOf } from '../../synth/assemblies';
import { EtcdCluster } from '../etcd/etcd-cluster';
import { EtcdOptions } from '../etcd/options';
import { kubeletConfigOf } from '../etcd/settings';
import { configureStackedMember, stackedEtcd } from '../etcd/stacked';
import { ClusterProps } from './props';

export interface ClusterEtcd {
  readonly external?: EtcdCluster;
  readonly config?: kubeadm.Etcd;
  readonly isStacked: boolean;
}

/** Sets etcd up in whichever of its three forms the cluster has: ours, kubeadm's or someone else's. */
export function addEtcd(cluster: Construct, props: ClusterProps): ClusterEtcd {
  if (props.clusterConfig?.etcd?.external) {
    if (props.etcd) {
      throw errorAt(
        cluster,
        'both etcd and clusterConfig.etcd.external are given. Keep one of the two.',
      );
    }
    return { isStacked: false };
  }
  const controlPlanes = props.etcd?.firewall ? controlPlaneAddresses(cluster, props) : [];
  const options: EtcdOptions = {
    ...props.etcd,
    metricsSources: props.etcd?.metricsSources ?? props.monitoring?.sources,
  };
  const place = `${cluster.node.path}/etcd`;

  if (!options.members?.length) {
    assemblyOf(cluster).onEveryHost((host) => {
      if (host.role === 'control-plane') {
        configureStackedMember(place, host, options, controlPlanes);
      }
    });
    return { config: stackedEtcd(place, options), isStacked: true };
  }
  const external = new EtcdCluster(cluster, 'etcd', {
    ...options,
    kubernetesVersion: props.kubernetesVersion,
    imageMirror: props.imageMirror,
    state: options.state ?? (props.initialized ? 'existing' : 'new'),
    clients: [...controlPlanes, ...(options.clients ?? [])],
    kubelet: {
      config: { ...machineSettings(props.kubelet?.config), ...kubeletConfigOf(place, options) },
    },
    kubeletConfig: undefined,
  });
  return { external, config: { external: external.connection }, isStacked: false };
}

/** The kubelet settings that follow from the kind of machine, which the etcd hosts share. */
function machineSettings(config: kubelet.KubeletConfiguration = {}): kubelet.KubeletConfiguration {
  const { cgroupDriver, failSwapOn, failCgroupV1 } = config;
  return { cgroupDriver, failSwapOn, failCgroupV1 };
}

function controlPlaneAddresses(cluster: Construct, props: ClusterProps): string[] {
  return props.controlPlane.flatMap(({ address, secondaryAddress, advertiseAddress }, index) => {
    if ((address ?? advertiseAddress) === undefined) {
      throw invalid(
        cluster,
        `controlPlane[${index}].address`,
        undefined,
        "etcd's firewall needs it.",
      );
    }
    return [address, secondaryAddress, advertiseAddress].flatMap((each) => each ?? []);
  });
}
