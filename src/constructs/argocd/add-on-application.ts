import { toYaml } from '../../core/yaml';
import { OCI } from '../../model/helm';
import { AddOn } from '../../synth/assembly';
import { ARGO_CD_API, ArgoCdOptions } from './source';

/** Argo CD renders a chart without looking at the cluster, and so gets new certificates each time. */
const GENERATED_CERTIFICATES = [
  {
    kind: 'Secret',
    jsonPointers: ['ca.crt', 'ca.key', 'tls.crt', 'tls.key'].map((key) => `/data/${key}`),
  },
  ...['Mutating', 'Validating'].map((kind) => ({
    group: 'admissionregistration.k8s.io',
    kind: `${kind}WebhookConfiguration`,
    jqPathExpressions: ['.webhooks[]?.clientConfig.caBundle'],
  })),
  { group: 'apiregistration.k8s.io', kind: 'APIService', jsonPointers: ['/spec/caBundle'] },
];

/** Otherwise Helm keeps its share of each field, and one that leaves the chart stays in the cluster. */
const TAKE_OVER_FROM_HELM = { 'argocd.argoproj.io/client-side-apply-migration-manager': 'helm' };

/** The Application that renders an add-on's chart as the first boot did. */
export function addOnApplication(
  { release, values, ignoreDifferences = [] }: AddOn,
  { project = 'default', automated = true }: ArgoCdOptions,
  metadata: object,
  destination: object,
): object {
  const { name, namespace, repository, chart, version, crdChart } = release;
  // Argo CD knows an OCI registry of charts by its having no scheme.
  const origin = { repoURL: repository.replace(OCI, ''), targetRevision: version };
  // As text, because the API server would drop a null, which unsets one of the chart's defaults.
  const helm = { releaseName: name, values: toYaml(values.toJson()) };
  const source = { ...origin, chart, helm };
  return {
    apiVersion: ARGO_CD_API,
    kind: 'Application',
    metadata: { ...metadata, annotations: TAKE_OVER_FROM_HELM },
    spec: {
      project,
      ...(crdChart ? { sources: [{ ...origin, chart: crdChart }, source] } : { source }),
      destination: { ...destination, namespace },
      ignoreDifferences: [...GENERATED_CERTIFICATES, ...ignoreDifferences],
      syncPolicy: {
        // No pruning: it would delete the CRDs and volume claims that Helm is careful to keep.
        automated: automated ? { selfHeal: true } : undefined,
        syncOptions: [
          'ServerSideApply=true',
          'RespectIgnoreDifferences=true',
          'CreateNamespace=true',
        ],
      },
    },
  };
}
