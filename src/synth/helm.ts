import { Construct } from 'constructs';
import { helmCommands, HelmRelease } from '../model/helm';
import { FOLDER } from '../model/layout';
import { assemblyOf } from './assemblies';
import { ConfigDocument, LazyDocument } from './document';

/** A chart to install once the API answers. */
export interface HelmChart extends Omit<HelmRelease, 'valuesFile'> {
  /** How the cluster's README names it. */
  readonly title: string;
  /** Called at synthesis. */
  readonly values: () => object;
  readonly images: string[];
}

/** Writes a chart's values and records its release. Gives the values, for patches. */
export function addHelmChart(
  scope: Construct,
  { title, values, images, ...chart }: HelmChart,
): ConfigDocument {
  const assembly = assemblyOf(scope);
  const document = new LazyDocument(scope, values);
  const release = { ...chart, valuesFile: `${FOLDER.helm}/${chart.chart}.values.yaml` };
  assembly.addFile(scope, release.valuesFile, () => [document.toJson()]);
  assembly.helmReleases.push(release);
  assembly.images.push(...images);
  assembly.instructions.push({
    stage: 'after-boot',
    text: `Install ${title}. No node is Ready until it runs.`,
    commands: helmCommands(release, `dist/${assembly.name}`),
  });
  return document;
}
