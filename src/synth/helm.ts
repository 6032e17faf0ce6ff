import { Construct } from 'constructs';
import { errorAt, ErrorContext, requireMatch } from '../core/errors';
import { refuseCredentials } from '../core/url';
import { helmCommands, HelmRelease } from '../model/helm';
import { FOLDER } from '../model/layout';
import { addInstaller } from './add-on-installer';
import { assemblyOf } from './assemblies';
import { AddOn } from './assembly';
import { ConfigDocument, LazyDocument } from './document';

/** A chart to install once the API answers. */
export interface HelmChart
  extends Omit<HelmRelease, 'valuesFile'>, Omit<AddOn, 'release' | 'values'> {
  /** How the cluster's README names it. */
  readonly title: string;
  /** Called at synthesis. */
  readonly values: () => object;
  /** What its values file is named after. By default the chart. */
  readonly stem?: string;
  readonly images: string[];
}

/** Writes a chart's values and records its release. Gives the values, for patches. */
export function addHelmChart(
  scope: Construct,
  { title, values, stem, images, isPodNetwork, ignoreDifferences, ...chart }: HelmChart,
): ConfigDocument {
  const assembly = assemblyOf(scope);
  if (assembly.helmReleases.some(({ name }) => name === chart.name)) {
    const remedy = 'Give one of the two another releaseName.';
    throw errorAt(scope, `the cluster has a release named "${chart.name}" already. ${remedy}`);
  }
  const document = new LazyDocument(scope, values);
  const release = { ...chart, valuesFile: `${FOLDER.helm}/${stem ?? chart.chart}.values.yaml` };
  assembly.addFile(scope, release.valuesFile, () => [document.toJson()]);
  assembly.helmReleases.push(release);
  assembly.images.push(...images);
  if (!release.unattended) {
    assembly.instructions.push({
      stage: 'after-boot',
      text: `Install ${title}. No node is Ready until it runs.`,
      commands: helmCommands(release, `dist/${assembly.name}`),
    });
    return document;
  }
  if (assembly.addOns.length === 0) {
    assembly.addFacts({ helm: assembly.helmDownload });
    assembly.initNode?.derive((draft) => addInstaller(draft, assembly));
  }
  assembly.addOns.push({ release, values: document, isPodNetwork, ignoreDifferences });
  return document;
}

export function requireChartRepository(place: ErrorContext, field: string, url: string): string {
  refuseCredentials(place, field, url);
  const remedy =
    'Use a URL such as "https://charts.example.com" or "oci://registry.example.com/charts".';
  const plain = /^(https?|oci):\/\/[\w[][\w.:/~%+[\]-]*$/;
  return requireMatch(place, field, url, plain, remedy).replace(/\/+$/, '');
}

/** A range would let the first boot and Argo CD pick different charts. */
export function requireExactVersion(place: ErrorContext, field: string, version: string): string {
  const exact = /^v?\d+\.\d+\.\d+(-[\dA-Za-z.-]+)?(\+[\dA-Za-z.-]+)?$/;
  return requireMatch(place, field, version, exact, 'Use one exact version, such as "1.2.3".');
}
