import { mentionsConfig } from '../kinds';
import { SourceFile } from '../source';
import { isTemplateByDesign } from '../variables';
import { Extract, Form } from './form';
import { skipCommands, writtenFiles } from './written-files';

function concernsKubernetes({ origin, text }: SourceFile): boolean {
  return (
    origin?.isData === true && (mentionsConfig(text) || origin.path.startsWith('/etc/kubernetes/'))
  );
}

/** A cloud-config is one machine, with the files of its `write_files`. */
export const CLOUD_INIT: Form = {
  hint: /\bwrite_files\b/,
  extract: (documents, reading) =>
    documents
      .filter((holder) => holder.kind === '' && holder.get('write_files').exists)
      .flatMap((holder): Extract[] => {
        const isTemplate = isTemplateByDesign(reading.textOf(holder));
        const machine = { holder, host: holder.file, isTemplate };
        const files = writtenFiles(holder.get('write_files'), machine, reading);
        skipCommands([holder.get('bootcmd'), holder.get('runcmd')], reading);
        const hasConfig = files.some(concernsKubernetes);
        return hasConfig ? [{ holders: [holder], files, isMachine: true }] : [];
      }),
};
