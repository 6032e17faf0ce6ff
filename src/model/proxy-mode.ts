import { derived } from './cluster';
import { settingAcross } from './settings';

export const usesIpvs = derived((cluster): boolean =>
  settingAcross(cluster, 'kube-proxy', 'proxy-mode').some(({ text }) => text === 'ipvs'),
);
