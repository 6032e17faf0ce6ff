import { Unchecked } from '../../core/finding';
import { UNRENDERED } from '../../model/load/inputs';
import { holdsConfig, readFile } from '../../model/read/file';
import { CLUSTER_API_GROUP, KUBEADM_KIND } from '../../model/read/forms/cluster-api';
import { mentionsForm } from '../../model/read/forms/extract';
import { isKindConfig } from '../../model/read/forms/kind';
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
  const syntax = problems.find(({ kind }) => kind === 'syntax');
  if (!isChecked && syntax && hasTemplateSyntax(text)) {
    const { line } = syntax.at.locate();
    return [{ file, message: `${UNRENDERED} Line ${line} is not YAML as it stands.` }];
  }
  const note = (at: Value, why: string): Unchecked => ({
    file,
    message: `Line ${at.locate().line}: ${why}`,
  });
  return documents.flatMap((document) =>
    isMisnamed(document)
      ? note(document, 'This document was not read: its apiVersion or kind is missing or misspelt.')
      : wrappedConfigs(document).map((at) =>
          note(at, 'This configuration is in a form that is not read.'),
        ),
  );
}

/** Whether it is meant for Cluster API or kind, which would not know it either. */
function isMisnamed(document: Document): boolean {
  const { group, kind } = document;
  if (/^kubeadm(controlplane|config)/i.test(kind)) {
    return !KUBEADM_KIND.test(kind) || !CLUSTER_API_GROUP.test(group);
  }
  const isForKind = /^kind\./i.test(group) || document.get('kubeadmConfigPatches').exists;
  return isForKind && !isKindConfig(document);
}

function wrappedConfigs(document: Document): Value[] {
  const hasOwnReader =
    isConfig(document) ||
    isKindConfig(document) ||
    CLUSTER_API_GROUP.test(document.group) ||
    document.get('write_files').exists;
  const isWrapped = ({ string = '', path }: Value): boolean =>
    (mentionsConfig(string) || mentionsForm(string)) &&
    // kubectl keeps a copy of the object in an annotation.
    path[0] !== 'metadata' &&
    !(document.kind === 'ConfigMap' && holdsConfig(string));
  return hasOwnReader ? [] : document.leaves.filter(isWrapped).slice(0, 1);
}
