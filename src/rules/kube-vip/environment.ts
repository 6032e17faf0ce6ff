import { Value } from '../../model/read/value';
import { kubeVipsOf } from '../../model/addons';
import { ClusterModel } from '../../model/cluster';
import { goBoolean } from '../../model/flags';
import { Container } from '../../model/workload';

export function isOn(container: Container, name: string): boolean {
  return goBoolean(container.envValue(name)) === true;
}

export function forControlPlane(cluster: ClusterModel): Container[] {
  return kubeVipsOf(cluster).filter((vip) => isOn(vip, 'cp_enable'));
}

export function addressOf(vip: Container): Value | undefined {
  return (vip.env('address') ?? vip.env('vip_address'))?.get('value');
}
