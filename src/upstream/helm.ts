/** The Helm with which Argo CD 3.4 renders charts, so that first boot gives the same objects. */
export const HELM_DOWNLOAD = {
  baseUrl: 'https://get.helm.sh',
  version: '3.19.4',
  checksums: {
    amd64: '759c656fbd9c11e6a47784ecbeac6ad1eb16a9e76d202e51163ab78504848862',
    arm64: '9e1064f5de43745bdedbff2722a1674d0397bc4b4d8d8196d52a2b730909fe62',
  },
};

export const ARGO_CD_CHART = 'argo-cd';
export const APPLICATION_CRD = 'applications.argoproj.io';
