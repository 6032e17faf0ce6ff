import { Unchecked } from '../../core/finding';
import { UNRENDERED } from '../../model/load/inputs';
import { holdsConfig, readFile } from '../../model/read/file';
import { mentionsForm } from '../../model/read/forms/extract';
import { isConfig, mentionsConfig } from '../../model/read/kinds';
import { SourceFile } from '../../model/read/source';
import { Document, Value } from '../../model/read/value';
import { hasTemplateSyntax } from '../../model/read/variables';

/** Where a file has a configuration that no reader took, such as one in a task of Ansible's. */
export function unreadIn(source: SourceFile, isChecked: boolean): Unchecked[] {
  const { path: file, text } = source;
  if (!mentionsConfig(text) && !mentionsForm(text)) {
    return [];
  }
  const { documents, problems } = readFile(source);
  if (!isChecked && problems.some(({ kind }) => kind === 'syntax') && hasTemplateSyntax(text)) {
    return [{ file, message: UNRENDERED }];
  }
  return documents.flatMap(wrappedConfigs).map((at) => ({
    file,
    message: `Line ${at.locate().line}: This configuration is in a form that is not read.`,
  }));
}

function wrappedConfigs(document: Document): Value[] {
  const hasOwnReader =
    isConfig(document) ||
    /(cluster|kind)\.x-k8s\.io$/.test(document.group) ||
    document.get('write_files').exists;
  const isWrapped = ({ string = '', path }: Value): boolean =>
    (mentionsConfig(string) || mentionsForm(string)) &&
    // kubectl keeps a copy of the object in an annotation.
    path[0] !== 'metadata' &&
    !(document.kind === 'ConfigMap' && holdsConfig(string));
  return hasOwnReader ? [] : document.leaves.filter(isWrapped).slice(0, 1);
}
